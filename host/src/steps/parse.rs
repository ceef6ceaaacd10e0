//! Reading one step's keys, any of which may be an output.

use super::matcher::UNKNOWN_GLOB;
use super::origin::Origin;
use super::places::Each;
use super::recognise::{CEL_KEY, is_expression, paths_where};
use super::schema;
use super::spec::{LimitsSpec, Paths, StepSpec};
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Anchor, Data, Map, Pattern, Secrets, Value};
use crate::pack::Limits;

/// The step that `written` describes, or nothing if an unknown hides what it is.
pub(super) fn step(written: &Value, origin: &Origin) -> Result<Option<StepSpec>, Diagnostic> {
    let refuse_secret = |what: &str, origin: &Origin| {
        let hint = "it shows in messages; put the secret itself in `with`";
        Err(origin.blame(Diagnostic::new(format!("{what} cannot be secret")).hint(hint)))
    };
    let entries = match written.data() {
        Data::Unknown => return Ok(None),
        _ if written.is_secret() => return refuse_secret("a whole step", origin),
        Data::Map(entries) => entries,
        _ => {
            let cause = format!("a step is a map, not {}", written.describe());
            return Err(origin.blame(Diagnostic::new(cause).hint("write `- uses: PACK`")));
        }
    };
    let mut outline = Map::new();
    for (key, value) in entries {
        let plain = match key.as_str() {
            // Settings are checked against the pack's own schema, which knows how to keep their secrets.
            "with" if value.is_secret() || is_expression(value) => Map::new().into(),
            "with" | "vars" if value.is_unknown() || value.as_map().is_some() => Map::new().into(),
            "when" if is_expression(value) => "".into(),
            "when" => {
                let hint = "write it in the step itself, and pass values to it with `vars`";
                let data = Diagnostic::new("`when` cannot come from config or an output").hint(hint);
                return Err(origin.join("when").blame(data));
            }
            _ if value.contains(&Value::is_secret) => {
                return refuse_secret(&format!("a step's `{key}`"), &origin.join(key.as_str()));
            }
            "match" | "except" => with_stand_ins(key, value),
            "related" if value.as_map().is_some() => {
                let matches = value.as_map().into_iter().flatten();
                matches.map(|(name, spec)| (name.clone(), with_stand_ins("match", spec))).collect::<Map>().into()
            }
            _ => value.clone(),
        };
        outline.insert(key.clone(), plain);
    }
    let outline = Value::from(outline);
    if outline.contains(&Value::is_unknown) {
        return Ok(None);
    }
    serde_json::from_value(outline.to_json(Secrets::Redact)).map(Some).map_err(|error| {
        // Serde knows that something is wrong; the schema knows where.
        let located = schema::check(&super::step_schema(), &outline, "the step", origin).err();
        located.unwrap_or_else(|| origin.blame(Diagnostic::new(format!("the step is not valid: {error}"))))
    })
}

/// `value`, which lies at `key` in a match or an exception, with each unknown as a glob that decides nothing,
/// and each number and boolean as its text.
fn with_stand_ins(key: &str, value: &Value) -> Value {
    let stand_in = |json| Value::from_marked_json(&json);
    match (value.data(), key) {
        (Data::Unknown, "match" | "labels" | "annotations") => stand_in(serde_json::json!({"name": UNKNOWN_GLOB})),
        (Data::Unknown, "reason") => "[unknown]".into(),
        (_, "rules" | "until") | (Data::Unknown, "except") => value.clone(),
        (Data::Unknown, _) => UNKNOWN_GLOB.into(),
        (
            Data::Number(_) | Data::Boolean(_),
            "type" | "kind" | "name" | "namespace" | "under" | "stack" | "project" | "",
        ) => value.spelling().unwrap_or_default().into_owned().into(),
        (Data::List(items), _) => items.iter().map(|item| with_stand_ins(key, item)).collect::<Vec<_>>().into(),
        (Data::Map(entries), _) => {
            let role =
                |inner: &'_ str| if matches!(key, "match" | "except") { inner.to_owned() } else { String::new() };
            entries
                .iter()
                .map(|(inner, entry)| (inner.clone(), with_stand_ins(&role(inner), entry)))
                .collect::<Map>()
                .into()
        }
        _ => value.clone(),
    }
}

/// The paths of a step's `each`, which is written at `origin`.
pub(super) fn each(paths: Option<&Paths>, origin: &Origin) -> Result<Vec<Each>, Diagnostic> {
    match paths {
        None => Ok(Vec::new()),
        Some(Paths::One(path)) => Ok(vec![Each::parse(path, origin)?]),
        Some(Paths::Several(paths)) if paths.is_empty() => Err(origin.blame(Diagnostic::new("`each` cannot be empty"))),
        Some(Paths::Several(paths)) => {
            paths.iter().enumerate().map(|(index, path)| Each::parse(path, &origin.join(index))).collect()
        }
    }
}

/// Refuses a path that starts at `$self` in the `settings` at `origin`, whose step has no `each`.
pub(super) fn check_no_self(settings: &Value, origin: &Origin) -> Result<(), Diagnostic> {
    let names_self = |text: &&String| text.parse::<Pattern>().is_ok_and(|path| path.anchor == Some(Anchor::Place));
    let key_in = |value: &Value| value.as_map()?.keys().find(names_self).cloned();
    let is_path = |value: &Value| matches!(value.data(), Data::Text(text) if names_self(&text));
    for path in paths_where(settings, &|value| value.is_secret() || is_path(value) || key_in(value).is_some()) {
        let Some(found) = settings.at(&path).filter(|found| !found.is_secret()) else { continue };
        let hint = "add `each` with the places that it stands for, such as `each: $containers`";
        let alone = Diagnostic::new("`$self` names nothing, since this step has no `each`").hint(hint);
        return Err(match key_in(found) {
            Some(key) => origin.below(&path).join(key.as_str()).blame_key(alone),
            None => origin.below(&path).blame(alone),
        });
    }
    Ok(())
}

/// Refuses a key in the `settings` at `origin` that is a slip for `$self` or `$cel`. It would be written as it stands.
pub(super) fn check_no_slip(settings: &Value, has_each: bool, origin: &Origin) -> Result<(), Diagnostic> {
    let hint_for = |key: &str| {
        if has_each && key.starts_with("self.") {
            Some("a path starts at the place with `$self`. For a property of that name, write `[\"self\"]`")
        } else if key.starts_with('$') && key != CEL_KEY && key.to_lowercase().trim_end_matches('l') == "$ce" {
            Some("did you mean `$cel`?")
        } else {
            None
        }
    };
    let slip_in = |value: &Value| value.as_map()?.keys().find_map(|key| Some((key.clone(), hint_for(key)?)));
    for path in paths_where(settings, &|value| value.is_secret() || slip_in(value).is_some()) {
        let Some((key, hint)) = settings.at(&path).filter(|found| !found.is_secret()).and_then(slip_in) else {
            continue;
        };
        let slip = Diagnostic::new(format!("`{key}` would be taken as it is written")).hint(hint);
        return Err(origin.below(&path).join(key.as_str()).blame_key(slip));
    }
    Ok(())
}

/// `inherited`, with the limits that the step sets.
pub(super) fn limits(spec: &LimitsSpec, inherited: Limits, origin: &Origin) -> Result<Limits, Diagnostic> {
    let refuse = |key: &str, text: &str, example: &str| {
        let diagnostic = Diagnostic::new(format!("`{text}` is not a limit on {key}"));
        origin
            .join(key)
            .blame(diagnostic.hint(format!("write an amount above zero with its unit, such as `{example}`")))
    };
    let mut limits = inherited;
    if let Some(text) = &spec.time {
        let time = humantime::parse_duration(text).ok().filter(|time| !time.is_zero());
        limits.time = time.ok_or_else(|| refuse("time", text, "10s"))?;
    }
    if let Some(text) = &spec.memory {
        let bytes = text.parse::<bytesize::ByteSize>().ok().and_then(|size| usize::try_from(size.0).ok());
        limits.memory = bytes.filter(|bytes| *bytes > 0).ok_or_else(|| refuse("memory", text, "64MiB"))?;
    }
    Ok(limits)
}
