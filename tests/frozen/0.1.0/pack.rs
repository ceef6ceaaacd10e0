//! The source of `pack.wasm`, which calls every function of `inlay:pack@0.1.0` without the SDK.
//!
//! It was built once, with Rust 1.95 and wit-bindgen 0.61. It is here to be read: nothing compiles it.

wit_bindgen::generate!({ path: "wit", world: "pack" });

use inlay::pack::host::{self, Kind};

const DESCRIPTION: &str = r#"{"name": "frozen", "version": "1", "unheard-of": true, "transforms": [
  {"name": "read", "summary": "Notes what it sees"},
  {"name": "write", "types": ["kubernetes:*", "!kubernetes:helm.sh/*"], "settings": {
    "type": "object", "properties": {"team": {"type": "string"}}, "required": ["team"], "additionalProperties": false
  }},
  {"name": "reveal"},
  {"name": "judge", "rules": [{"id": "named", "description": "It has a name"}]},
  {"name": "omit"},
  {"name": "fail"},
  {"name": "refuse"}
]}"#;

struct Frozen;

impl Guest for Frozen {
    fn describe() -> String {
        DESCRIPTION.to_owned()
    }

    fn transform(name: String, target: Target, settings: Value) -> Result<Vec<Output>, String> {
        host::log(&format!("running {name}"));
        match name.as_str() {
            "read" => read(&target),
            "write" => return Ok(write(&target, &settings)),
            "reveal" => return Ok(reveal(&target)),
            "judge" => judge(&target),
            "omit" => target.omit(),
            "fail" => host::fail("it called fail"),
            _ => return Err("it returned an error".to_owned()),
        }
        Ok(Vec::new())
    }
}

fn json(text: &str) -> Value {
    Value::from_json(text, &[])
}

fn read(target: &Target) {
    let context = target.context();
    let known = ["project", "stack", "preview", "ancestors", "kubernetes.group", "kubernetes.version", "kubernetes.kind"];
    let known = known.map(|path| context.at(path).json()).join(" ");
    target.note("", &format!("{} {} {known}", target.type_(), target.name()));
    target.note("", &format!("protect {}, pods under {:?}", target.options().at("protect").json(), target.key_of("$pod")));

    let props = target.props();
    for (path, value) in props.select("items[*].value").into_iter().chain(props.select("items[name=picked].value")) {
        let mut seen = format!("{:?} {}", value.kind(), value.json());
        match value.kind() {
            Kind::Mapping => seen += &format!(" keys {:?} length {}", value.keys(), value.length()),
            Kind::Sequence => seen += &format!(" length {}", value.length()),
            _ => {}
        }
        target.note(&path, &format!("{seen} secret {} from {}", value.is_secret(), value.dependencies().len()));
    }
}

fn write(target: &Target, settings: &Value) -> Vec<Output> {
    let team = settings.at("team");
    let metadata = target.prop_output("metadata");
    metadata.set(r#"metadata.labels["a.b/team"]"#, &Value::concat(&[&team, &json(r#""-""#), &json("1")]));
    metadata.set_default("metadata.name", &json(r#""default""#));
    metadata.set_default("metadata.namespace", &json(r#""default""#));
    metadata.remove("metadata.generateName");

    let data = target.prop_output("data");
    data.set("data", &Value::from_json(r#"{"list": ["b"], "team": {"fn::part": 0}, "token": "t"}"#, &[&team]));
    data.insert("data.list[0]", &json(r#""a""#));
    data.append("data.list", &json(r#""b""#));
    data.ensure("data.list", &json(r#""a""#));
    data.ensure("data.list", &json(r#""c""#));
    data.make_secret("data.token");

    let protect = target.option_output("protect");
    protect.set("protect", &json("true"));

    let dropped = target.prop_output("dropped");
    dropped.set("dropped", &json("true"));

    let mut outputs = vec![metadata, data, protect];
    if let Some(key) = target.key_of("$pod") {
        let pod = target.prop_output(&key);
        pod.set("$pod.containers[name=web].image", &json(r#""web:2""#));
        pod.set("$podMetadata.labels.team", &team);
        outputs.push(pod);
    }
    outputs
}

fn reveal(target: &Target) -> Vec<Output> {
    let word = target.props().at("data.word").reveal();
    let upper = match word.kind() {
        Kind::Unknown => json(r#"{"fn::unknown": null}"#),
        _ => json(&word.json().to_uppercase()),
    };
    let data = target.prop_output("data");
    data.set("data.word", &upper);
    vec![data]
}

fn judge(target: &Target) {
    match target.props().at("metadata.name").kind() {
        Kind::Absent => target.violation("named", "metadata.name", "there is none"),
        Kind::Unknown => target.undecided("named", "metadata.name"),
        _ => {}
    }
}

export!(Frozen);
