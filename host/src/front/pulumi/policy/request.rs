//! Resources as the engine shows them to a policy.

use crate::front::pulumi::wire::proto::{AnalyzeRequest, AnalyzerResource};
use crate::front::pulumi::wire::{options, properties};
use crate::model::value::Value;
use crate::model::{Class, Resource};

/// What `pulumi policy analyze` puts in place of a secret of any type that it cannot decrypt.
const REDACTED: &str = "[secret]";

/// The resource that `request` is about, with its inputs. They may come from state, if it `is_stored`.
pub(super) fn resource(request: AnalyzeRequest, is_stored: bool) -> anyhow::Result<Resource> {
    let AnalyzeRequest { r#type, properties, urn, name, options, provider } = request;
    let mut resource = Resource::new(r#type, name, properties::decode(&properties)?);
    resource.provider = provider.as_ref().map(|provider| properties::decode(&provider.properties)).transpose()?;
    if is_stored {
        [&mut resource.props].into_iter().chain(&mut resource.provider).for_each(hide_redacted);
    }
    if provider.is_some() {
        resource = resource.typed_as_created().map_err(anyhow::Error::msg)?;
    } else if resource.class == Class::Custom {
        resource.class = Class::Component;
    }
    let options = options.unwrap_or_default();
    Ok(Resource { urn, options: options::of_policy(&options), parent: Some(options.parent), ..resource })
}

fn hide_redacted(values: &mut Value) {
    let is_redacted = |value: &Value| value.is_secret() && value.as_text() == Some(REDACTED);
    values.change_where(&is_redacted, &mut |redacted| *redacted = Value::unknown().into_secret());
}

/// A resource of the whole stack, with its outputs as its properties, and all that it depends on.
pub(super) fn deployed(resource: AnalyzerResource, is_stored: bool) -> anyhow::Result<Resource> {
    let mut outputs = properties::decode(&resource.properties)?;
    if is_stored {
        hide_redacted(&mut outputs);
    }
    let options = Value::from_marked_json(&serde_json::json!({"dependsOn": resource.dependencies}));
    Ok(Resource { urn: resource.urn, options, ..Resource::new(resource.r#type, resource.name, outputs) })
}
