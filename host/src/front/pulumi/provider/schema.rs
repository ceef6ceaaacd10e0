//! The Pulumi package schema, from which `pulumi package gen-sdk` makes SDKs. It follows a step's JSON Schema.

use serde_json::{Value as Json, json};

use crate::steps::{TRANSFORMS_TYPE, step_schema};

const COMPONENT: &str = "Steps that patch and check other resources with WebAssembly packs.\n\n\
    They apply to each resource that has the same parent as this one and names it in `dependsOn`, and to that \
    resource's descendants, such as a chart's children. Any input may be an output.";

pub(super) fn package() -> Json {
    let step = step_schema();
    let definitions = step["$defs"].as_object().into_iter().flatten().filter(|(_, schema)| is_record(schema));
    let records = definitions.map(|(name, schema)| (name.as_str(), schema)).chain([("Step", &step)]);
    let types: Json = records.map(|(name, schema)| (format!("inlay:index:{name}"), record(schema, &step))).collect();
    json!({
        "name": "inlay",
        "displayName": "inlay",
        "version": env!("CARGO_PKG_VERSION"),
        "description": env!("CARGO_PKG_DESCRIPTION"),
        "license": env!("CARGO_PKG_LICENSE"),
        "types": types,
        "resources": {TRANSFORMS_TYPE: {
            "isComponent": true,
            "description": COMPONENT,
            "inputProperties": {"transforms": {
                "type": "array",
                "items": {"$ref": "#/types/inlay:index:Step"},
                "description": "The steps, in order. Paths are relative to the program's folder.",
            }},
            "requiredInputs": ["transforms"],
        }},
        "language": {"go": {"importBasePath": "inlay/inlay"}, "python": {"inputTypes": "classes-and-dicts"}},
    })
}

fn is_record(schema: &Json) -> bool {
    schema.get("properties").is_some()
}

fn record(schema: &Json, root: &Json) -> Json {
    let properties = schema["properties"].as_object().into_iter().flatten().map(|(name, property)| {
        let mut converted = type_of(property, root);
        converted["description"] = property["description"].clone();
        (name.clone(), converted)
    });
    let required = schema.get("required").cloned().unwrap_or(json!([]));
    json!({"type": "object", "description": schema["description"], "properties": properties.collect::<Json>(), "required": required})
}

fn type_of(schema: &Json, root: &Json) -> Json {
    let any = json!({"$ref": "pulumi.json#/Any"});
    if let Some(name) = schema["$ref"].as_str().and_then(|reference| reference.strip_prefix("#/$defs/")) {
        return match &root["$defs"][name] {
            defined if is_record(defined) => json!({"$ref": format!("#/types/inlay:index:{name}")}),
            defined if defined.get("enum").is_some() => json!({"type": "string"}),
            _ => any,
        };
    }
    // An optional value is "this or null".
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        Some("array") => json!({"type": "array", "items": type_of(&schema["items"], root)}),
        Some("object") => json!({"type": "object", "additionalProperties": any}),
        Some(scalar) => json!({"type": scalar}),
        None if schema["anyOf"].is_array() => type_of(&schema["anyOf"][0], root),
        None => any,
    }
}
