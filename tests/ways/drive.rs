//! Putting one case through each way in, with the real tools.

use std::cell::Cell;

use inlay::kubernetes::objects_in;
use inlay::model::value::Secrets;
use serde_json::Value as Json;

use super::{Case, Way};
use crate::support::cluster::Cluster;
use crate::support::folder;
use crate::support::stack::{Run, Stack};

const CHART: &str = "kubernetes:helm.sh/v4:Chart";
const RELEASE: &str = "kubernetes:helm.sh/v3:Release";

/// A folder that holds one case in every form.
pub struct Project<'a> {
    case: &'a Case,
    stack: Stack,
    is_deployed: Cell<bool>,
}

/// What one way in did.
pub struct Observed {
    pub run: Run,
    pub report: Json,
    /// The objects that it handed on, if it is a way in that does.
    pub delivered: Option<Vec<Json>>,
}

impl<'a> Project<'a> {
    pub fn new(case: &'a Case) -> Self {
        assert!(Cluster::shared().kubectl(&["create", "namespace", case.name], "").unwrap().status.success());
        let stack = folder(&[
            ("chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}"),
            ("chart/templates/objects.yaml", &case.objects.join("\n---\n")),
            ("admission.yaml", case.policies),
            ("inlay.yaml", &format!("transforms: {}", case.steps)),
            ("policy/PulumiPolicy.yaml", &format!("runtime: inlay\ntransforms: {}", case.steps.replace("./", "../"))),
        ]);
        let stack = stack.with_pack("puppet").with_cluster(Cluster::shared());
        let report = stack.project().join("report.json");
        let stack = stack.with_env("INLAY_REPORT", report).with_env("INLAY_STRICT", case.is_strict.to_string());
        // `--event-log` is among the debug commands.
        let stack = stack.with_env("PULUMI_DEBUG_COMMANDS", "true");
        Self { case, stack, is_deployed: false.into() }
    }

    pub fn run(&self, way: Way) -> Observed {
        let (stack, steps, manifests) = (&self.stack, self.case.steps, "chart/templates/objects.yaml");
        let _ = std::fs::remove_file(stack.project().join("report.json"));
        let with_steps = format!("runtime: inlay\ntransforms: {steps}");
        let (run, delivered) = match way {
            Way::Apply => {
                let run = stack.inlay(&["apply", manifests]);
                let objects = objects_in("output", &run.stdout).unwrap();
                (run, Some(objects.iter().map(|object| object.props.to_json(Secrets::Expose)).collect()))
            }
            Way::Check => (stack.inlay(&["check", manifests]), None),
            Way::CheckPolicy => (stack.inlay(&["check", "-c", "policy", manifests]), None),
            Way::Preview => {
                self.write_program(&with_steps, CHART, "");
                (stack.inlay(&["preview"]), None)
            }
            Way::Stack => {
                self.write_program(&with_steps, CHART, "");
                self.preview(&[])
            }
            Way::Transforms => {
                let resource =
                    format!("  steps: {{type: 'inlay:index:Transforms', properties: {{transforms: {steps}}}}}");
                self.write_program(
                    "runtime: yaml",
                    CHART,
                    &format!("    options: {{dependsOn: ['${{steps}}']}}\n{resource}"),
                );
                self.preview(&[])
            }
            Way::Policy => {
                self.write_program("runtime: yaml", CHART, "");
                self.preview(&["--policy-pack", "policy"])
            }
            Way::Export => (stack.inlay(&["check", self.export()]), None),
            Way::ExportPolicy => (stack.inlay(&["check", "-c", "policy", self.export()]), None),
            Way::Analyze => (
                stack.pulumi(&["policy", "analyze", "--policy-pack", "policy", "--file", self.export()]).unwrap(),
                None,
            ),
            Way::Release => {
                self.write_program(&with_steps, RELEASE, "");
                (stack.up(), Some(self.objects_in_cluster()))
            }
        };
        let report = std::fs::read_to_string(stack.project().join("report.json"));
        Observed { run, report: report.map_or(Json::Null, |text| serde_json::from_str(&text).unwrap()), delivered }
    }

    /// A program of one chart. Only a Release needs the cluster.
    fn write_program(&self, top: &str, type_token: &str, rest: &str) {
        let config =
            if type_token == CHART { "config: {kubernetes:renderYamlToDirectory: {value: rendered}}" } else { "" };
        let properties =
            format!("{{chart: ./chart, namespace: {}, skipAwait: {}}}", self.case.name, type_token == RELEASE);
        let chart = format!("  app:\n    type: {type_token}\n    properties: {properties}");
        self.stack.write("Pulumi.yaml", format!("name: test\n{top}\n{config}\nresources:\n{chart}\n{rest}\n")).unwrap();
    }

    /// A real preview, and the inputs that it would register.
    fn preview(&self, flags: &[&str]) -> (Run, Option<Vec<Json>>) {
        let run = self.stack.pulumi(&[&["preview", "--event-log", "events.jsonl"], flags].concat());
        let events = self.stack.read("events.jsonl");
        let events = events.lines().map(|line| serde_json::from_str::<Json>(line).unwrap());
        (run.unwrap(), Some(events.map(|it| it["resourcePreEvent"]["metadata"]["new"]["inputs"].clone()).collect()))
    }

    /// The file that holds the state of the chart as it is deployed without any step. The stack is then empty again.
    fn export(&self) -> &'static str {
        if !self.is_deployed.replace(true) {
            self.write_program("runtime: yaml", CHART, "");
            let empty = self.stack.export().unwrap();
            self.stack.up().succeeds();
            self.stack.write("state.json", format!("{:#}", self.stack.export_with_secrets().unwrap())).unwrap();
            self.stack.write("empty.json", empty.to_string()).unwrap();
            self.stack.pulumi(&["stack", "import", "--file", "empty.json"]).unwrap().succeeds();
        }
        "state.json"
    }

    fn objects_in_cluster(&self) -> Vec<Json> {
        let arguments = ["get", "configmaps,podtemplates", "-ojson", "-n", self.case.name];
        let listed: Json = serde_json::from_slice(&Cluster::shared().kubectl(&arguments, "").unwrap().stdout).unwrap();
        listed["items"].as_array().unwrap().clone()
    }
}
