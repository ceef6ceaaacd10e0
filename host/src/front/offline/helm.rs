//! Rendering a Chart with the `helm` on PATH.

use std::path::PathBuf;
use std::process::Command;

use crate::base::diagnostic::Diagnostic;
use crate::kubernetes::chart::{SecretTexts, chart_values};
use crate::kubernetes::{filter, objects_in};
use crate::model::Resource;
use crate::model::value::{Secrets, Value};
use crate::yaml;

/// How Helm is run for one program.
pub(super) struct Helm {
    /// The program's folder.
    pub folder: PathBuf,
    pub kube_version: Option<String>,
}

impl Helm {
    pub(super) fn command() -> Result<Command, Diagnostic> {
        which::which("helm").map(Command::new).map_err(|_| {
            Diagnostic::new("`helm` is not on PATH").hint("inlay needs Helm 3 or 4 to show a chart's children offline")
        })
    }

    /// The chart's objects, without its hooks.
    pub(super) fn template(&self, chart: &Resource, namespace: &str) -> Result<Vec<Resource>, Diagnostic> {
        let props = &chart.props;
        let text = |keys: &[&str]| props.under(keys)?.as_text();
        let is_on = |key| props.get(key).is_some_and(Value::is_true);
        // Values go through a pipe, so that no secret reaches a file or the list of processes.
        let mut command = Self::command()?;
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
        let values = chart_values(props, &self.folder)?.to_json(Secrets::Expose).to_string();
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

    /// Runs `command` in the program's folder, and returns what it prints for `input`.
    pub(super) fn pipe(
        &self,
        name: &str,
        mut command: Command,
        input: &str,
        secrets: &SecretTexts,
    ) -> Result<String, Diagnostic> {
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
pub(super) fn without_progress(output: &str) -> &str {
    let lines = output.split_inclusive('\n').take_while(|line| line.trim_end() != "---");
    let (before, manifests) = output.split_at(lines.map(str::len).sum());
    // What may be an object is never dropped.
    if before.contains("apiVersion") { output } else { manifests }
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
