//! Downloading a chart with the `helm` on PATH.

use std::path::Path;
use std::process::Command;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use super::helm::Helm;
use crate::base::diagnostic::Diagnostic;
use crate::kubernetes::chart::SecretTexts;
use crate::model::value::{Data, Opaque, Value};
use crate::sys::memory_file::MemoryFile;

/// What Helm is told to call a repository that takes a password.
const REPOSITORY: &str = "inlay";

/// Leaves the archive of the chart that the inputs `source` name in the folder `target`.
pub(super) fn pull(helm: &Helm, source: &Value, target: &Path) -> Result<(), Diagnostic> {
    let text = |keys: &[&str]| source.under(keys).and_then(Value::as_text).filter(|text| !text.is_empty());
    let secrets = SecretTexts::of(source);
    let mut name = text(&["chart"]).unwrap_or_default().trim().to_owned();
    let repo = text(&["repositoryOpts", "repo"]);
    let (ca, cert, key) = (file(source, "caFile")?, file(source, "certFile")?, file(source, "keyFile")?);

    let mut command = Helm::command()?;
    command.args(["pull", "--destination"]).arg(target);
    for (input, switch) in [("devel", "--devel"), ("plainHttp", "--plain-http")] {
        command.args(source.get(input).is_some_and(Value::is_true).then_some(switch));
    }
    for (flag, value) in [("version", text(&["version"])), ("ca-file", ca), ("cert-file", cert), ("key-file", key)] {
        command.args(value.map(|value| format!("--{flag}={value}")));
    }

    let Some(password) = text(&["repositoryOpts", "password"]) else {
        command.args(repo.map(|repo| format!("--repo={repo}"))).args(["--", &name]);
        return helm.pipe("helm", command, "", &secrets).map(drop);
    };
    // Helm takes a password as an argument, which any user could list, or from its own files. So it gets one in memory.
    let username = text(&["repositoryOpts", "username"]).unwrap_or_default();
    let login;
    if let Some(reference) = name.strip_prefix("oci://") {
        let registry = reference.split('/').next().unwrap_or_default();
        login = in_memory(&json!({"auths": {registry: {"auth": STANDARD.encode(format!("{username}:{password}"))}}}))?;
        command.arg("--registry-config").arg(login.path());
    } else if let Some(url) = repo {
        let entry = json!({"name": REPOSITORY, "url": url, "username": username, "password": password,
            "caFile": ca, "certFile": cert, "keyFile": key});
        login = in_memory(&json!({"repositories": [entry]}))?;
        let use_login = |command: &mut Command| {
            command.arg("--repository-config").arg(login.path()).arg("--repository-cache").arg(target.join("index"));
        };
        let mut update = Helm::command()?;
        use_login(update.args(["repo", "update"]));
        // Helm 3 ends well all the same, and says why on its standard output.
        let said = helm.pipe("helm", update, "", &secrets)?;
        if !target.join(format!("index/{REPOSITORY}-index.yaml")).exists() {
            let why = said.lines().find(|line| line.starts_with('\t')).unwrap_or_default();
            return Err(Diagnostic::new(format!("helm failed: {}", why.trim())));
        }
        use_login(&mut command);
        name = format!("{REPOSITORY}/{name}");
    }
    command.args(["--", &name]);
    helm.pipe("helm", command, "", &secrets).map(drop)
}

fn in_memory(content: &serde_json::Value) -> Result<MemoryFile, Diagnostic> {
    MemoryFile::new(content.to_string().into_bytes())
        .map_err(|error| Diagnostic::new(format!("cannot pass a password to Helm: {error}")))
}

/// The path of the asset at `key` of the repository's options.
fn file<'a>(source: &'a Value, key: &str) -> Result<Option<&'a str>, Diagnostic> {
    let Some(Data::Opaque(Opaque { content, .. })) = source.under(&["repositoryOpts", key]).map(Value::data) else {
        return Ok(None);
    };
    let path = content.get("path").and_then(Value::as_text);
    path.map(Some).ok_or_else(|| Diagnostic::new(format!("offline, `{key}` must be a `fn::fileAsset`")))
}
