//! The step `admission` on manifests: bad input, what only a cluster knows, and exceptions.

use serde_json::{Value as Json, json};

use crate::support::folder;
use crate::support::stack::{Run, Stack};

const WEB: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec: {template: {spec: {containers: [{name: web, image: nginx}]}}}
";
const LABEL: &str = "mutations: [{patchType: ApplyConfiguration, applyConfiguration: \
                     {expression: \"Object{metadata: Object.metadata{labels: {'seen': 'yes'}}}\"}}]";

fn policy(name: &str, resource: &str, spec: &str) -> String {
    let kind = if spec.contains("mutations") { "Mutating" } else { "Validating" };
    let rule =
        format!("{{apiGroups: ['*'], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [{resource}]}}");
    format!(
        "---\napiVersion: admissionregistration.k8s.io/v1\nkind: {kind}AdmissionPolicy\nmetadata: {{name: {name}}}\n\
         spec:\n  matchConstraints: {{resourceRules: [{rule}]}}\n  {spec}\n"
    )
}

fn rule(expression: &str) -> String {
    policy("rule", "deployments", &format!("validations: [{{expression: \"{expression}\"}}]"))
}

fn binding(spec: &str) -> String {
    let start = "---\napiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding";
    format!("{start}\nmetadata: {{name: bound}}\nspec: {{policyName: rule, {spec}}}\n")
}

fn project(policies: &str, with: &str, keys: &str) -> Stack {
    let steps = format!("transforms: [{{uses: admission, with: {{policies: [./policies], {with}}}, {keys}}}]");
    folder(&[("inlay.yaml", &steps), ("policies/all.yaml", policies), ("in.yaml", WEB)])
}

fn check(policies: &str) -> Run {
    project(policies, "", "").inlay(&["check", "in.yaml"])
}

#[test]
fn a_policy_that_the_server_would_refuse_is_an_error_at_its_place() {
    for (policies, place, cause) in [
        (rule("true") + &rule("object.spec.replicas >").replace("rule}", "other}"), "14:", "ends too early"),
        (rule("objet.kind == 'a'"), "7:31", "did you mean `object`?"),
        (rule("variables.none"), "7:", "has no `none`"),
        (rule("true").replace("validations", "validation"), "7:3", "did you mean `validations`?"),
        (rule("true").replace("CREATE", "create"), "6:", "`operations` cannot be `create`"),
        (rule("true") + &binding("validationActions: [deny]"), "12:26", "did you mean `Deny`?"),
        (rule("true") + &rule("false"), "9:", "is called `rule` too"),
        (rule("true") + "a: [\n", "", "all.yaml"),
    ] {
        let run = check(&policies).says(&format!("policies/all.yaml:{place}")).says(cause);
        assert_eq!(run.code, 2);
    }
    check("{apiVersion: kyverno.io/v1, kind: ClusterPolicy}").fails().says("hold no ValidatingAdmissionPolicy");
}

#[test]
fn an_expression_that_two_policies_have_reads_the_variables_of_each() {
    let with = |name: &str, variable: &str, value: &str| {
        let variables = format!("variables: [{{name: {variable}, expression: '{value}'}}]");
        policy(name, "deployments", &format!("{variables}\n  validations: [{{expression: variables.holds}}]"))
    };
    let run = check(&(with("lax", "holds", "true") + &with("strict", "holds", "false"))).fails();
    run.says("breaks `strict`").never_says("breaks `lax`");
    check(&(with("lax", "holds", "true") + &with("slip", "hold", "true"))).fails().says("has no `holds`");
}

#[test]
fn files_may_be_saved_in_any_way_and_hold_other_documents() {
    let others = "\u{feff}# Rules\n---\n---\n[1, 2]\n---\n{apiVersion: v1, kind: Service}\n";
    check(&(others.to_owned() + &rule("false")).replace('\n', "\r\n")).fails().says("failed expression: false");
}

#[test]
fn what_only_a_cluster_knows_is_unjudged_and_named() {
    let with_params = rule("params.data.on == 'yes'") + "  paramKind: {apiVersion: v1, kind: ConfigMap}\n";
    let selected = binding("validationActions: [Deny], matchResources: {namespaceSelector: {matchLabels: {a: b}}}");
    for (policies, need) in [
        (rule("authorizer.group('').resource('pods').check('get').allowed()"), "`authorizer`"),
        (rule("request.userInfo.username == 'a'"), "`request.userInfo`"),
        (rule("oldObject == null || oldObject.spec.replicas == 1"), "`oldObject`"),
        (rule("false").replace("CREATE, ", ""), "to know whether this is an update"),
        (rule("resource.Get('v1', 'pods', 'a', 'b') != null"), "the function `Get()`"),
        (rule("false").replace("[v1]", "[v2]"), "the object in another version"),
        (rule("false") + &selected, "the Namespace `shop`"),
        (with_params.clone(), "its params, since no binding"),
        (
            with_params + &binding("validationActions: [Deny], paramRef: {name: absent}"),
            "its params, the ConfigMap `absent`",
        ),
    ] {
        let stack = project(&policies, "", "");
        stack
            .inlay(&["check", "in.yaml"])
            .succeeds()
            .says(&format!("the policy `rule` needs {need}"))
            .says("1 unjudged");
        stack.inlay(&["check", "--strict", "in.yaml"]).fails();
    }
    check(&rule("object.kind == 'Deployment' || request.userInfo.username == 'a'")).succeeds().says("0 unjudged");
}

#[test]
fn a_namespace_of_the_same_input_counts_wherever_it_stands_and_with_its_edits() {
    let selected =
        binding("validationActions: [Deny], matchResources: {namespaceSelector: {matchLabels: {seen: 'yes'}}}");
    let stack = project(&(rule("false") + &selected + &policy("label", "namespaces", LABEL)), "", "");
    stack.write("in.yaml", format!("{WEB}---\n{{apiVersion: v1, kind: Namespace, metadata: {{name: shop}}}}")).unwrap();
    stack.inlay(&["check", "in.yaml"]).fails().says("breaks `rule`").says("0 unjudged");
}

#[test]
fn a_binding_that_warns_is_advisory_and_an_exception_waives_a_policy_by_its_name() {
    check(&(rule("false") + &binding("validationActions: [Warn, Audit]"))).succeeds().says("breaks `rule`");
    let policies = rule("false") + &policy("label", "deployments", LABEL);
    let stack = project(&policies, "", "except: [{name: web, rules: [rule, label], reason: old}]");
    assert_eq!(stack.inlay(&["apply", "in.yaml"]).succeeds().says("from `label`: old").stdout, WEB);
    project(&policies, "", "except: [{rules: [lable], reason: old}]")
        .inlay(&["check", "in.yaml"])
        .says("did you mean `label`?");
}

#[test]
fn a_binding_that_names_no_action_denies() {
    for actions in ["", "validationActions: []", "validationActions: null"] {
        check(&(rule("false") + &binding(actions))).fails().says("breaks `rule`");
    }
}

#[test]
fn an_empty_name_or_namespace_of_params_is_none() {
    let policy = rule("params.data.mode == 'open'") + "  paramKind: {apiVersion: v1, kind: ConfigMap}\n";
    let bound = binding("validationActions: [Deny], paramRef: {name: '', namespace: '', selector: {}}");
    let params = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}, data: {mode: shut}}";
    check(&(policy + &bound + params)).fails().says("breaks `rule`").says("0 unjudged");
}

#[test]
fn params_that_state_no_namespace_are_not_taken_to_lie_in_every_one() {
    let run = |reference: &str, object: &str| {
        let policy = rule("params.data.mode == 'open'") + "  paramKind: {apiVersion: v1, kind: ConfigMap}\n";
        let bound = binding(&format!("validationActions: [Deny], paramRef: {{name: a, {reference}}}"));
        let params = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {mode: open}}";
        let stack = project(&(policy + &bound + params), "", "");
        stack.write("in.yaml", object).unwrap();
        stack.inlay(&["check", "--strict", "in.yaml"])
    };
    run("", WEB).fails().says("needs the namespace of its params, which that ConfigMap does not state");
    run("namespace: rules", WEB).succeeds();
    run("", &WEB.replace("shop", "default")).succeeds();
    run("", &WEB.replace(", namespace: shop", "")).succeeds();
}

#[test]
fn a_template_is_held_to_the_policies_for_pods_only_on_request() {
    let owned = "validations: [{expression: 'has(object.metadata.ownerReferences)'}, \
                 {expression: \"object.spec.containers.all(c, c.imagePullPolicy != 'Always')\", message: pulled}]";
    let policies = policy("pods", "pods", owned) + &policy("label", "pods", LABEL);
    check(&policies).succeeds().says("these policies matched nothing: pods, label");
    let run = project(&policies, "workloads: true", "").inlay(&["check", "--json", "in.yaml"]).fails();
    let report: Json = serde_json::from_str(&run.stdout).unwrap();
    let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!([&finding["path"], &finding["message"]], ["spec.template", "pulled"]);
    let template =
        json!({"spec": {"containers": [{"name": "web", "image": "nginx"}]}, "metadata": {"labels": {"seen": "yes"}}});
    assert_eq!(report["resources"][0]["props"]["spec"], json!({"template": template}));
}

#[test]
fn no_secret_reaches_a_message_and_a_copy_of_one_is_secret() {
    let copy = LABEL.replace("'yes'", "object.data.key");
    let spec = "variables: [{name: key, expression: object.data.key}]\n  validations: [\
                {expression: 'false', messageExpression: 'variables.key', message: plain}, {expression: '{}[variables.key]'}]";
    let stack = project(&(policy("copy", "secrets", &copy) + &policy("rule", "secrets", spec)), "", "");
    stack.write("in.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {key: hunter2}}").unwrap();
    for flags in [&[][..], &["--json"]] {
        let run = stack.inlay(&[&["check", "in.yaml"], flags].concat()).fails().says("plain");
        run.says("could give a secret away").never_says("hunter2").never_says("aHVudGVyMg");
    }
}

#[test]
fn a_stray_binding_and_a_mutation_that_repeats_itself_get_a_warning() {
    let more = "mutations: [{patchType: ApplyConfiguration, applyConfiguration: \
                {expression: 'Object{spec: Object.spec{replicas: object.spec.replicas + 1}}'}}]";
    let run = check(&(policy("more", "deployments", more) + &binding("validationActions: [Deny]"))).succeeds();
    run.says("names the policy `rule`, which is not in the files").says("applies it twice");
}

#[test]
fn a_step_that_writes_a_field_which_a_kind_lacks_gets_the_nearest_name() {
    let set = |with: &str| {
        let steps = format!("transforms: [{{uses: set, with: {with}}}]");
        folder(&[("inlay.yaml", &steps), ("in.yaml", WEB)]).inlay(&["apply", "in.yaml"]).succeeds()
    };
    set("{props: {$pod.nodeSelecter.disk: ssd}}")
        .says("`spec.template.spec.nodeSelecter`: did you mean `nodeSelector`?");
    set("{append: {$pod.tolerations: [{key: a, operater: Exists}]}}").says("did you mean `operator`?");
    set("{props: {$pod.nodeSelector.disk: ssd, metadata.labels.any: thing}}").never_says("warning");
}
