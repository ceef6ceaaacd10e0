//! Whether the objects that steps see of a Release in a preview are those that Helm then installs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use inlay::kubernetes::objects_in;
use inlay::model::value::Secrets;
use serde_json::{Value as Json, json};

use crate::support::cluster::Cluster;
use crate::support::stack::Stack;
use crate::table;

/// The name of the Release, and of its namespace.
const NAME: &str = "measured";

pub fn measure(inlay: &Path, charts: &[PathBuf]) -> Result<()> {
    table::heading("A Release's objects in a preview, against Helm's: installed, hooks among them, equal");
    let mut silent = 0;
    for chart in charts {
        let chart = chart.canonicalize().with_context(|| format!("cannot find {}", chart.display()))?;
        let trial = Trial::of(inlay, &chart).with_context(|| format!("cannot measure {}", chart.display()))?;
        let differing = trial.differing();
        let hooks = trial.installed.iter().filter(|object| object.is_hook).count();
        let equal = trial.installed.iter().filter(|object| trial.seen.iter().any(|seen| seen.is(object))).count();
        let figures = [trial.installed.len(), hooks, equal].map(|count| count.to_string());
        table::row(&chart.file_name().unwrap_or_default().to_string_lossy(), &figures);
        for name in &differing {
            println!("      differs: {name}");
        }
        if let Some(caveat) = &trial.caveat {
            println!("      inlay said: {caveat}");
        }
        silent += usize::from(!differing.is_empty() && trial.caveat.is_none());
    }
    ensure!(silent == 0, "{silent} of {} charts differ, and inlay did not say so", charts.len());
    println!("  => none of {} charts differs without a word from inlay", charts.len());
    Ok(())
}

/// One chart, previewed and then installed with its default values in a cluster of its own.
struct Trial {
    seen: Vec<Object>,
    installed: Vec<Object>,
    /// Why inlay said that the two may differ.
    caveat: Option<String>,
}

struct Object {
    content: Json,
    is_hook: bool,
}

impl Trial {
    fn of(inlay: &Path, chart: &Path) -> Result<Self> {
        let cluster = Cluster::start()?;
        let stack = Stack::new(inlay)?.with_cluster(&cluster).with_env("INLAY_REPORT", "report.json");
        let inputs =
            json!({"name": NAME, "namespace": NAME, "createNamespace": true, "chart": chart, "skipAwait": true});
        let program = json!({
            "name": "bench",
            "runtime": "inlay",
            "transforms": [{"uses": "pod-security", "level": "advisory"}],
            "resources": {NAME: {"type": "kubernetes:helm.sh/v3:Release", "properties": inputs}},
        });
        stack.write("Pulumi.yaml", format!("{program:#}"))?;
        stack.pulumi(&["preview"])?.ok()?;
        let report: Json = serde_json::from_slice(&std::fs::read(stack.project().join("report.json"))?)?;
        let mut seen = Vec::new();
        for resource in items(&report["resources"]).iter().filter(|it| it["type"] != "kubernetes:helm.sh/v3:Release") {
            seen.push(Object::new(resource["props"].clone(), resource["hook"] == true));
        }
        let gap = items(&report["unjudged"]).iter().find(|gap| gap["reason"] == "release-not-rendered");
        let caveat = gap.and_then(|gap| gap["message"].as_str()).map(str::to_owned);

        install(&stack, &cluster)?;
        Ok(Self { seen, installed: installed(&stack, &cluster)?, caveat })
    }

    /// The objects that only one side has.
    fn differing(&self) -> BTreeSet<String> {
        let unseen = self.installed.iter().filter(|object| !self.seen.iter().any(|seen| seen.is(object)));
        let surplus = self.seen.iter().filter(|seen| !self.installed.iter().any(|object| seen.is(object)));
        unseen.chain(surplus).map(|it| format!("{} {}", it.content["kind"], it.content["metadata"]["name"])).collect()
    }
}

/// The cluster has no node to run a hook's Job, so each is marked as complete while Helm waits for it.
fn install(stack: &Stack, cluster: &Cluster) -> Result<()> {
    let time = "2020-01-01T00:00:00Z";
    let conditions = ["SuccessCriteriaMet", "Complete"].map(|name| json!({"type": name, "status": "True"}));
    std::thread::scope(|scope| {
        let update = scope.spawn(|| stack.pulumi(&["up", "--yes", "--skip-preview"])?.ok());
        while !update.is_finished() {
            for job in items(&list(cluster, "jobs")?) {
                let started = job["status"]["startTime"].as_str().unwrap_or(time);
                let status = json!({"status": {"active": 0, "succeeded": 1, "startTime": started,
                    "completionTime": started, "conditions": conditions}});
                let (name, patch) = (job["metadata"]["name"].as_str().unwrap_or_default(), status.to_string());
                // Helm may have deleted it by now.
                cluster.kubectl(
                    &["patch", "job", name, "-n", NAME, "--subresource=status", "--type=merge", "-p", &patch],
                    "",
                )?;
            }
            std::thread::sleep(Duration::from_millis(500));
        }
        update.join().ok().context("the update's thread panicked")?.map(drop)
    })
}

/// What Helm has recorded of the revision, without its tests, and the definitions that it does not record.
fn installed(stack: &Stack, cluster: &Cluster) -> Result<Vec<Object>> {
    let mut installed = Vec::new();
    for (part, is_hook) in [("manifest", false), ("hooks", true)] {
        let recorded = stack.run(stack.command("helm").args(["get", part, NAME, "-n", NAME]))?.ok()?.stdout;
        for object in objects_in(part, &recorded)? {
            let object = Object::new(object.props.to_json(Secrets::Expose), is_hook);
            let events = &object.content["metadata"]["annotations"]["helm.sh/hook"];
            if events != "test" && events != "test-success" {
                installed.push(object);
            }
        }
    }
    for definition in items(&list(cluster, "customresourcedefinitions")?) {
        if definition["metadata"]["annotations"]["meta.helm.sh/release-name"].is_null() {
            installed.push(Object::new(definition.clone(), false));
        }
    }
    Ok(installed)
}

fn list(cluster: &Cluster, kind: &str) -> Result<Json> {
    let listed: Json = serde_json::from_slice(&cluster.kubectl(&["get", kind, "-n", NAME, "-ojson"], "")?.stdout)?;
    Ok(listed["items"].clone())
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

impl Object {
    /// Steps see the default namespace spelt out.
    fn new(mut content: Json, is_hook: bool) -> Self {
        if content["metadata"]["namespace"] == NAME {
            content["metadata"]["namespace"] = Json::Null;
        }
        Self { content, is_hook }
    }

    /// Whether this, which steps saw, is `installed`. One that comes from the API server has more fields.
    fn is(&self, installed: &Self) -> bool {
        let is_stored = !installed.content["metadata"]["uid"].is_null();
        let mut seen = self.content.clone();
        if is_stored && let Some(fields) = seen.as_object_mut() {
            fields.remove("status");
        }
        self.is_hook == installed.is_hook && agrees(&seen, &installed.content, is_stored)
    }
}

/// A null is as good as nothing, and a report does not show what a Secret holds.
fn agrees(seen: &Json, installed: &Json, may_have_more: bool) -> bool {
    match (seen, installed) {
        (Json::Object(fields), _) if fields.contains_key("fn::secret") => true,
        (Json::Object(ours), Json::Object(theirs)) => {
            let mut keys = ours.keys().chain(theirs.keys().filter(|key| !ours.contains_key(*key)));
            keys.all(|key| may_have_more && seen[key].is_null() || agrees(&seen[key], &installed[key], may_have_more))
        }
        (Json::Array(ours), Json::Array(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(one, other)| agrees(one, other, may_have_more))
        }
        (Json::Number(ours), Json::Number(theirs)) => ours.as_f64() == theirs.as_f64(),
        _ => seen == installed,
    }
}
