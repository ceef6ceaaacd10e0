//! Rendering a Chart with the `helm` on PATH.

use std::path::PathBuf;
use std::process::Command;

use super::files::read_asset;
use crate::base::diagnostic::Diagnostic;
use crate::kubernetes::chart::SecretTexts;
use crate::kubernetes::{filter, objects_in};
use crate::model::Resource;
use crate::model::value::{Data, Map, Secrets, Value};
use crate::yaml::{self, Dialect, Document};

/// How Helm is run for one program.
pub(super) struct Helm {
    /// The program's folder.
    pub folder: PathBuf,
    pub kube_version: Option<String>,
}

impl Helm {
    /// The chart's objects, without its hooks.
    pub(super) fn template(&self, chart: &Resource, namespace: &str) -> Result<Vec<Resource>, Diagnostic> {
        let props = &chart.props;
        let text = |keys: &[&str]| props.under(keys)?.as_text();
        let is_on = |key| props.get(key).is_some_and(Value::is_true);
        let helm = which::which("helm").map_err(|_| {
            Diagnostic::new("`helm` is not on PATH").hint("inlay needs Helm 3 or 4 to show a chart's children offline")
        })?;
        // Values go through a pipe, so that no secret reaches a file or the list of processes.
        let mut command = Command::new(helm);
        command.args(["template", "--no-hooks", "--values=-"]).arg(format!("--namespace={namespace}"));
        command.args((!is_on("skipCrds")).then_some("--include-crds"));
        let switches =
            [("devel", "--devel"), ("dependencyUpdate", "--dependency-update"), ("plainHttp", "--plain-http")];
        command.args(switches.iter().filter(|(key, _)| is_on(key)).map(|(_, switch)| switch));
        let settings = [
            ("version", text(&["version"])),
            ("repo", text(&["repositoryOpts", "repo"])),
            ("kube-version", self.kube_version.as_deref()),
        ];
        command.args(settings.iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", (*value)?))));
        let location = text(&["chart"]).ok_or_else(|| Diagnostic::new("a Chart needs the property `chart`"))?;
        command.args(["--", text(&["name"]).filter(|name| !name.is_empty()).unwrap_or(&chart.name), location]);

        let secrets = SecretTexts::of(props);
        let values = self.values(props)?.to_json(Secrets::Expose).to_string();
        let mut rendered = without_progress(&self.pipe("helm", command, &values, &secrets)?).to_owned();
        if let Some(program) = text(&["postRenderer", "command"]) {
            let mut command = Command::new(if program.contains('/') { self.absolute(program) } else { program.into() });
            let arguments = props.get("postRenderer").and_then(|renderer| renderer.get("args"));
            command.args(arguments.into_iter().flat_map(Value::members).filter_map(Value::as_text));
            rendered = self.pipe("the post-renderer", command, &rendered, &secrets)?;
        }
        objects_in(&format!("the output of chart `{}`", chart.name), &rendered)
    }

    fn absolute(&self, file: &str) -> PathBuf {
        std::path::absolute(self.folder.join(file)).unwrap_or_default()
    }

    /// `valueYamlFiles` in order, and then `values`, in which an asset stands for its text.
    fn values(&self, props: &Value) -> Result<Value, Diagnostic> {
        let mut merged = Value::from(Map::new());
        for asset in props.get("valueYamlFiles").into_iter().flat_map(Value::members) {
            merged = merge(
                &merged,
                Document::parse("`valueYamlFiles`", read_asset(&self.folder, asset)?, Dialect::Kubernetes)?.value(),
            );
        }
        props.get("values").map_or(Ok(merged.clone()), |values| Ok(merge(&merged, &self.without_assets(values)?)))
    }

    fn without_assets(&self, value: &Value) -> Result<Value, Diagnostic> {
        Ok(match value.data() {
            Data::Opaque(_) => read_asset(&self.folder, value)?.into(),
            Data::List(items) => {
                items.iter().map(|item| self.without_assets(item)).collect::<Result<Vec<_>, _>>()?.into()
            }
            Data::Map(entries) => {
                let entries = entries.iter().map(|(key, entry)| Ok((key.clone(), self.without_assets(entry)?)));
                entries.collect::<Result<Map, Diagnostic>>()?.into()
            }
            _ => value.clone(),
        })
    }

    /// Runs `command` in the program's folder, and returns what it prints for `input`.
    fn pipe(&self, name: &str, mut command: Command, input: &str, secrets: &SecretTexts) -> Result<String, Diagnostic> {
        command.current_dir(self.folder.join("."));
        let output = filter::run(command, input, secrets).map_err(|cause| {
            let text = format!("{name} failed: {cause}");
            let failed = Diagnostic::new(&text);
            if text.contains("kubeVersion") { failed.hint("pass `--kube-version`") } else { failed }
        })?;
        yaml::decode(name, output.as_slice())
    }
}

/// Helm starts each manifest with `---`. Before the first it may tell of pulling the chart or its dependencies.
fn without_progress(output: &str) -> &str {
    let lines = output.split_inclusive('\n').take_while(|line| line.trim_end() != "---");
    let (before, manifests) = output.split_at(lines.map(str::len).sum());
    // What may be an object is never dropped.
    if before.contains("apiVersion") { output } else { manifests }
}

/// Helm's merge: maps combine key by key, and anything else replaces what was there.
fn merge(base: &Value, over: &Value) -> Value {
    match (base.as_map(), over.as_map()) {
        (Some(bases), Some(overs)) => {
            let mut merged = bases.clone();
            for (key, over) in overs {
                let both = bases.get(key).filter(|base| base.as_map().is_some() && over.as_map().is_some());
                merged.insert(key.clone(), both.map_or_else(|| over.clone(), |base| merge(base, over)));
            }
            merged.into()
        }
        _ => base.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_progress_is_dropped() {
        let manifests = "---\n# Source: a\napiVersion: v1\n---\nPulled: x\n";
        for progress in ["", "Pulled: a.test/b:1\nDigest: sha256:0\n", "Saving 1 charts\nDeleting outdated charts\n"] {
            assert_eq!(without_progress(&format!("{progress}{manifests}")), manifests);
            assert_eq!(without_progress(progress), "");
        }
        assert_eq!(without_progress("apiVersion: v1\n---\n"), "apiVersion: v1\n---\n");
    }
}
