//! The provider's function `helm:template`, which gives a chart's manifest, hooks and `crds/` as objects.

use serde_json::json;

use super::renderer::Renderer;
use crate::kubernetes::Scopes;
use crate::kubernetes::chart::Template;
use crate::kubernetes::objects_of;
use crate::model::value::{Data, Map, Secrets, Value};

/// What a chart is told where there is no cluster to ask. The provider's own default is one that many charts refuse.
const ASSUMED_KUBE_VERSION: &str = "1.34.0";

/// The documents that `provider` renders for `template`. The error may hold a secret.
pub(super) async fn render(
    provider: &Renderer,
    template: &Template<'_>,
    has_cluster: bool,
) -> Result<Vec<Value>, String> {
    let options = json!({
        "path": template.chart.to_string_lossy(),
        "release_name": template.name,
        "namespace": template.namespace,
        "values": template.values.to_json(Secrets::Expose),
        "skip_crd_rendering": !template.with_crds,
        // Otherwise it drops each hook that has `test` anywhere on the annotation's line, whatever its other events.
        "include_test_hook_resources": true,
        "kube_version": if has_cluster { "" } else { ASSUMED_KUBE_VERSION },
    });
    let arguments = Map::from_iter([("jsonOpts".to_owned(), options.to_string().into())]).into();
    let answer = provider.invoke("kubernetes:helm:template", &arguments).await?;
    let mut documents: Vec<_> = answer.get("result").into_iter().flat_map(Value::members).cloned().collect();
    remove_guessed_namespaces(&mut documents, template.namespace);
    Ok(documents)
}

/// The provider gives `namespace` to each object of a kind that the cluster does not know yet, which Helm does not.
/// Those that do lie in one get it back when they are named.
fn remove_guessed_namespaces(documents: &mut [Value], namespace: &str) {
    let mut scopes = Scopes::default();
    for document in documents.iter() {
        scopes.learn(&objects_of(document).unwrap_or_default());
    }
    for document in documents {
        let objects = objects_of(document).unwrap_or_default();
        if let [object] = &objects[..]
            && scopes.is_custom_and_cluster_wide(object)
            && let Some(Data::Map(metadata)) = document.at_mut(&["metadata".into()]).map(Value::data_mut)
            && metadata.get("namespace").and_then(Value::as_text) == Some(namespace)
        {
            metadata.shift_remove("namespace");
        }
    }
}
