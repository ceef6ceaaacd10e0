//! Why a private rendering may not be what Helm installs.
//!
//! It is always that of a first install, in which `lookup` finds nothing. A chart's text is searched for what would
//! tell the two apart, whether or not these values reach it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::switches::{ignores_changes, is_on};
use crate::kubernetes::chart::{ChartFiles, ClusterFacts, actions_in};
use crate::model::Resource;
use crate::model::value::Value;

/// The inputs that decide which objects Helm installs, or whether steps see them.
const DECISIVE_INPUTS: [&str; 13] = [
    "postrender",
    "chart",
    "version",
    "devel",
    "repositoryOpts",
    "name",
    "namespace",
    "values",
    "valueYamlFiles",
    "allowNullValues",
    "disableWebhooks",
    "disableCRDHooks",
    "skipCrds",
];

/// The fields and the functions whose result may be another in the update.
static CHANGING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"[."](IsUpgrade|IsInstall|Revision)\b|(?:^|[\s(|=])(lookup|now|uuidv4|shuffle|bcrypt|htpasswd|encryptAES|rand(?:Alpha|AlphaNum|Ascii|Numeric|Bytes|Int)|gen(?:PrivateKey|(?:CA|SelfSignedCert|SignedCert)(?:WithKey)?))\b"#,
    )
});
/// A question about one API, which is spelt out.
static API_QUESTION: LazyLock<Regex> = LazyLock::new(|| pattern(r#"APIVersions\.Has\s+"([^"]*)""#));
/// Helm adds each version of Kubernetes' own groups that it has ever known to those that the cluster serves.
static RETIRED_API: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([a-z]+|[a-z.]+\.k8s\.io)/v\d+(alpha|beta)\d+$"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is well formed")
}

/// A reason for which Helm may install something else than was rendered.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// Pulumi may keep an earlier value of this input.
    IgnoredInput(&'static str),
    /// An upgrade adds the values of the revision before.
    ReusedValues,
    /// A null or an empty list makes a difference, and versions of the provider treat those differently.
    EmptyValues,
    /// The provider has yet to make up its name.
    GeneratedName,
    /// Its templates use this field or function.
    Uses(String),
    /// Its templates ask about the cluster, and the answer may have been wrong.
    Capabilities,
}

impl Doubt {
    /// Whether it is only a random name, key or time, on which no object's shape hangs.
    pub(super) fn is_made_up_text(&self) -> bool {
        match self {
            Self::GeneratedName => true,
            Self::Uses(word) => !["lookup", "IsUpgrade", "IsInstall", "Revision"].contains(&word.as_str()),
            _ => false,
        }
    }

    /// Whether other files of `crds/` may be installed. They are no templates, but values turn subcharts on.
    pub fn bears_on_crds(&self) -> bool {
        matches!(self, Self::IgnoredInput(_) | Self::ReusedValues | Self::EmptyValues)
    }
}

/// Those that the inputs of `release` raise. Once they `are_final`, the engine has applied `ignoreChanges` to them.
pub(super) fn of_inputs(release: &Resource, are_final: bool) -> BTreeSet<Doubt> {
    let mut doubts = BTreeSet::new();
    if !are_final {
        doubts.extend(DECISIVE_INPUTS.into_iter().find(|it| ignores_changes(release, it)).map(Doubt::IgnoredInput));
    }
    if is_on(release, "reuseValues") && !is_on(release, "resetValues") {
        doubts.insert(Doubt::ReusedValues);
    }
    doubts
}

/// Those that the templates of `chart` raise. `tpl` can make a template of any file, and of any text in `values`.
pub(super) fn of_templates(chart: &ChartFiles, values: &Value, facts: ClusterFacts) -> BTreeSet<Doubt> {
    let mut search = Search { facts, doubts: BTreeSet::new() };
    for (path, content) in chart.all().into_iter().flat_map(|chart| &chart.files) {
        if !["README.md", "CHANGELOG.md", "templates/NOTES.txt"].contains(&path.as_str()) {
            search.text(&String::from_utf8_lossy(content));
        }
    }
    search.values(values);
    search.doubts
}

struct Search {
    facts: ClusterFacts,
    doubts: BTreeSet<Doubt>,
}

impl Search {
    fn values(&mut self, value: &Value) {
        if let Some(text) = value.as_text() {
            self.text(text);
        }
        for member in value.members() {
            self.values(member);
        }
    }

    fn text(&mut self, text: &str) {
        for action in actions_in(text) {
            for found in CHANGING.captures_iter(action) {
                let word = found.get(1).or(found.get(2));
                self.doubts.extend(word.map(|word| Doubt::Uses(word.as_str().to_owned())));
            }
            if self.may_be_misinformed(action) {
                self.doubts.insert(Doubt::Capabilities);
            }
        }
    }

    fn may_be_misinformed(&self, action: &str) -> bool {
        match self.facts {
            ClusterFacts::None => action.contains("Capabilities"),
            ClusterFacts::Version => action.contains("APIVersions"),
            ClusterFacts::VersionAndApis => {
                let answered = API_QUESTION.captures_iter(action).filter(|asked| !RETIRED_API.is_match(&asked[1]));
                answered.count() < action.matches("APIVersions").count()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_template_runs_raises_a_doubt() {
        let uses = |word: &str| Some(Doubt::Uses(word.to_owned()));
        for (template, doubt) in [
            (r#"{{ $old := (lookup "v1" "Secret" "a" "b") }}"#, uses("lookup")),
            (r#"{{ printf "}}%s" (lookup "v1" "Secret" "a" "b") }}"#, uses("lookup")),
            ("{{- if\n  $.Release.IsUpgrade }}", uses("IsUpgrade")),
            (r#"{{ index .Release "Revision" }}"#, uses("Revision")),
            ("{{randAlphaNum 8}}", uses("randAlphaNum")),
            ("# lookup\n{{ .Values.lookup }} {{/* {{ lookup }} */}} {{ .Values.RevisionLimit }}", None),
            (r#"{{ if .Capabilities.APIVersions.Has "policy/v1" }}{{ .Capabilities.KubeVersion }}"#, None),
            (r#"{{ if .Capabilities.APIVersions.Has "policy/v1beta1" }}"#, Some(Doubt::Capabilities)),
            ("{{ if .Capabilities.APIVersions.Has $api }}", Some(Doubt::Capabilities)),
        ] {
            let doubts = of_templates(&ChartFiles::default(), &template.into(), ClusterFacts::VersionAndApis);
            assert_eq!(doubts, doubt.into_iter().collect(), "{template}");
        }
    }
}
