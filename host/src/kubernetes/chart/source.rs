//! Where the chart of a Chart or a Release comes from.

use std::path::{Path, PathBuf};

use super::RELEASE;
use crate::model::value::{Data, Map, Opaque, Value};
use crate::model::{Resource, SIGNATURE_KEY};

/// The inputs that say which chart to get, and how.
pub(super) const SOURCE_INPUTS: [&str; 7] =
    ["chart", "version", "devel", "repositoryOpts", "plainHttp", "verify", "keyring"];

/// How Pulumi knows an asset.
const ASSET_SIGNATURE: &str = "c44067f5952c0a294b673a41bacd8c17";

/// Where a chart is.
pub(super) enum Source {
    /// In this folder or archive.
    Local(PathBuf),
    /// Where a Chart with these inputs would download it from.
    Remote(Value),
}

impl Source {
    /// For a Chart or a Release whose paths are relative to `folder`.
    pub(super) fn of(chart: &Resource, folder: &Path) -> Result<Self, String> {
        let mut inputs = Map::new();
        for key in SOURCE_INPUTS {
            match chart.props.get(key) {
                Some(value) if value.contains(&Value::is_unknown) => {
                    return Err(format!("its input `{key}` is unknown"));
                }
                Some(value) if is_stated(value) => _ = inputs.insert(key.to_owned(), value.clone()),
                _ => {}
            }
        }
        if chart.props.is_unknown() {
            return Err("its inputs are unknown".to_owned());
        }
        let is_release = chart.type_token == RELEASE;
        if is_release {
            respell_for_chart(&mut inputs);
        }
        let inputs = Value::from(inputs);
        let name = inputs.get("chart").and_then(Value::as_text).ok_or("it needs the property `chart`")?.trim();
        let path = folder.join(name);
        // For a Chart, whatever is on disk wins. For a Release, a repository does, and a folder must hold a chart.
        let is_on_disk = if is_release {
            inputs.under(&["repositoryOpts", "repo"]).is_none() && (path.is_file() || path.join("Chart.yaml").exists())
        } else {
            path.exists()
        };
        if is_on_disk || name.starts_with('.') || Path::new(name).is_absolute() {
            return Ok(Self::Local(std::path::absolute(&path).unwrap_or(path)));
        }
        Ok(Self::Remote(inputs))
    }
}

/// The provider fills a Release's other inputs with empty text.
fn is_stated(value: &Value) -> bool {
    !value.is_null() && value.as_text() != Some("")
}

/// A Release takes paths where a Chart takes assets, and its `repo` may be the name of one that Helm knows.
fn respell_for_chart(inputs: &mut Map) {
    let mut options = inputs.shift_remove("repositoryOpts").and_then(|it| it.as_map().cloned()).unwrap_or_default();
    options.retain(|_, value| is_stated(value));
    let chart = inputs.get("chart").and_then(Value::as_text).unwrap_or_default().trim().to_owned();
    let repo = options.get("repo").and_then(Value::as_text).unwrap_or_default().to_owned();
    if chart.starts_with("oci://") || !repo.contains("://") {
        options.shift_remove("repo");
        if !repo.is_empty() && !chart.is_empty() && !chart.contains('/') {
            inputs.insert("chart".to_owned(), format!("{repo}/{chart}").into());
        }
    }
    for (key, value) in options.iter_mut().chain(inputs.iter_mut()) {
        if ["caFile", "certFile", "keyFile", "keyring"].contains(&key.as_str()) {
            let content = [(SIGNATURE_KEY.to_owned(), ASSET_SIGNATURE.into()), ("path".to_owned(), value.clone())];
            *value = Data::Opaque(Opaque { kind: "asset", content: Map::from_iter(content).into() }).into();
        }
    }
    if !options.is_empty() {
        inputs.insert("repositoryOpts".to_owned(), options.into());
    }
}
