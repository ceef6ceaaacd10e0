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
    for inputs in [&mut resource.props].into_iter().chain(&mut resource.provider).filter(|_| is_stored) {
        inputs.change_where(&is_redacted, &mut |redacted| *redacted = Value::unknown().into_secret());
    }
    if provider.is_some() {
        resource = resource.typed_as_created().map_err(anyhow::Error::msg)?;
    } else if resource.class == Class::Custom {
        resource.class = Class::Component;
    }
    let options = options.unwrap_or_default();
    Ok(Resource { urn, options: options::of_policy(&options), parent: Some(options.parent), ..resource })
}

fn is_redacted(value: &Value) -> bool {
    value.is_secret() && value.as_text() == Some(REDACTED)
}

/// A resource of the whole stack, with its outputs as its properties.
pub(super) fn deployed(resource: AnalyzerResource) -> anyhow::Result<Resource> {
    let outputs = properties::decode(&resource.properties)?;
    Ok(Resource { urn: resource.urn, ..Resource::new(resource.r#type, resource.name, outputs) })
}
