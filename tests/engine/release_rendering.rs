//! Judging a Release before Helm runs, against a real API server.

use serde_json::Value as Json;

use super::component::transforms;
use super::config_map;
use crate::support::chart_server::ChartServer;
use crate::support::cluster::Cluster;
use crate::support::folder;
use crate::support::stack::{Run, Stack};

const POD_SECURITY: &str = "[{uses: pod-security, level: mandatory}]";
const BROKEN: &str = "breaks `privileged`";

/// A hook that is privileged if the values say so. Unlike a Job, it needs no node to finish.
const HOOK: &str = "apiVersion: v1
kind: PodTemplate
metadata: {name: migrate, annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}}
template:
  spec:
    containers: [{name: migrate, image: busybox, securityContext: {privileged: {{ .Values.root | default false }} }}]
";
const CRD: &str = "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: zones.rendering.test}
spec:
  group: rendering.test
  scope: Cluster
  names: {kind: Zone, plural: zones}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
";

/// The example's chart with a hook, in a namespace of its own.
struct Project {
    stack: Stack,
    namespace: &'static str,
}

impl Project {
    fn new(namespace: &'static str, steps: &str) -> Self {
        assert!(Cluster::shared().kubectl(&["create", "namespace", namespace], "").unwrap().status.success());
        let stack = folder(&[]).with_example("release").with_cluster(Cluster::shared());
        stack.write("chart/templates/hook.yaml", HOOK).unwrap();
        stack.write("inlay.yaml", format!("transforms: {steps}")).unwrap();
        stack.write("policy/PulumiPolicy.yaml", format!("runtime: inlay\ntransforms: {steps}")).unwrap();
        let report = stack.project().join("report.json");
        Self { stack: stack.with_env("INLAY_REPORT", report), namespace }
    }

    fn program(&self, top: &str, inputs: &str, rest: &str) -> &Stack {
        let properties = format!("{{namespace: {}, skipAwait: true, {inputs}}}", self.namespace);
        let release = format!("  web:\n    type: kubernetes:helm.sh/v3:Release\n    properties: {properties}\n");
        self.stack.write("Pulumi.yaml", format!("name: test\n{top}\nresources:\n{release}{rest}")).unwrap();
        &self.stack
    }

    fn with_steps(&self, inputs: &str) -> &Stack {
        self.program(&format!("runtime: inlay\n{}", self.stack.read("inlay.yaml")), inputs, "")
    }

    fn with_transforms(&self, inputs: &str) -> &Stack {
        let steps = transforms("rules", self.stack.read("inlay.yaml").trim_start_matches("transforms: "), "{}");
        self.program("runtime: yaml", inputs, &format!("    options: {{dependsOn: ['${{rules}}']}}\n{steps}"))
    }

    fn plain(&self, inputs: &str) -> &Stack {
        self.program("runtime: yaml", inputs, "")
    }

    fn under_policy(&self, inputs: &str, command: &[&str]) -> Run {
        self.plain(inputs).pulumi(&[command, &["--policy-pack", "policy"]].concat()).unwrap()
    }

    fn check(&self, export: &Json) -> Run {
        self.stack.write("state.json", export.to_string()).unwrap();
        self.stack.inlay(&["check", "state.json"])
    }

    fn revisions(&self) -> usize {
        let listed = Cluster::shared().kubectl(&["get", "secrets", "-oname", "-lowner=helm", "-n", self.namespace], "");
        String::from_utf8(listed.unwrap().stdout).unwrap().lines().count()
    }

    fn report(&self) -> Json {
        serde_json::from_str(&self.stack.read("report.json")).unwrap()
    }

    /// The names of the Release's objects in the report, with a `!` for each hook.
    fn objects(&self) -> Vec<String> {
        let mut names = Vec::new();
        for resource in self.report()["resources"].as_array().unwrap() {
            if resource["parent"].as_str().unwrap().ends_with("Release::web") {
                let name = resource["name"].as_str().unwrap().replace(self.namespace, "");
                names.push(if resource["hook"] == true { name + "!" } else { name });
            }
        }
        names.sort();
        names
    }

    /// What inlay, Helm and the provider have left in `TMPDIR`, apart from the engine's own folders.
    fn temporary_files(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.stack.pulumi_home().with_file_name("tmp")).unwrap().flatten();
        entries.map(|it| it.file_name().to_string_lossy().into_owned()).filter(|it| !it.starts_with("pulumi")).collect()
    }
}

const UP: &[&str] = &["up", "--yes", "--skip-preview"];
const SAFE: &str = "name: web, chart: ./chart";
const PRIVILEGED: &str = "name: web, chart: ./chart, values: {root: true}";

#[test]
fn a_privileged_hook_blocks_an_install_and_an_upgrade_before_helm_makes_a_revision() {
    let project = Project::new("rendering-hook", POD_SECURITY);
    for revisions in [0, 1] {
        project.with_steps(PRIVILEGED).preview().fails().says(BROKEN);
        project.stack.inlay(&["preview"]).fails().says(BROKEN);
        project.stack.up().fails().says(BROKEN).says("a finding blocks `web`");
        project.with_transforms(PRIVILEGED).up().fails().says(BROKEN);
        for command in [&["preview"], UP] {
            project
                .under_policy(PRIVILEGED, command)
                .fails()
                .says("PodTemplate `web:rendering-hook/migrate`: privileged");
        }
        assert_eq!(project.revisions(), revisions);
        project.under_policy(SAFE, UP).succeeds().says("0 unjudged");
    }
    assert_eq!(project.temporary_files(), [""; 0]);
    assert_eq!(project.stack.leftover_processes(), [""; 0]);
}

#[test]
fn an_export_is_rendered_by_the_provider_or_by_helm_or_else_unjudged() {
    let project = Project::new("rendering-export", POD_SECURITY);
    project.plain("name: web, chart: ./chart, values: {root: true, key: {fn::secret: hunter2}}").up().succeeds();
    let (encrypted, export) = (project.stack.export().unwrap(), project.stack.export_with_secrets().unwrap());
    project.check(&encrypted).fails().says("holds a secret that is encrypted").never_says(BROKEN);

    let bin = project.stack.bin();
    let project = Project { stack: project.stack.with_env("PATH", &bin), ..project };
    std::fs::rename(bin.join("helm"), bin.join("away")).unwrap();
    project.check(&export).fails().says(BROKEN).says("0 unjudged");
    std::fs::remove_dir_all(project.stack.pulumi_home().join("plugins")).unwrap();
    std::fs::remove_file(bin.join("pulumi")).unwrap();
    project.check(&export).fails().says("`helm` is not on PATH").says("1 unjudged");
    std::fs::rename(bin.join("away"), bin.join("helm")).unwrap();
    project.check(&export).fails().says(BROKEN).says("0 unjudged");
    assert_eq!(project.objects(), ["web:/migrate!", "web:/web", "web:/web-telemetry"]);
}

#[test]
fn a_preview_lists_the_edits_and_an_update_counts_each_object_once() {
    let steps = "[{uses: images, with: {mirror: {docker.io: m.test}}}, \
                 {uses: set, match: {kind: CustomResourceDefinition}, with: {props: {metadata.labels.team: a}}}]";
    let project = Project::new("rendering-counts", steps);
    project.stack.write("chart/crds/zone.yaml", CRD).unwrap();
    project
        .stack
        .write("chart/templates/zone.yaml", "{apiVersion: rendering.test/v1, kind: Zone, metadata: {name: east}}")
        .unwrap();
    let stack = project.with_steps(SAFE);
    let edit = "Deployment `web:rendering-counts/web`: `images` will set `spec.template.spec.containers[0].image`";
    stack.preview().succeeds().says(edit);
    for way in [Stack::preview, Stack::up, |stack: &Stack| stack.inlay(&["preview"])] {
        let run = way(stack).succeeds().says("images: 5 matched, 1 changed").says("2 unjudged");
        let run = run
            .says("is a hook, which Helm installs unpatched. The step would set `template.spec.containers[0].image`");
        run.says("is in `crds/`, which Helm installs unpatched. The step would set `metadata.labels");
        let all = ["web:/migrate!", "web:/web", "web:/web-telemetry", "web:east", "web:zones.rendering.test"];
        assert_eq!(project.objects(), all);
    }
}

#[test]
fn a_hook_counts_only_if_it_can_run_and_no_exception_accepts_it() {
    let project = Project::new("rendering-events", POD_SECURITY);
    let both = "disableWebhooks: true, disableCRDHooks: true";
    for (events, switches, blocks) in [
        ("test", "", false),
        ("test, Post-Install", "", true),
        ("pre-install", "disableWebhooks: true", false),
        ("pre-install,pre-upgrade", "disableWebhooks: true", true),
        ("pre-install,post-rollback", both, false),
        ("pre-delete", both, true),
    ] {
        project.stack.write("chart/templates/hook.yaml", HOOK.replace("pre-install,pre-upgrade", events)).unwrap();
        let preview = project.with_steps(&format!("{PRIVILEGED}, {switches}")).preview().says("0 unjudged");
        assert_eq!(preview.text().contains(BROKEN), blocks, "{events}");
        assert_eq!(preview.code != 0, blocks, "{events}");
    }
    let except = "except: [{type: 'kubernetes:helm.sh/v3:Release', reason: reviewed}], level:";
    project.stack.edit("Pulumi.yaml", "level:", except);
    project.stack.preview().succeeds().says("reviewed");
}

#[test]
fn a_rendering_that_fails_or_may_differ_never_passes_a_hook() {
    let project = Project::new("rendering-doubts", POD_SECURITY);
    let caution = "may have hooks that no step has seen";
    project.with_steps("chart: ./chart").preview().succeeds().says("it has no `name`").says("0 unjudged");
    project.with_steps("chart: ./chart, values: {root: true}").preview().fails().says(BROKEN);
    let unknown = "name: web, chart: ./chart, values: {id: '${first.id}'}";
    let top = format!("runtime: inlay\ntransforms: {POD_SECURITY}");
    let stack = project.program(&top, unknown, &config_map("first", "{}", "{}"));
    stack.preview().fails().says(caution).says("its input `values` is not known yet");
    stack.write("chart/values.yaml", "root: true").unwrap();
    let stack = project.with_steps("name: web, chart: ./chart, allowNullValues: true, values: {root: null}");
    stack.preview().fails();

    stack.write("chart/values.yaml", "").unwrap();
    for (root, why) in [
        (".Release.IsUpgrade", "its chart uses `IsUpgrade`"),
        (r#"not (empty (lookup "v1" "Namespace" "" "default"))"#, "its chart uses `lookup`"),
        (r#"fail "not today""#, "not today"),
    ] {
        stack.write("chart/templates/hook.yaml", HOOK.replace(".Values.root", root)).unwrap();
        project.with_steps(SAFE).up().fails().says(caution).says(why);
        project.under_policy(SAFE, UP).fails().says(why);
    }
    assert_eq!(project.revisions(), 0);
}

#[test]
fn a_finding_that_the_real_rendering_may_not_have_waits_for_the_post_renderer() {
    let project = Project::new("rendering-authority", POD_SECURITY);
    let object = HOOK.replace("helm.sh/hook", "note");
    let only_offline = object.replace(".Values.root", r#"empty (lookup "v1" "Namespace" "" "default")"#);
    project.stack.write("chart/templates/hook.yaml", only_offline).unwrap();
    project.with_steps(SAFE).preview().succeeds().says("is undecided on `privileged`").says("not fully previewed");
    project.stack.up().succeeds().says("0 unjudged");

    project.stack.write("chart/templates/hook.yaml", object).unwrap();
    let own = format!("{PRIVILEGED}, postrender: /bin/cat");
    project.with_steps(&own).preview().succeeds().says("pass through its `postrender` first");
    project.stack.up().fails().says(BROKEN);
    project.under_policy(&own, &["preview"]).fails().says("pass through its `postrender` first");
}

#[test]
fn values_are_those_that_the_provider_passes_and_secret_ones_stay_secret() {
    let project =
        Project::new("rendering-values", "[{uses: set, match: {name: shown}, with: {props: {data.key: other}}}]");
    let shown = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shown}
data: {key: 'is {{ .Values.key }}', copy: '{{ .Values.key | b64enc }}', rest: '{{ .Values.map }} {{ .Values.list }}'}";
    project.stack.write("chart/templates/shown.yaml", shown).unwrap();
    project.stack.write("chart/values.yaml", "list: [default]").unwrap();
    project.stack.write("file.yaml", "map: {a: 1, b: true}").unwrap();
    let values = "values: {key: {fn::secret: hunter2}, map: {b: false}, list: []}";
    let inputs = format!("{SAFE}, valueYamlFiles: [{{fn::fileAsset: file.yaml}}], {values}");
    let stack = project.with_steps(&inputs);
    stack.up().succeeds();
    let installed = Cluster::shared().get("configmap", project.namespace, "shown").unwrap()["data"]["rest"].to_string();
    for way in [Stack::preview, |stack: &Stack| stack.inlay(&["preview"])] {
        way(stack).succeeds().says("may drop a null or `[]`").never_says("hunter2");
        let report = project.report().to_string();
        assert!(
            report.contains(&installed) && !report.contains("hunter2") && !report.contains("aHVudGVyMg"),
            "{report}"
        );
    }
    stack.write("chart/templates/shown.yaml", "{{ fail (upper .Values.key) }}").unwrap();
    for run in [stack.preview(), stack.inlay(&["preview"])] {
        run.says("its message is withheld").never_says("HUNTER2");
    }
    assert_eq!(project.temporary_files(), [""; 0]);
}

#[test]
fn a_chart_may_be_an_archive_or_lie_in_a_repository() {
    let project = Project::new("rendering-remote", POD_SECURITY);
    let stack = &project.stack;
    stack.write("chart/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}").unwrap();
    stack.run(stack.command("helm").args(["package", "chart"])).unwrap().succeeds();
    let archive = std::fs::read(stack.project().join("web-1.0.0.tgz")).unwrap();
    let server = ChartServer::start("web", "1.0.0", archive, Some("Basic bWU6aHVudGVyMg==")).unwrap();
    let login = "username: me, password: {fn::secret: hunter2}";
    let remote = format!("name: web, chart: web, repositoryOpts: {{repo: 'http://{}', {login}}}", server.address);
    for source in ["name: web, chart: ./web-1.0.0.tgz", &remote] {
        let privileged = format!("{source}, values: {{root: true}}");
        project.with_steps(&privileged).up().fails().says(BROKEN).never_says("hunter2");
        stack.inlay(&["preview"]).fails().says(BROKEN);
        assert_eq!(server.take_downloads(), if source == remote { 2 } else { 0 });
        project.under_policy(&privileged, &["preview"]).fails().says("privileged").says("0 unjudged");
        project.under_policy(source, UP).succeeds().says("0 unjudged");
        project.check(&stack.export_with_secrets().unwrap()).succeeds().says("0 unjudged");
    }
    project.with_steps(&remote.replace("hunter2", "hunter3")).up().fails().says("401").never_says("hunter3");
    assert_eq!(project.temporary_files(), [""; 0]);
}

#[test]
fn the_copy_of_the_provider_has_the_version_that_the_program_names() {
    let project = Project::new("rendering-version", POD_SECURITY);
    let plugins = project.stack.pulumi_home().join("plugins");
    let version = crate::support::tools::KUBERNETES_PROVIDER_VERSION;
    let newer = plugins.join("resource-kubernetes-v99.0.0");
    std::fs::create_dir(&newer).unwrap();
    std::os::unix::fs::symlink("/bin/false", newer.join("pulumi-resource-kubernetes")).unwrap();
    let options = format!("    options: {{version: {version}}}\n");
    let top = format!("runtime: inlay\ntransforms: {POD_SECURITY}");
    project.program(&top, PRIVILEGED, &options).preview().fails().says(BROKEN);
    let stack = project.program("runtime: yaml", PRIVILEGED, &options);
    stack.pulumi(&["preview", "--policy-pack", "policy"]).unwrap().fails().says("migrate`: privileged");
}

#[test]
fn an_advisory_step_upgrades_no_release_and_still_judges_it() {
    let project = Project::new("rendering-advisory", "[]");
    let advisory = "{uses: pod-security, level: advisory}";
    for others in ["", "{uses: patch-force}, "] {
        project.stack.write("inlay.yaml", format!("transforms: [{others}]")).unwrap();
        project.with_steps(PRIVILEGED).up().succeeds();
        let revisions = project.revisions();
        project.stack.write("inlay.yaml", format!("transforms: [{others}{advisory}]")).unwrap();
        project.with_steps(PRIVILEGED).pulumi(&["preview", "--expect-no-changes"]).unwrap().succeeds().says(BROKEN);
        project.stack.up().succeeds().says(BROKEN);
        assert_eq!(project.revisions(), revisions);
    }
}
