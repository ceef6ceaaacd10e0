//! Expressions give what they give on the real API server.
//!
//! Each line of the files in `cel` is one expression, which must have the same value on both sides.
//! A word before it, as in `error: 1 / 0`, expects something else: see [`Expected`].

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use inlay::expression::{Access, CelValue, Expression, Inputs, Name};
use inlay::model::value::Value;
use regex::Regex;
use serde_json::{Value as Json, json};

use crate::support::cluster::Cluster;

/// The name of the policy, and the label of the objects that it judges.
const POLICY: &str = "expressions";
/// The server drops the warnings of a request beyond 4,096 characters.
const CASES_PER_REQUEST: usize = 25;

#[derive(Clone, Copy, PartialEq)]
enum Expected {
    SameValue,
    /// `error:` Both refuse it, or fail on it.
    Error,
    /// `inlay only:` It is true here, and an error on the server.
    InlayOnly,
    /// `server only:` It is an error here, and true on the server.
    ServerOnly,
    /// `differs:` It is true here, and false on the server.
    Differs,
}

struct Case {
    place: String,
    source: String,
    expected: Expected,
}

/// The path and the text of each file in `folder`, which is relative to the project.
fn files_in(folder: &str) -> BTreeMap<String, String> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder)).unwrap();
    let files = entries.map(Result::unwrap).filter(|entry| entry.path().is_file());
    files
        .map(|file| (format!("{folder}/{}", file.file_name().display()), fs::read_to_string(file.path()).unwrap()))
        .collect()
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (file, text) in files_in("tests/engine/cel") {
        for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.is_empty() && !line.starts_with("//")) {
            let (expected, source) = match line.split_once(": ") {
                Some(("error", source)) => (Expected::Error, source),
                Some(("inlay only", source)) => (Expected::InlayOnly, source),
                Some(("server only", source)) => (Expected::ServerOnly, source),
                Some(("differs", source)) => (Expected::Differs, source),
                _ => (Expected::SameValue, line),
            };
            cases.push(Case { place: format!("{file}:{}", index + 1), source: source.to_owned(), expected });
        }
    }
    cases
}

/// What the expressions know as `object`. They keep away from its name, and from what the server adds to it.
fn object(name: &str) -> Json {
    json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {
            "name": name,
            "namespace": "default",
            "labels": {POLICY: "yes", "app": "web", "example.com/tier": "front"},
            "annotations": {"docs": "https://example.com:8443/a%20b?x=1&x=2", "version": "v1.4", "range": "10.0.0.0/8"},
        },
        "spec": {
            "replicas": 3,
            "paused": true,
            "selector": {"matchLabels": {"app": "web"}},
            "template": {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [
                {
                    "name": "web",
                    "image": "registry.example.com/shop/web:1.4.2",
                    "args": ["--port=8080", "--peer=10.1.2.3", "--verbose"],
                    "ports": [{"name": "http", "containerPort": 8080}, {"containerPort": 9090}],
                    "env": [{"name": "MODE", "value": "fast"}, {"name": "EMPTY"}],
                    "resources": {"limits": {"cpu": "500m", "memory": "1Gi"}, "requests": {"memory": "256Mi"}},
                    "securityContext": {"runAsNonRoot": true, "runAsUser": 1000, "privileged": false},
                },
                {"name": "proxy", "image": "envoy"},
            ]}},
        },
    })
}

fn evaluate(source: &str) -> Result<CelValue, String> {
    let expression = Expression::compile_foreign(source, &[Name { name: "object", fields: None }]);
    let expression = expression.map_err(|error| error.diagnostic.cause().to_owned())?;
    let access = Access { secrets: false, nulls_are_absent: true };
    let values = |_: &str| CelValue::Unread(Value::from_marked_json(&object("any")), access);
    let evaluated = expression.evaluate(Inputs { values: &values, may_go_on: &|| true });
    Ok(evaluated.map_err(|error| format!("{error:?}"))?.result.expect("nothing in the object is unknown"))
}

/// A value without members, as CEL.
fn literal(value: &CelValue) -> String {
    match value {
        CelValue::Null => "null".into(),
        CelValue::Bool(truth) => truth.to_string(),
        CelValue::Int(number) => number.to_string(),
        CelValue::Uint(number) => format!("{number}u"),
        CelValue::Double(number) => format!("double('{number:?}')"),
        CelValue::Text(text) => json!(**text).to_string(),
        CelValue::Bytes(bytes) => format!("b'{}'", bytes.escape_ascii()),
        CelValue::Duration(duration) => format!("duration('{}ns')", duration.num_nanoseconds().unwrap()),
        CelValue::Timestamp(time) => format!("timestamp('{}')", time.to_rfc3339()),
        CelValue::Type(name) => (*name).into(),
        other => panic!("a case cannot end in a value of type {}", other.type_name()),
    }
}

/// CEL that says whether `subject` is `value`. Plain `==` would take `1` for `1.0`.
fn is_exactly(subject: &str, value: &CelValue) -> String {
    let mut tests = vec![format!("type({subject}) == {}", value.type_name())];
    match value {
        CelValue::List(items) => {
            tests.push(format!("size({subject}) == {}", items.len()));
            tests
                .extend(items.iter().enumerate().map(|(index, item)| is_exactly(&format!("{subject}[{index}]"), item)));
        }
        CelValue::Map(entries) => {
            tests.push(format!("size({subject}) == {}", entries.len()));
            for (key, entry) in entries.iter() {
                tests.push(is_exactly(&format!("{subject}[{}]", literal(&key.clone().into())), entry));
            }
        }
        CelValue::Optional(None) => tests.push(format!("{subject} == optional.none()")),
        CelValue::Optional(Some(inner)) => tests.push(is_exactly(&format!("{subject}.value()"), inner)),
        CelValue::Double(number) if number.is_nan() => tests.push(format!("{subject} != {subject}")),
        scalar => tests.push(format!("{subject} == {}", literal(scalar))),
    }
    tests.join(" && ")
}

/// CEL that gives `agreed` if the server's value is what `case` expects of it.
fn question(case: &Case, ours: &Result<CelValue, String>) -> String {
    let answer = match (case.expected, ours) {
        (Expected::SameValue, Ok(value)) => {
            format!("{} ? 'agreed' : strings.quote('%s'.format([it]))", is_exactly("it", value))
        }
        (Expected::ServerOnly, _) => "it == true ? 'agreed' : 'not true'".into(),
        (Expected::Differs, _) => "it == false ? 'agreed' : 'not false'".into(),
        _ => "'a value'".into(),
    };
    format!("[dyn({})].map(it, string({answer}))[0]", case.source)
}

fn request_name(index: usize) -> String {
    format!("{POLICY}-{}", index / CASES_PER_REQUEST)
}

/// A validation that fails on one object, with the answer as its message. If that fails, the plain message stands in.
fn validation(index: usize, question: &str) -> Json {
    let is_another = format!("object.metadata.name != '{}'", request_name(index));
    json!({
        "expression": is_another,
        "messageExpression": format!("{is_another} ? '' : 'case {index}: ' + {question}"),
        "message": format!("case {index}: error"),
    })
}

/// What kubectl says on its standard error as it creates `object`.
fn create(object: &Json, flags: &[&str]) -> String {
    let arguments = [&["create", "--validate=false", "-f", "-"], flags].concat();
    String::from_utf8(Cluster::shared().kubectl(&arguments, &object.to_string()).unwrap().stderr).unwrap()
}

fn policy(validations: Vec<Json>) -> Json {
    json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingAdmissionPolicy",
        "metadata": {"name": POLICY},
        "spec": {"validations": validations, "matchConstraints": {
            "objectSelector": {"matchLabels": {POLICY: "yes"}},
            "resourceRules": [
                {"apiGroups": ["apps"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["deployments"]},
            ],
        }},
    })
}

/// The server's answer to each question, by its index. It starts with `error` if there is none.
fn ask(questions: &[String]) -> BTreeMap<usize, String> {
    let mut validations: Vec<_> = questions.iter().enumerate().map(|(index, it)| validation(index, it)).collect();
    let mut answers = BTreeMap::new();

    // The server takes no policy with an expression that its type checker refuses, but it names them all.
    let refusals = create(&policy(validations.clone()), &["--dry-run=server"]);
    let refusal =
        Regex::new(r"spec\.validations\[(\d+)\]\.messageExpression: .*?((?:compilation|instantiation) failed.*)");
    for found in refusal.unwrap().captures_iter(&refusals) {
        let index: usize = found[1].parse().unwrap();
        validations[index].as_object_mut().unwrap().remove("messageExpression");
        answers.insert(index, format!("error, since {}", &found[2]));
    }
    assert_eq!(create(&policy(validations), &[]), "");
    let binding = json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingAdmissionPolicyBinding",
        "metadata": {"name": POLICY},
        "spec": {"policyName": POLICY, "validationActions": ["Warn"]},
    });
    assert_eq!(create(&binding, &[]), "");

    let deadline = Instant::now() + Duration::from_secs(120);
    while !create(&object(&request_name(0)), &["--dry-run=server"]).contains("case 0: ") {
        assert!(Instant::now() < deadline, "the server did not load the policy");
        std::thread::sleep(Duration::from_millis(250));
    }
    let objects: Vec<_> = (0..questions.len()).step_by(CASES_PER_REQUEST).map(|it| object(&request_name(it))).collect();
    let warnings = create(&json!({"apiVersion": "v1", "kind": "List", "items": objects}), &["--dry-run=server"]);
    for found in Regex::new(r"case (\d+): (.*)").unwrap().captures_iter(&warnings) {
        answers.entry(found[1].parse().unwrap()).or_insert_with(|| found[2].to_owned());
    }
    answers
}

#[test]
fn an_expression_gives_what_it_gives_on_the_api_server() {
    let cases = cases();
    let results: Vec<_> = cases.iter().map(|case| evaluate(&case.source)).collect();
    let answers = ask(&cases.iter().zip(&results).map(|(case, ours)| question(case, ours)).collect::<Vec<_>>());
    let mut faults = Vec::new();
    for (index, (case, ours)) in cases.iter().zip(&results).enumerate() {
        let theirs = answers.get(&index).map_or("no answer", String::as_str);
        let is_true_here = matches!(ours, Ok(CelValue::Bool(true)));
        let is_as_expected = match case.expected {
            Expected::SameValue => ours.is_ok() && theirs == "agreed",
            Expected::Error => ours.is_err() && theirs.starts_with("error"),
            Expected::InlayOnly => is_true_here && theirs.starts_with("error"),
            Expected::ServerOnly => ours.is_err() && theirs == "agreed",
            Expected::Differs => is_true_here && theirs == "agreed",
        };
        if !is_as_expected {
            let ours = ours.as_ref().map_or_else(String::clone, |value| is_exactly("it", value));
            faults.push(format!("{}: {}\n  inlay: {ours}\n  server: {theirs}", case.place, case.source));
        }
    }
    assert!(faults.is_empty(), "{} of {} are not as expected:\n{}", faults.len(), cases.len(), faults.join("\n"));
}

#[test]
fn every_function_of_the_library_has_a_case_that_gives_a_value() {
    let declaration = Regex::new(r#"Function::new\(\s*"(?:[A-Z]+(\.))?([a-z][\w.]*\()"#).unwrap();
    let mut calls = BTreeSet::new();
    for text in files_in("host/src/expression/library").values() {
        for found in declaration.captures_iter(text) {
            calls.insert(format!("{}{}", found.get(1).map_or("", |dot| dot.as_str()), &found[2]));
        }
    }
    assert!(calls.contains(".trim(") && calls.contains("format.named("), "functions are declared in another way now");
    for case in cases().iter().filter(|case| !matches!(case.expected, Expected::Error | Expected::ServerOnly)) {
        calls.retain(|call| !case.source.contains(call));
    }
    assert!(calls.is_empty(), "no case in tests/engine/cel calls {calls:?}");
}
