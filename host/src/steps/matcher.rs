//! Whether a step applies to a resource.

use std::collections::BTreeMap;

use wildmatch::WildMatch;

use super::spec::{Globs, MatchSpec};
use crate::model::value::{Map, Path, Truth, Value};
use crate::model::{Ancestor, Class, ObjectType, Resource};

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

    fn matches_at(&self, props: &Value, keys: &[&str]) -> Truth {
        let path: Path = keys.iter().copied().collect();
        if props.along(&path).any(Value::is_unknown) {
            return Truth::Undecided;
        }
        props.at(&path).and_then(Value::spelling).is_some_and(|text| self.matches(&text)).into()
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
}

/// Whether a resource matches.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Yes,
    /// This key hangs on an unknown, and no other fails.
    Undecided(String),
    /// This key fails.
    No(String),
}

impl Matcher {
    pub(super) fn new(spec: &MatchSpec) -> Self {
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
        }
    }

    /// Whether it has no key at all, and so matches everything.
    pub(super) fn is_empty(&self) -> bool {
        self.labels.is_empty()
            && self.annotations.is_empty()
            && self.globs().iter().all(|(_, globs)| globs.0.is_empty())
    }

    fn globs(&self) -> [(&'static str, &AnyOf); 5] {
        let Self { type_token, kind, name, namespace, under, .. } = self;
        [("type", type_token), ("kind", kind), ("under", under), ("name", name), ("namespace", namespace)]
    }

    /// Whether it could match a Kubernetes object that has these ancestors.
    pub(super) fn may_match_under(&self, ancestors: &[Ancestor]) -> bool {
        let under = &self.under;
        self.type_token.may_match_objects()
            && (under.0.is_empty() || under.has_unknown() || ancestors.iter().any(|it| under.matches(&it.name)))
    }

    /// Whether it matches whatever has these ancestors.
    pub(super) fn matches_all_under(&self, ancestors: &[Ancestor]) -> bool {
        self.labels.is_empty()
            && self.annotations.is_empty()
            && self.globs().iter().all(|(key, globs)| *key == "under" || globs.0.is_empty())
            && ancestors.iter().any(|ancestor| self.under.matches(&ancestor.name))
    }

    pub(super) fn asks_for_namespace(&self) -> bool {
        !self.namespace.0.is_empty()
    }

    /// A value that differs between any two that are written differently.
    pub(super) fn fingerprint(&self) -> Value {
        let entries = [&self.labels, &self.annotations].map(|entries| {
            Value::from(entries.iter().map(|(key, globs)| (key.clone(), globs.fingerprint())).collect::<Map>())
        });
        self.globs().iter().map(|(_, globs)| globs.fingerprint()).chain(entries).collect::<Vec<_>>().into()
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

    pub(super) fn verdict(&self, resource: &Resource) -> Verdict {
        let props = &resource.props;
        let by_globs = self.globs().into_iter().filter(|(_, globs)| !globs.0.is_empty()).map(|(key, globs)| {
            let truth = match key {
                "type" => globs.matches(&resource.type_token).into(),
                "kind" => resource.object_type().is_some_and(|object| globs.matches(object.kind)).into(),
                "under" => resource.ancestors.iter().any(|ancestor| globs.matches(&ancestor.name)).into(),
                "name" if globs.matches(&resource.name) => Truth::Yes,
                _ => globs.matches_at(props, &["metadata", key]),
            };
            (globs.or_unknown(truth), vec![key])
        });
        let by_entries =
            [("labels", &self.labels), ("annotations", &self.annotations)].into_iter().flat_map(|(map, entries)| {
                entries.iter().map(move |(key, globs)| {
                    (globs.or_unknown(globs.matches_at(props, &["metadata", map, key])), vec![map, key])
                })
            });
        let mut verdict = Verdict::Yes;
        for (truth, keys) in by_globs.chain(by_entries) {
            let key = || keys.iter().copied().collect::<Path>().to_string();
            match truth {
                Truth::No => return Verdict::No(key()),
                Truth::Undecided => verdict = Verdict::Undecided(key()),
                Truth::Yes => {}
            }
        }
        verdict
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
