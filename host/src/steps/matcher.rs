//! Whether a step applies to a resource.

use std::collections::BTreeMap;

use wildmatch::WildMatch;

use super::spec::{Globs, MatchSpec};
use crate::model::value::{Map, Path, Truth, Value};
use crate::model::{Ancestor, Class, Deployment, ObjectType, Resource};

/// Stands for a glob that is an unknown output.
pub(super) const UNKNOWN_GLOB: &str = "\0unknown";

/// Globs, of which any may match. With none, everything does.
#[derive(Clone, Debug, Default)]
struct AnyOf(Vec<WildMatch>);

impl AnyOf {
    fn new(Globs(globs): &Globs) -> Self {
        Self(globs.iter().map(|glob| WildMatch::new(glob)).collect())
    }

    fn matches(&self, text: &str) -> bool {
        self.0.iter().any(|glob| glob.matches(text))
    }

    fn has_unknown(&self) -> bool {
        self.0.iter().any(|glob| glob.pattern_chars().iter().copied().eq(UNKNOWN_GLOB.chars()))
    }

    /// Whether, as globs over types, they could match that of a Kubernetes object. In doubt they could.
    fn may_match_objects(&self) -> bool {
        let may_match = |glob: String| match glob.split_once(['*', '?']) {
            None => ObjectType::parse(&glob).is_some(),
            Some((start, _)) => match start.strip_prefix("kubernetes:") {
                Some(rest) => !["helm.sh/", "yaml/", "yaml:", "kustomize/"].iter().any(|own| rest.starts_with(own)),
                None => "kubernetes:".starts_with(start),
            },
        };
        self.0.is_empty() || self.has_unknown() || self.0.iter().map(WildMatch::to_string).any(may_match)
    }

    fn fingerprint(&self) -> Value {
        let globs = self.0.iter().map(|glob| Value::from(glob.to_string()));
        if self.has_unknown() { Value::unknown() } else { globs.collect::<Vec<_>>().into() }
    }

    /// Whether it matches the value at `keys` in an object's `metadata`.
    fn matches_metadata(&self, props: &Value, keys: &[&str]) -> Truth {
        let mut value = props;
        for key in ["metadata"].iter().chain(keys) {
            match value.get(key) {
                Some(inner) => value = inner,
                None if value.is_unknown() => break,
                None => return Truth::No,
            }
        }
        if value.is_unknown() {
            return Truth::Undecided;
        }
        value.spelling().is_some_and(|text| self.matches(&text)).into()
    }

    /// `truth`, unless an unknown glob could make it a match.
    fn or_unknown(&self, truth: Truth) -> Truth {
        if self.has_unknown() { truth.max(Truth::Undecided) } else { truth }
    }
}

/// A step's `match`, or one of its exceptions.
#[derive(Debug)]
pub(super) struct Matcher {
    type_token: AnyOf,
    kind: AnyOf,
    name: AnyOf,
    namespace: AnyOf,
    under: AnyOf,
    labels: Vec<(String, AnyOf)>,
    annotations: Vec<(String, AnyOf)>,
    project: AnyOf,
    stack: AnyOf,
    /// What it is loaded for. That names no stack for manifests, nor for an export, whose URNs do.
    deployment: Deployment,
}

/// Whether a resource matches.
#[derive(Debug, PartialEq)]
pub(super) enum Match {
    Yes,
    /// This key hangs on an unknown, and no other fails.
    Undecided(Path),
    /// No key fails, but there is no stack to tell this fact of.
    NoStack(&'static str),
    No(Mismatch),
}

/// A key of `match` that a resource fails.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    /// The key, such as `labels.tier`. Those that concern an object are also a path in its `metadata`.
    pub key: Path,
    /// What the resource had there when the step came to it, with all its marks.
    pub found: Option<Value>,
}

impl Matcher {
    pub(super) fn new(spec: &MatchSpec, deployment: &Deployment) -> Self {
        let entries = |entries: &BTreeMap<String, Globs>| {
            entries.iter().map(|(key, globs)| (key.clone(), AnyOf::new(globs))).collect()
        };
        Self {
            type_token: AnyOf::new(&spec.type_token),
            kind: AnyOf::new(&spec.kind),
            name: AnyOf::new(&spec.name),
            namespace: AnyOf::new(&spec.namespace),
            under: AnyOf::new(&spec.under),
            labels: entries(&spec.labels),
            annotations: entries(&spec.annotations),
            project: AnyOf::new(&spec.project),
            stack: AnyOf::new(&spec.stack),
            deployment: deployment.clone(),
        }
    }

    /// Whether it has no key at all, and so matches everything.
    pub(super) fn is_empty(&self) -> bool {
        self.labels.is_empty()
            && self.annotations.is_empty()
            && self.globs().iter().all(|(_, globs)| globs.0.is_empty())
            && !self.asks_for_stack()
    }

    pub(super) fn asks_for_stack(&self) -> bool {
        !self.project.0.is_empty() || !self.stack.0.is_empty()
    }

    /// Whether it matches the stack that it is loaded for.
    pub(super) fn test_own_stack(&self) -> Match {
        self.test_stack((&self.deployment.project, &self.deployment.stack))
    }

    pub(super) fn is_for_other_stacks(&self) -> bool {
        matches!(self.test_own_stack(), Match::No(_))
    }

    fn test_stack(&self, (project, stack): (&str, &str)) -> Match {
        let keys = [("project", "stack.project", &self.project, project), ("stack", "stack.name", &self.stack, stack)];
        let mut answer = Match::Yes;
        for (key, fact, globs, name) in keys.into_iter().filter(|(_, _, globs, _)| !globs.0.is_empty()) {
            let key = Path::from_iter([key]);
            match globs.or_unknown(globs.matches(name).into()) {
                _ if name.is_empty() => answer = Match::NoStack(fact),
                Truth::No => return Match::No(Mismatch { key, found: Some(name.into()) }),
                Truth::Undecided => answer = Match::Undecided(key),
                Truth::Yes => {}
            }
        }
        answer
    }

    fn globs(&self) -> [(&'static str, &AnyOf); 5] {
        let Self { type_token, kind, name, namespace, under, .. } = self;
        [("type", type_token), ("kind", kind), ("under", under), ("name", name), ("namespace", namespace)]
    }

    /// Whether it could match a Kubernetes object.
    pub(super) fn may_match_objects(&self) -> bool {
        self.type_token.may_match_objects()
    }

    /// Whether it could match a Kubernetes object that has these ancestors.
    pub(super) fn may_match_under(&self, ancestors: &[Ancestor]) -> bool {
        let under = &self.under;
        self.may_match_objects()
            && !self.is_for_other_stacks()
            && (under.0.is_empty() || under.has_unknown() || ancestors.iter().any(|it| under.matches(&it.name)))
    }

    /// Whether it matches whatever has these ancestors.
    pub(super) fn matches_all_under(&self, ancestors: &[Ancestor]) -> bool {
        self.labels.is_empty()
            && self.annotations.is_empty()
            && self.globs().iter().all(|(key, globs)| *key == "under" || globs.0.is_empty())
            && self.test_own_stack() == Match::Yes
            && (self.under.0.is_empty() && self.asks_for_stack()
                || ancestors.iter().any(|ancestor| self.under.matches(&ancestor.name)))
    }

    /// Whether it has a key that only a Kubernetes object can match.
    pub(super) fn asks_about_objects(&self) -> bool {
        !(self.kind.0.is_empty()
            && self.namespace.0.is_empty()
            && self.labels.is_empty()
            && self.annotations.is_empty())
    }

    pub(super) fn asks_for_namespace(&self) -> bool {
        !self.namespace.0.is_empty()
    }

    /// A value that differs between any two that are written differently.
    pub(super) fn fingerprint(&self) -> Value {
        let entries = [&self.labels, &self.annotations].map(|entries| {
            Value::from(entries.iter().map(|(key, globs)| (key.clone(), globs.fingerprint())).collect::<Map>())
        });
        let mut parts: Vec<_> = self.globs().iter().map(|(_, globs)| globs.fingerprint()).chain(entries).collect();
        if self.asks_for_stack() {
            parts.extend([self.project.fingerprint(), self.stack.fingerprint()]);
        }
        parts.into()
    }

    /// Providers and components must be asked for by name: `kubernetes:*` does not mean a Chart's inputs.
    pub(super) fn reaches(&self, resource: &Resource) -> bool {
        let mut matching = self.type_token.0.iter().filter(|glob| glob.matches(&resource.type_token));
        match resource.class {
            Class::Custom => true,
            Class::Provider => matching.any(|glob| glob.to_string().starts_with("pulumi:providers:")),
            Class::Component => {
                matching.any(|glob| glob.to_string().rsplit(':').next() == resource.type_token.rsplit(':').next())
            }
        }
    }

    pub(super) fn test(&self, resource: &Resource) -> Match {
        let mut answer = Match::Yes;
        for (key, globs) in self.globs() {
            if globs.0.is_empty() {
                continue;
            }
            let truth = match key {
                "type" => globs.matches(&resource.type_token).into(),
                "kind" => resource.object_type().is_some_and(|object| globs.matches(object.kind)).into(),
                "under" => resource.ancestors.iter().any(|ancestor| globs.matches(&ancestor.name)).into(),
                "name" if globs.matches(real_name(resource)) => Truth::Yes,
                _ => globs.matches_metadata(&resource.props, &[key]),
            };
            match globs.or_unknown(truth) {
                Truth::No => return Match::No(Mismatch::at(&[key], resource)),
                Truth::Undecided => answer = Match::Undecided(Path::from_iter([key])),
                Truth::Yes => {}
            }
        }
        for (map, entries) in [("labels", &self.labels), ("annotations", &self.annotations)] {
            for (key, globs) in entries {
                match globs.or_unknown(globs.matches_metadata(&resource.props, &[map, key])) {
                    Truth::No => return Match::No(Mismatch::at(&[map, key], resource)),
                    Truth::Undecided => answer = Match::Undecided(Path::from_iter([map, key])),
                    Truth::Yes => {}
                }
            }
        }
        match self.asks_for_stack().then(|| self.test_stack(resource.project_and_stack(&self.deployment))) {
            None | Some(Match::Yes) => answer,
            Some(other) => other,
        }
    }
}

fn real_name(resource: &Resource) -> &str {
    resource.secret_name.as_ref().and_then(Value::as_text).unwrap_or(&resource.name)
}

impl Mismatch {
    fn at(keys: &[&str], resource: &Resource) -> Self {
        let key: Path = keys.iter().copied().collect();
        let found = match (keys, resource.props.get("metadata")) {
            (["type" | "kind" | "under"], _) | (_, None) => None,
            (_, Some(metadata)) => metadata.at(&key).map(|found| found.clone().marked(&metadata.marks_along(&key))),
        };
        Self { key, found }
    }
}

/// The types that a transform declares.
#[derive(Clone, Debug)]
pub(super) struct Types {
    included: AnyOf,
    excluded: AnyOf,
}

impl Types {
    pub(super) fn new(globs: &[String]) -> Self {
        let included = globs.iter().filter(|glob| !glob.starts_with('!')).map(|glob| WildMatch::new(glob));
        let excluded = globs.iter().filter_map(|glob| glob.strip_prefix('!')).map(WildMatch::new);
        Self { included: AnyOf(included.collect()), excluded: AnyOf(excluded.collect()) }
    }

    pub(super) fn may_include_objects(&self) -> bool {
        self.included.may_match_objects()
    }

    pub(super) fn include(&self, type_token: &str) -> bool {
        (self.included.0.is_empty() || self.included.matches(type_token)) && !self.excluded.matches(type_token)
    }
}
