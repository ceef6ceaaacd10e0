//! Checking a value against a JSON Schema, with errors that point at the line.

use std::sync::{Arc, Once};

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value as Json;

use super::origin::Origin;
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Data, Path, Pattern, Secrets, Segment, Value};
use crate::yaml::Document;

/// The `format` of text that must be a path.
const PATH_FORMAT: &str = "property-path";
/// The most that one pattern may compile to, in bytes.
const MAX_PATTERN_BYTES: usize = 1 << 20;

/// Checks `value`, which is what `document` holds and which `what` names in messages.
pub fn check_document(schema: &Json, value: &Value, what: &str, document: &Arc<Document>) -> Result<(), Diagnostic> {
    check(schema, value, what, &Origin::top_of(document))
}

/// Checks `value`, which `what` names in messages. Unknowns pass, and no secret is shown.
pub(super) fn check(schema: &Json, value: &Value, what: &str, origin: &Origin) -> Result<(), Diagnostic> {
    Validator::new(schema, what, origin)?.check(value, what, origin)
}

/// Has another core compile the schema that all schemas are held to, while the caller loads its packs.
pub(super) fn prepare() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| rayon::spawn(|| _ = jsonschema::meta::validate(&Json::Object(serde_json::Map::new()))));
}

/// A schema that is ready to check many values.
pub(super) struct Validator {
    schema: Json,
    compiled: jsonschema::Validator,
}

impl Validator {
    pub(super) fn new(schema: &Json, what: &str, origin: &Origin) -> Result<Self, Diagnostic> {
        let compiled = jsonschema::options()
            .with_format(PATH_FORMAT, |text: &str| !text.is_empty() && text.parse::<Pattern>().is_ok())
            .should_validate_formats(true)
            // A pack's schema runs outside the sandbox, so its patterns must match in linear time.
            .with_pattern_options(jsonschema::PatternOptions::regex().size_limit(MAX_PATTERN_BYTES))
            .build(schema)
            .map_err(|error| origin.blame(Diagnostic::new(format!("the schema for {what} is not valid: {error}"))))?;
        Ok(Self { schema: schema.clone(), compiled })
    }

    /// As [`check`].
    pub(super) fn check(&self, value: &Value, what: &str, origin: &Origin) -> Result<(), Diagnostic> {
        let schema = &self.schema;
        let first_problem = |value: &Value| {
            let json = value.to_json(Secrets::Expose);
            let problems: Vec<_> = self.compiled.iter_errors(&json).collect();
            let checker = Checker { schema, value, what, origin, has_secret: value.contains(&Value::is_secret) };
            checker.explain_first(&problems)
        };
        // A schema can make its complaint hang on a secret, so details come only from a check that sees none.
        first_problem(value).map_or(Ok(()), |problem| Err(first_problem(&secrets_unknown(value)).unwrap_or(problem)))
    }
}

fn secrets_unknown(value: &Value) -> Value {
    match value.data() {
        _ if value.is_secret() => Value::unknown(),
        Data::List(items) => items.iter().map(secrets_unknown).collect::<Vec<_>>().into(),
        Data::Map(entries) => {
            Data::Map(entries.iter().map(|(key, it)| (key.clone(), secrets_unknown(it))).collect()).into()
        }
        _ => value.clone(),
    }
}

struct Checker<'a> {
    schema: &'a Json,
    value: &'a Value,
    what: &'a str,
    origin: &'a Origin,
    has_secret: bool,
}

impl Checker<'_> {
    /// A mistyped key also shows as a missing one, and the slip is the one to report.
    fn explain_first(&self, errors: &[ValidationError<'_>]) -> Option<Diagnostic> {
        let mut errors: Vec<_> = errors.iter().collect();
        errors.sort_by_key(|error| !matches!(error.kind(), Kind::AdditionalProperties { .. }));
        errors.into_iter().find_map(|error| self.explain(error))
    }

    /// Nothing if the error may be an unknown's doing.
    fn explain(&self, error: &ValidationError<'_>) -> Option<Diagnostic> {
        let path = self.path_of(error.instance_path().as_str());
        if self.value.along(&path).any(Value::is_unknown) {
            return None;
        }
        let there = self.value.at(&path).unwrap_or(self.value);
        let origin = self.origin.below(self.value.public_part(&path));
        let place = match Path::from(self.value.public_part(&path)) {
            top if top.is_empty() => self.what.to_owned(),
            inner => format!("`{inner}` in {}", self.what),
        };
        if self.value.marks_along(&path).secret {
            return Some(origin.blame(Diagnostic::new(format!("{place} is a secret that does not fit the schema"))));
        }
        let plain = |problem: String| Diagnostic::new(format!("{place} {problem}"));
        Some(origin.blame(match error.kind() {
            Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
                // An optional value is "this or null", and what is wrong with "this" is what helps.
                let is_type = |inner: &ValidationError<'_>| {
                    matches!(inner.kind(), Kind::Type { .. })
                        && inner.instance_path().as_str() == error.instance_path().as_str()
                };
                let mut near = context.iter().filter(|errors| !errors.iter().any(is_type));
                match (near.next(), near.next()) {
                    (Some(errors), None) => return self.explain_first(errors),
                    _ if there.contains(&Value::is_unknown) => return None,
                    _ => plain("has none of the forms that it may have".to_owned()),
                }
            }
            _ if self.has_secret => plain("does not fit the schema; the details could give a secret away".to_owned()),
            Kind::AdditionalProperties { unexpected } => {
                let key = unexpected.first().map_or("", String::as_str);
                let unknown = Diagnostic::new(format!("unknown key `{key}` in {place}"));
                origin.join(key).blame_key(unknown.suggest(key, self.known_keys(error)))
            }
            Kind::FalseSchema if there.as_map().is_some() => plain("takes no keys".to_owned()),
            Kind::PropertyNames { error } => {
                let key = error.instance().as_str().unwrap_or_default();
                let problem = self.text_problem(error, key).unwrap_or_else(|| "is not allowed".to_owned());
                origin.join(key).blame_key(Diagnostic::new(format!("the key `{key}` of {place} {problem}")))
            }
            Kind::Required { property } => plain(format!("needs the key `{}`", property.as_str().unwrap_or_default())),
            Kind::MinProperties { limit: 1 } => plain("cannot be empty".to_owned()).suggest("", self.known_keys(error)),
            Kind::Type { .. } if let Some(types) = self.keyword(error, "type") => {
                let types = types.as_array().map_or(std::slice::from_ref(types), Vec::as_slice);
                let names: Vec<_> = types.iter().filter_map(Json::as_str).filter_map(type_name).collect();
                let wrong = plain(format!("must be {}, not {}", names.join(" or "), there.describe()));
                if names == ["text"] && there.spelling().is_some() { wrong.hint("put it in quotes") } else { wrong }
            }
            Kind::MinItems { limit: 1 } => plain("cannot be empty".to_owned()),
            Kind::Enum { options } => {
                let options = options.as_array().into_iter().flatten().filter_map(Json::as_str);
                let written = there.spelling().map_or(there.describe().to_owned(), |text| format!("`{text}`"));
                plain(format!("cannot be {written}")).suggest(there.as_text().unwrap_or_default(), options)
            }
            _ => plain(match there.as_text().and_then(|text| self.text_problem(error, text)) {
                Some(problem) => problem,
                None => format!("is not valid: {}", error.masked_with(there.describe())),
            }),
        }))
    }

    fn path_of(&self, pointer: &str) -> Path {
        let mut path = Path::default();
        for token in pointer.split('/').skip(1) {
            let in_list = self.value.at(&path).is_some_and(|value| value.as_list().is_some());
            path.0.push(match token.parse() {
                Ok(index) if in_list => Segment::Index(index),
                _ => Segment::Key(token.replace("~1", "/").replace("~0", "~")),
            });
        }
        path
    }

    /// A keyword of the schema in which `error` arose.
    fn keyword(&self, error: &ValidationError<'_>, keyword: &str) -> Option<&Json> {
        let holder = error.schema_path().as_str().rsplit_once('/').map_or("", |(holder, _)| holder);
        self.schema.pointer(&format!("{holder}/{keyword}"))
    }

    fn known_keys(&self, error: &ValidationError<'_>) -> Vec<&str> {
        let properties = self.keyword(error, "properties").and_then(Json::as_object);
        properties.into_iter().flat_map(|properties| properties.keys()).map(String::as_str).collect()
    }

    fn text_problem(&self, error: &ValidationError<'_>, text: &str) -> Option<String> {
        match error.kind() {
            Kind::Format { format } if format == PATH_FORMAT => {
                let cause = text.parse::<Pattern>().err().map_or("it is empty".to_owned(), |cause| cause.to_string());
                Some(format!("is not a path: {cause}"))
            }
            Kind::Pattern { pattern } => Some(match self.keyword(error, "title").and_then(Json::as_str) {
                Some(title) => format!("is not {title}"),
                None => format!("does not have the form `{pattern}`"),
            }),
            _ => None,
        }
    }
}

/// A JSON Schema type in the words of [`Value::describe`]. Null is seldom what a user meant.
fn type_name(json_type: &str) -> Option<&'static str> {
    Some(match json_type {
        "string" => "text",
        "integer" => "a whole number",
        "number" => "a number",
        "boolean" => "a boolean",
        "array" => "a list",
        "object" => "a map",
        _ => return None,
    })
}
