use inlay_sdk::testing::{Case, Outcome};
use serde_json::{Value, json};

const DIGEST: &str = "@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";
const POD: &str = "kubernetes:core/v1:Pod";

fn mirrors() -> Value {
    json!({"mirror": {"docker.io": "m.test/hub", "*": "m.test"}})
}

/// Runs the pack, and checks that a second run changes nothing.
fn run(type_token: &str, props: Value, settings: &Value) -> Outcome {
    let run = |props| Case::new(type_token, props).settings(settings.clone()).allow_secrets().run(&super::pack());
    let outcome = run(props).unwrap();
    assert_eq!(run(outcome.props()).unwrap().props(), outcome.props());
    outcome
}

fn container(container: Value, settings: &Value) -> Outcome {
    run(POD, json!({"spec": {"containers": [container]}}), settings)
}

fn image(image: &str, settings: &Value) -> Value {
    container(json!({"image": image}), settings).at("$pod.containers[0].image")
}

fn noted(outcome: &Outcome) -> Vec<&str> {
    outcome.notes.iter().map(|note| note.path.as_str()).collect()
}

#[test]
fn every_spelling_of_a_name_is_mirrored_alike() {
    for (old, new) in [
        ("redis", "m.test/hub/library/redis"),
        ("docker.io/redis", "m.test/hub/library/redis"),
        ("index.docker.io/library/redis", "m.test/hub/library/redis"),
        ("acme/app", "m.test/hub/acme/app"),
        (&format!("quay.io/a/b:1{DIGEST}"), &format!("m.test/quay.io/a/b:1{DIGEST}")),
        ("Host/app", "m.test/host/app"),
        ("a__b/c--d", "m.test/hub/a__b/c--d"),
        ("a..b", "a..b"),
        ("a@sha256:ab", "a@sha256:ab"),
        ("auto", "auto"),
        ("localhost:5000/app:1", "m.test/localhost-5000/app:1"),
        ("[2001:db8::1]:5000/app:1", "m.test/2001-db8--1-5000/app:1"),
        ("[::1]/app", "m.test/1/app"),
        ("m.test/own/app", "m.test/own/app"),
    ] {
        assert_eq!(image(old, &mirrors()), new);
    }
}

#[test]
fn the_longest_prefix_decides_and_ends_at_a_folder() {
    let settings = json!({"mirror": {"quay.io": "m.test/q", "quay.io/a": "m.test/a/", "own.test": "own.test"}});
    assert_eq!(image("quay.io/a/b", &settings), "m.test/a/b");
    assert_eq!(image("quay.io/ab/c", &settings), "m.test/q/ab/c");
    assert_eq!(image("own.test/a", &settings), "own.test/a");
    assert_eq!(image("redis", &settings), "redis");
}

#[test]
fn an_image_that_is_mirrored_to_a_bare_registry_keeps_its_last_folder() {
    assert_eq!(image("quay.io/a/b:1", &json!({"mirror": {"quay.io/a/b": "m.test:5000"}})), "m.test:5000/b:1");
}

#[test]
fn a_chain_of_mirrors_is_refused() {
    let case = Case::new(POD, json!({})).settings(json!({"mirror": {"a.test": "b.test", "b.test": "c.test"}}));
    assert!(case.run(&super::pack()).unwrap_err().to_string().contains("both a source and a target"));
}

#[test]
fn replacing_comes_before_mirroring() {
    let mut settings = json!({"replace": {"a/b": "a/b:2", "c/d": "e/f", "c/d:old": "g/h:new"}});
    assert_eq!(image(&format!("docker.io/a/b:1{DIGEST}"), &settings), "a/b:2");
    assert_eq!(image("c/d:1", &settings), "e/f:1");
    assert_eq!(image("c/d:old", &settings), "g/h:new");
    settings["mirror"] = mirrors()["mirror"].clone();
    assert_eq!(image("a/b:1", &settings), "m.test/hub/a/b:2");
}

#[test]
fn every_place_in_a_pod_spec_is_covered() {
    let pod = |image: &str| {
        let list = json!([{"image": image}]);
        let volumes = json!([{"image": {"reference": image}}, {"emptyDir": {}}]);
        json!({"containers": list, "initContainers": list, "ephemeralContainers": list, "volumes": volumes})
    };
    let cron_job = |image| json!({"spec": {"jobTemplate": {"spec": {"template": {"spec": pod(image)}}}}});
    let outcome = run("kubernetes:batch/v1:CronJob", cron_job("a/b"), &mirrors());
    assert_eq!(outcome.props(), cron_job("m.test/hub/a/b"));
    assert_eq!(noted(&outcome), [""; 0]);
    assert_eq!(run(POD, json!({"spec": pod("a/b")}), &mirrors()).at("spec"), pod("m.test/hub/a/b"));
}

#[test]
fn a_custom_resource_needs_a_path_or_is_noted() {
    let (widget, props) = ("kubernetes:acme.test/v1:Widget", json!({"spec": {"image": "redis"}}));
    let missed = run(widget, props.clone(), &mirrors());
    assert_eq!((missed.props(), noted(&missed)), (props.clone(), vec!["spec.image"]));

    let mut settings = mirrors();
    settings["paths"] = json!(["spec.image"]);
    let found = run(widget, props.clone(), &settings);
    assert_eq!((found.at("spec.image"), noted(&found)), (json!("m.test/hub/library/redis"), vec![]));

    let prometheus = run("kubernetes:monitoring.coreos.com/v1:Prometheus", props, &mirrors());
    assert_eq!(prometheus.at("spec.image"), "m.test/hub/library/redis");
}

#[test]
fn arguments_and_variables_are_rewritten_only_when_they_surely_are_images() {
    let with = |solver: &str, helper: &str, bare: &str| {
        json!({
            "args": [
                format!("--solver-image={solver}"), "--url=https://quay.io/a/s", "--taint=a.test/role:NoSchedule",
                "--image", bare, "--listen", "redis:6379",
            ],
            "env": [{"name": "HELPER_IMAGE", "value": helper}, {"name": "FROM", "valueFrom": {}}],
        })
    };
    let old = with("quay.io/a/s:1", "quay.io/a/h", "busybox:1");
    let named = container(old.clone(), &json!({"mirror": {"quay.io": "m.test/q"}}));
    assert_eq!(named.at("$pod.containers[0]"), with("m.test/q/a/s:1", "m.test/q/a/h", "busybox:1"));

    let all = container(old, &mirrors());
    let new = with("m.test/quay.io/a/s:1", "m.test/quay.io/a/h", "m.test/hub/library/busybox:1");
    assert_eq!(all.at("$pod.containers[0]"), new);
    assert_eq!(noted(&all), ["spec.containers[0].args[2]"]);
}

#[test]
fn an_image_in_an_embedded_file_is_noted() {
    let props = json!({"data": {"pod.yaml": "name: a\nimage: busybox:1\n", "prose": "the image is fine"}});
    assert_eq!(noted(&run("kubernetes:core/v1:ConfigMap", props, &mirrors())), [r#"data["pod.yaml"]"#]);
}

#[test]
fn an_image_is_noted_at_any_depth_and_after_any_value() {
    let leaf = json!({"a\"\\": [[], {}, -1.5e30, null, true, "", "é\n],"], "image": "redis"});
    let props = (0..190).fold(leaf, |inner, _| json!({"a": inner}));
    let case = Case::new("kubernetes:acme.test/v1:Widget", props).settings(mirrors());
    assert_eq!(noted(&case.run(&super::pack()).unwrap()), ["a.".repeat(190) + "image"]);
}

#[test]
fn a_secret_is_rewritten_without_making_its_neighbours_secret() {
    let secret = |text: &str| json!({"fn::secret": text});
    let old = json!({"image": "a/b", "args": [secret("--i=quay.io/a/b:1"), secret("hunter2"), "quay.io/c/d"]});
    let args = json!([secret("--i=m.test/quay.io/a/b:1"), secret("hunter2"), "m.test/quay.io/c/d"]);
    assert_eq!(container(old, &mirrors()).at("$pod.containers[0]"), json!({"image": "m.test/hub/a/b", "args": args}));
}

#[test]
fn an_unknown_mirror_makes_unknown_each_image_that_may_be_under_it() {
    let settings = json!({"mirror": {"quay.io": {"fn::unknown": null}, "docker.io": "m.test"}});
    assert_eq!(image("quay.io/a/b", &settings), json!({"fn::unknown": null}));
    assert_eq!(image("a/b", &settings), json!({"fn::unknown": null}));
    assert_eq!(image("ghcr.io/a/b", &settings), "ghcr.io/a/b");
}

#[test]
fn the_longest_version_that_covers_an_image_decides() {
    let [ab, cd, ef] = ["ab", "cd", "ef"].map(|digits| format!("@sha256:{}", digits.repeat(32)));
    let settings = json!({"replace": {
        "a": "any:1", "a:latest": "latest:1", "a:1": "tag:1", format!("a{ab}"): "digest:1", format!("a:1{cd}"): "both:1",
    }});
    for (old, new) in [
        ("a:2", "any:1"),
        (&format!("a{ef}"), "any:1"),
        ("a", "latest:1"),
        (&format!("a:1{ef}"), "tag:1"),
        (&format!("a:1{ab}"), "digest:1"),
        (&format!("a:1{cd}"), "both:1"),
    ] {
        assert_eq!(image(old, &settings), new, "{old}");
    }
}

fn everywhere() -> Value {
    json!({"mirror": {"*": "m.test"}, "everywhere": true})
}

fn widget(spec: Value, settings: &Value) -> Outcome {
    run("kubernetes:acme.test/v1:Widget", json!({"spec": spec}), settings)
}

/// `+` stands for where a mirror goes before a registry, and `~` and `^` for where one goes before Docker Hub's names.
#[test]
fn everywhere_changes_only_the_references() {
    for spec in [
        json!({"imageName": "+ghcr.io/a/b:16", "any": "+cgr.dev/a/b:v1", "agentImage": "~acme/agent", "images": ["^nats:2.1"]}),
        json!({"env": [{"name": "RELATED_IMAGE_QUEUE", "value": "^rabbitmq:3.13"}, {"name": "IMAGE_A", "value": "~a/b:7"}]}),
        json!({"env": [{"name": "IMAGES", "value": "5.0=+quay.io/a/b:5,6.0=+quay.io/a/b:6\n7.0=+quay.io/a/b:7"}]}),
        json!({"run": "pull --image ^busybox:1 && ping redis:6379", "pinned": format!("~a/b{DIGEST}")}),
        json!({"file": "# image: a/b:1\r\npod:\r\n  - natsImage: '^nats:2' # old\r\n    peer: nats:4222\r\n"}),
        json!({"file": r#"{"images": {"db": "~a/db:1", "cache": "^redis:7.2"}, "url": "https://quay.io/a/b:1"}"#}),
        json!({"driver": {"repository": "+nvcr.io/nvidia", "image": "driver", "version": "595"}}),
        json!({"image": {"registry": "+docker.io", "repository": "bitnami/redis", "tag": "7"}}),
        json!({"image": {"repository": "~bitnami/redis", "tag": "7"}, "git": {"repository": "github.com/a/b", "tag": "v1"}}),
        json!({"file": "a:\n  image:\n    repository: +quay.io/a\n    name: b\n  name: other\n"}),
        json!({"notify": "quay.io/api/v1/hook", "image": "assets/logo.png", "imagePullPolicy": "always", "range": "10.0.0.0/8"}),
        json!({"_example": "image: quay.io/a/b:1", "description": "as quay.io/a/b:1 does", "volumes-image": "disabled"}),
    ] {
        let with = |marks: [&str; 3]| {
            let text = spec.to_string().replace('+', marks[0]).replace('~', marks[1]).replace('^', marks[2]);
            serde_json::from_str::<Value>(&text).unwrap()
        };
        let outcome = widget(with([""; 3]), &everywhere());
        assert_eq!(outcome.at("spec"), with(["m.test/", "m.test/docker.io/", "m.test/docker.io/library/"]));
        assert_eq!(noted(&outcome), [""; 0], "{spec}");
    }
}

#[test]
fn what_is_no_whole_image_stays_and_each_is_named() {
    let spec = json!({"hub": "registry.acme.test/release", "proxy": {"image": "proxyv2"}, "pushTo": "ghcr.io/a/built:1",
        "file": "image: quay.io/a/b:{{ .tag }}\nchart: oci://ghcr.io/a/chart:1\nother: acme/tool:1.2\n"});
    let outcome = widget(spec.clone(), &everywhere());
    assert_eq!(outcome.at("spec"), spec);
    let mut places = noted(&outcome);
    places.sort_unstable();
    assert_eq!(places, ["spec.file", "spec.file", "spec.file", "spec.hub", "spec.proxy.image", "spec.pushTo"]);

    let mut settings = everywhere();
    (settings["leftovers"], settings["ignore"]) = (json!("block"), json!(["spec.file", "spec.proxy", "spec.pushTo"]));
    let findings = widget(spec, &settings).findings;
    assert_eq!(findings.iter().map(|it| (&*it.rule, &*it.path)).collect::<Vec<_>>(), [("left-upstream", "spec.hub")]);
}

#[test]
fn a_bare_word_is_named_where_it_is_the_name_of_an_image() {
    let spec = json!({"IMAGE_DB_NAME": "postgres", "imagePullSecretName": "login", "name": "web"});
    assert_eq!(noted(&widget(spec, &everywhere())), ["spec.IMAGE_DB_NAME"]);
}

#[test]
fn a_registry_without_a_mirror_blocks_unless_it_is_mapped_to_itself() {
    let findings =
        |mirror| container(json!({"image": "quay.io/a/b"}), &json!({"mirror": mirror, "leftovers": "block"})).findings;
    assert_eq!(findings(json!({"docker.io": "m.test"}))[0].message, "`quay.io/a/b` has no mirror");
    assert!(findings(json!({"docker.io": "m.test", "quay.io": "quay.io"})).is_empty());
}

#[test]
fn an_api_path_and_a_place_to_push_to_are_not_pulled() {
    let old =
        json!({"args": ["--notify=quay.io/api/v1/hook"], "env": [{"name": "PUSH_TO", "value": "ghcr.io/a/built:1"}]});
    for settings in [mirrors(), everywhere()] {
        let outcome = container(old.clone(), &settings);
        assert_eq!(
            (outcome.at("$pod.containers[0]"), noted(&outcome)),
            (old.clone(), vec!["spec.containers[0].env[0].value"])
        );
    }
}

#[test]
fn an_unknown_sibling_makes_what_it_decides_unknown() {
    let unknown = json!({"fn::unknown": null});
    let spec = json!({"image": {"registry": unknown, "repository": "a/b"}, "env": [{"name": unknown, "value": "a:1"}]});
    let outcome = widget(spec, &everywhere());
    assert_eq!([outcome.at("spec.image.repository"), outcome.at("spec.env[0].value")], [unknown.clone(), unknown]);
}
