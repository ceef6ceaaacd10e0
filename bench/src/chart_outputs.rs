//! How often `chart-outputs` previews a chart right when one of its values is unknown.
//!
//! The truth is what `inlay preview` shows without that step, for each of a sample of known values.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use inlay::kubernetes::chart::ChartFiles;
use inlay::model::value::Secrets;
use rayon::prelude::*;
use serde_json::{Map, Value as Json, json};

use crate::support::chart_server::ChartServer;
use crate::support::stack::Stack;
use crate::table;

/// Beside its default, a text is tried with these. Only the first is among inlay's own probes for every chart.
const TEXTS: [&str; 8] = ["", "sample", "2.7.1", "NodePort", "LoadBalancer", "None", "DaemonSet", "StatefulSet"];
/// The same for a number. Only the first two are.
const NUMBERS: [u32; 4] = [0, 1, 3, 9_090];

/// The properties of each child, by its URN.
type Children = Map<String, Json>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Grade {
    /// For each sample the children are the same, and each known leaf is equal.
    Exact,
    /// Children are missing, and inlay said so. The others are right.
    Partial,
    Wrong,
}

pub fn measure(inlay: &Path, folders: &[PathBuf]) -> Result<()> {
    table::heading("Each value unknown in turn: values, exact, partial, wrong, and the share of leaves that are known");
    let mut grades = Vec::new();
    for folder in folders {
        let chart = Chart::serve(inlay, folder).with_context(|| format!("cannot measure {}", folder.display()))?;
        let trials = chart.trials()?;
        for (form, source) in &chart.forms {
            let previews: Vec<_> =
                trials.par_iter().map(|trial| chart.with_unknown(source, trial)).collect::<Result<_>>()?;
            let own: Vec<_> = trials.iter().zip(&previews).map(|(trial, preview)| preview.grade(trial)).collect();
            let leaves = previews.iter().flat_map(|preview| preview.children.values()).map(known_leaves).sum::<usize>();
            let all_leaves = trials.len() * chart.usual.values().map(known_leaves).sum::<usize>();
            let share = format!("{:.0}%", 100.0 * leaves as f64 / all_leaves as f64);
            table::row(&format!("{} ({form})", chart.name), &[counts(&own), vec![share]].concat());
            for (trial, _) in trials.iter().zip(&own).filter(|(_, grade)| **grade == Grade::Wrong) {
                println!("      wrong: {}", trial.keys.join("."));
            }
            grades.extend(own);
        }
    }
    table::row("all", &counts(&grades));
    let exact = grades.iter().filter(|grade| **grade == Grade::Exact).count();
    table::at_least("percent are exact", 100.0 * exact as f64 / grades.len() as f64, 78.0);
    ensure!(!grades.contains(&Grade::Wrong), "some previews are wrong");
    Ok(())
}

fn counts(grades: &[Grade]) -> Vec<String> {
    let count = |wanted| grades.iter().filter(|grade| **grade == wanted).count();
    [grades.len(), count(Grade::Exact), count(Grade::Partial), count(Grade::Wrong)].map(|it| it.to_string()).into()
}

/// A chart in each form that users have it in.
struct Chart {
    name: String,
    stack: Stack,
    defaults: Json,
    /// The name of each form, and the inputs that find the chart in it.
    forms: [(&'static str, Json); 3],
    /// Its children with its default values.
    usual: Children,
    _server: ChartServer,
}

/// One value, and the children for each sample that the chart takes for it.
struct Trial {
    keys: Vec<String>,
    truths: Vec<Children>,
}

struct Preview {
    children: Children,
    /// Whether inlay said that children are missing.
    is_partial: bool,
}

impl Chart {
    fn serve(inlay: &Path, folder: &Path) -> Result<Self> {
        let (stack, folder) = (Stack::new(inlay)?, folder.canonicalize()?);
        let files = ChartFiles::read(&folder).map_err(anyhow::Error::msg)?;
        let name = files.name().context("it has no name")?;
        let defaults = files.document("values.yaml").context("it has no values")?.to_json(Secrets::Expose);
        let version = files.document("Chart.yaml").and_then(|it| Some(it.get("version")?.as_text()?.to_owned()));
        let version = version.context("it has no version")?;
        stack.run(stack.command("helm").arg("package").arg(&folder))?.ok()?;
        let archive = stack.project().join(format!("{name}-{version}.tgz"));
        let server = ChartServer::start(&name, &version, std::fs::read(&archive)?, None)?;
        let remote = json!({"chart": name, "repositoryOpts": {"repo": format!("http://{}", server.address)}});
        let forms = [("folder", json!({"chart": folder})), ("archive", json!({"chart": archive})), ("remote", remote)];
        let mut chart = Self { name, stack, defaults, forms, usual: Children::new(), _server: server };
        chart.usual = chart.with_known(json!({}))?.context("it does not render with its default values")?;
        Ok(chart)
    }

    /// One for each scalar among its values that makes a difference.
    fn trials(&self) -> Result<Vec<Trial>> {
        let mut scalars = Vec::new();
        gather_scalars(&self.defaults, &[], &mut scalars);
        let trials = scalars.into_par_iter().map(|(keys, default)| {
            let mut truths = vec![self.usual.clone()];
            for sample in samples(default).into_iter().filter(|sample| sample != default) {
                let truth = self.with_known(nested(&keys, sample))?;
                truths.extend(truth.filter(|truth| *truth != self.usual));
            }
            Ok(Trial { keys, truths })
        });
        let mut trials: Vec<_> = trials.collect::<Result<_>>()?;
        trials.retain(|trial| trial.truths.len() > 1);
        Ok(trials)
    }

    /// Nothing if the chart refuses these `values`.
    fn with_known(&self, values: Json) -> Result<Option<Children>> {
        Ok(self.preview(&self.forms[0].1, values, &json!([]))?.map(|preview| preview.children))
    }

    fn with_unknown(&self, source: &Json, trial: &Trial) -> Result<Preview> {
        let preview =
            self.preview(source, nested(&trial.keys, json!("${first.id}")), &json!([{"uses": "chart-outputs"}]))?;
        preview.with_context(|| format!("the preview fails when `{}` is unknown", trial.keys.join(".")))
    }

    fn preview(&self, source: &Json, values: Json, steps: &Json) -> Result<Option<Preview>> {
        let mut inputs = source.clone();
        inputs["values"] = values;
        let resources = json!({
            "first": {"type": "kubernetes:core/v1:ConfigMap"},
            "app": {"type": "kubernetes:helm.sh/v4:Chart", "properties": inputs},
        });
        let project = tempfile::tempdir_in(self.stack.project())?;
        let program = json!({"name": "bench", "runtime": "inlay", "transforms": steps, "resources": resources});
        std::fs::write(project.path().join("Pulumi.yaml"), program.to_string())?;
        let mut command = self.stack.command("inlay");
        let run = self.stack.run(command.args(["preview", "--json", "--kube-version=1.34.0"]).arg(project.path()))?;
        if run.code != 0 {
            return Ok(None);
        }
        let report: Json = serde_json::from_str(&run.stdout)?;
        let mut children = Children::new();
        for resource in report["resources"].as_array().context("the report has no resources")? {
            if resource["parent"].as_str().is_some_and(|parent| parent.ends_with(":Chart::app")) {
                children.insert(resource["urn"].to_string(), resource["props"].clone());
            }
        }
        Ok(Some(Preview { children, is_partial: report["warnings"].to_string().contains("children not evaluated") }))
    }
}

impl Preview {
    fn grade(&self, trial: &Trial) -> Grade {
        let holds_for = |truth: &Children| {
            self.children.iter().all(|(urn, shown)| truth.get(urn).is_some_and(|real| agrees(shown, real)))
                && (self.is_partial || self.children.len() == truth.len())
        };
        match (trial.truths.iter().all(holds_for), self.is_partial) {
            (false, _) => Grade::Wrong,
            (true, true) => Grade::Partial,
            (true, false) => Grade::Exact,
        }
    }
}

/// Those in lists are left out, since a program replaces a list whole.
fn gather_scalars<'a>(value: &'a Json, keys: &[String], scalars: &mut Vec<(Vec<String>, &'a Json)>) {
    match value {
        Json::Object(entries) => {
            for (key, entry) in entries {
                gather_scalars(entry, &[keys, std::slice::from_ref(key)].concat(), scalars);
            }
        }
        Json::Array(_) => {}
        _ => scalars.push((keys.to_vec(), value)),
    }
}

fn samples(default: &Json) -> Vec<Json> {
    match default {
        Json::Bool(truth) => vec![json!(!truth)],
        Json::Number(_) => NUMBERS.map(Json::from).into(),
        Json::String(_) => TEXTS.map(Json::from).into(),
        _ => vec![json!("sample"), json!(3), json!(true), json!(false)],
    }
}

fn nested(keys: &[String], value: Json) -> Json {
    keys.iter().rev().fold(value, |inner, key| json!({key: inner}))
}

fn is_unknown(value: &Json) -> bool {
    value.get("fn::unknown").is_some()
}

/// An unknown entry may turn out to be absent.
fn agrees(shown: &Json, real: &Json) -> bool {
    match (shown, real) {
        _ if is_unknown(shown) => true,
        (Json::Object(ours), Json::Object(theirs)) => {
            ours.keys().chain(theirs.keys()).all(|key| agrees(&shown[key], &real[key]))
        }
        (Json::Array(ours), Json::Array(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(one, other)| agrees(one, other))
        }
        _ => shown == real,
    }
}

fn known_leaves(value: &Json) -> usize {
    match value {
        _ if is_unknown(value) => 0,
        Json::Object(entries) => entries.values().map(known_leaves).sum(),
        Json::Array(items) => items.iter().map(known_leaves).sum(),
        _ => 1,
    }
}
