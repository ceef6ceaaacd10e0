//! Rendering a Release with the `helm` on PATH.

use super::helm::{Helm, without_progress};
use crate::base::diagnostic::Diagnostic;
use crate::kubernetes::chart::{SecretTexts, Template};
use crate::model::value::{Secrets, Value};
use crate::yaml::stream;

/// The documents that Helm renders for `template`, with its hooks.
pub(super) fn render(helm: &Helm, template: &Template<'_>, secrets: &SecretTexts) -> Result<Vec<Value>, Diagnostic> {
    let mut command = Helm::command()?;
    // Values go through a pipe, so that no secret reaches a file or the list of processes.
    command.args(["template", "--values=-"]).arg(format!("--namespace={}", template.namespace));
    command.args(template.with_crds.then_some("--include-crds"));
    command.args(helm.kube_version.as_ref().map(|version| format!("--kube-version={version}")));
    command.args(["--", template.name]).arg(template.chart);
    let output = helm.pipe("helm", command, &template.values.to_json(Secrets::Expose).to_string(), secrets)?;
    let mut documents = Vec::new();
    for chunk in stream::split("Helm's output", without_progress(&output)) {
        documents.extend(chunk.parse()?.value().cloned());
    }
    Ok(documents)
}
