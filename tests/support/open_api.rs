//! The tables of merge keys and of shapes, as a cluster's OpenAPI gives them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use serde_json::{Value as Json, json};

use super::cluster::Cluster;

const HEADING: &str = "# Written by `cargo xtask kubernetes-tables`. The file of the same name in Rust explains it.\n";
const NOTHING: &str = "-";

/// By the type that has a field and the field's name: the type of its value or items, and its merge key.
type Fields = BTreeMap<(String, String), (String, String)>;

/// Each table's path from the root of the repository, and its text. The cluster must have no custom resources.
pub fn tables(cluster: &Cluster) -> Result<[(&'static str, String); 2]> {
    let schemas = schemas(cluster)?;
    Ok([
        ("host/src/kubernetes/merge_keys.txt", merge_keys(&schemas)?),
        ("host/src/kubernetes/shapes.txt", shapes(&schemas)),
    ])
}

fn shapes(schemas: &BTreeMap<String, Json>) -> String {
    let mut types = BTreeMap::<String, BTreeMap<&str, String>>::new();
    for (name, schema) in schemas {
        for (field, property) in entries(&schema["properties"]) {
            // Go's zero values are given as defaults. Those of an embedded reference's name are not written.
            let is_zero = [json!({}), json!(""), json!(0), json!(false)].contains(&property["default"]);
            let is_required = schema["required"].as_array().is_some_and(|required| required.contains(&json!(field)));
            let mark = if is_zero && (is_required || field != "name") { "+" } else { "" };
            let shape = format!("{mark}{}", shape(property, schemas));
            let known = types.entry(short_name(name, schema)).or_default().entry(field).or_insert(shape.clone());
            if known.trim_start_matches(['+', '!']) != shape.trim_start_matches(['+', '!']) {
                "any".clone_into(known);
            }
        }
    }
    let mut table = HEADING.to_owned();
    for (name, fields) in types {
        let fields: Vec<_> = fields.iter().map(|(field, shape)| format!("{field}={shape}")).collect();
        table.push_str(&format!("{name} {}\n", fields.join(" ")));
    }
    table
}

fn shape(property: &Json, schemas: &BTreeMap<String, Json>) -> String {
    let target = reference(property).and_then(|name| schemas.get_key_value(name));
    let map_type = property.get("x-kubernetes-map-type").or(target.and_then(|(_, it)| it.get("x-kubernetes-map-type")));
    let mark = if map_type.is_some_and(|map_type| map_type == "atomic") { "!" } else { "" };
    match (target, property["type"].as_str()) {
        (Some((name, _)), _) if name.ends_with(".Quantity") => "quantity".to_owned(),
        (Some((name, schema)), _) if schema.get("properties").is_some() => {
            format!("{mark}{}", short_name(name, schema))
        }
        (_, Some("array")) => {
            let is_merged =
                property["x-kubernetes-list-type"] != "atomic" && merge_key(property, &Json::Null) != NOTHING;
            format!("{}[]{}", if is_merged { "" } else { "!" }, shape(&property["items"], schemas))
        }
        (_, Some("object")) => format!("{mark}{{}}{}", shape(&property["additionalProperties"], schemas)),
        (_, Some("string")) => "text".to_owned(),
        (_, Some("integer")) => "int".to_owned(),
        (_, Some("number")) => "number".to_owned(),
        (_, Some("boolean")) => "bool".to_owned(),
        _ => "any".to_owned(),
    }
}

fn merge_keys(schemas: &BTreeMap<String, Json>) -> Result<String> {
    let fields = fields(schemas)?;
    let types = types_that_lead_to_a_key(&fields);
    let mut table = HEADING.to_owned();
    for ((holder, field), (inner, key)) in &fields {
        let inner = if types.contains(inner.as_str()) { inner } else { NOTHING };
        if inner != NOTHING || key != NOTHING {
            table.push_str(&format!("{holder} {field} {inner} {key}\n"));
        }
    }
    Ok(table)
}

fn get(cluster: &Cluster, path: &str) -> Result<Json> {
    let output = cluster.kubectl(&["get", "--raw", path], "")?;
    ensure!(output.status.success(), "cannot get {path}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn entries(map: &Json) -> impl Iterator<Item = (&String, &Json)> {
    map.as_object().into_iter().flatten()
}

/// The schemas of every version of every group, by name.
fn schemas(cluster: &Cluster) -> Result<BTreeMap<String, Json>> {
    let mut schemas = BTreeMap::new();
    for (path, _) in entries(&get(cluster, "/openapi/v3")?["paths"]) {
        if path == "api/v1" || path.starts_with("apis/") && path.matches('/').count() == 2 {
            let document = get(cluster, &format!("/openapi/v3/{path}"))?;
            for (name, schema) in entries(&document["components"]["schemas"]) {
                schemas.insert(name.clone(), schema.clone());
            }
        }
    }
    Ok(schemas)
}

fn fields(schemas: &BTreeMap<String, Json>) -> Result<Fields> {
    let mut fields = Fields::new();
    for (name, schema) in schemas {
        let holder = short_name(name, schema);
        for (field, property) in entries(&schema["properties"]) {
            let (mut inner, mut key) = (NOTHING.to_owned(), merge_key(property, &Json::Null));
            let member = property.get("items").or(property.get("additionalProperties")).unwrap_or(property);
            if let Some(name) = reference(member) {
                let schema = schemas.get(name).with_context(|| format!("there is no schema {name}"))?;
                (inner, key) = (short_name(name, schema), merge_key(property, schema));
                if property.get("additionalProperties").is_some() {
                    let map = format!("{inner}{{}}");
                    fields.insert((map.clone(), "*".to_owned()), (inner, NOTHING.to_owned()));
                    inner = map;
                }
            }
            let row = (inner, key);
            let earlier = fields.insert((holder.clone(), field.clone()), row.clone());
            ensure!(earlier.is_none_or(|earlier| earlier == row), "the versions of {holder} differ in `{field}`");
        }
    }
    Ok(fields)
}

/// The name of the schema that `schema` stands for.
fn reference(schema: &Json) -> Option<&str> {
    schema["$ref"].as_str().or(schema["allOf"][0]["$ref"].as_str())?.rsplit('/').next()
}

/// `GROUP/KIND` for a kind, and else `PACKAGE.TYPE`. Neither has the version.
fn short_name(name: &str, schema: &Json) -> String {
    if let Some([kind]) = schema["x-kubernetes-group-version-kind"].as_array().map(Vec::as_slice) {
        let group = kind["group"].as_str().filter(|group| !group.is_empty()).unwrap_or("core");
        return format!("{group}/{}", kind["kind"].as_str().unwrap_or_default());
    }
    match name.rsplit('.').collect::<Vec<_>>()[..] {
        [own, _version, package, ..] => format!("{package}.{own}"),
        _ => name.to_owned(),
    }
}

/// The keys of server-side apply come first: a patch's single key takes port 53 over TCP and over UDP for one.
fn merge_key(list: &Json, item: &Json) -> String {
    let fields: Vec<_> = match list["x-kubernetes-list-map-keys"].as_array() {
        Some(fields) => fields.iter().filter_map(Json::as_str).collect(),
        None => list["x-kubernetes-patch-merge-key"].as_str().into_iter().collect(),
    };
    if list["type"] != "array" || fields.is_empty() {
        return if list["x-kubernetes-list-type"] == "set" { "=" } else { NOTHING }.to_owned();
    }
    let mut columns = Vec::new();
    for field in fields {
        let is_required = item["required"].as_array().is_some_and(|required| required.contains(&field.into()));
        // Go's zero values are given as defaults too.
        columns.push(match item["properties"][field]["default"].as_str() {
            Some(default) if !default.is_empty() => format!("{field}={default}"),
            None if !is_required && !columns.is_empty() => format!("{field}="),
            _ => field.to_owned(),
        });
    }
    columns.join(",")
}

fn types_that_lead_to_a_key(fields: &Fields) -> BTreeSet<&str> {
    let mut types = BTreeSet::new();
    loop {
        let known = types.len();
        for ((holder, _), (inner, key)) in fields {
            if key != NOTHING || types.contains(inner.as_str()) {
                types.insert(holder.as_str());
            }
        }
        if types.len() == known {
            return types;
        }
    }
}
