//! Rendering a Release's chart privately, and sorting what comes out.

use super::Doubt;
use super::doubts;
use super::switches::{is_on, runs_hook};
use super::values::Values;
use crate::kubernetes::chart::{ChartFiles, ClusterFacts, HOOK, LocalChart, Render, SecretTexts, Template};
use crate::kubernetes::children::Children;
use crate::kubernetes::objects::objects_of;
use crate::model::Resource;
use crate::model::value::Value;

/// The provider ends a name that it makes up with as many random digits.
const STAND_IN_SUFFIX: &str = "-00000000";

/// The inputs that a rendering needs to know, beside those that say where the chart is.
const NEEDED_INPUTS: [&str; 10] = [
    "name",
    "namespace",
    "values",
    "valueYamlFiles",
    "allowNullValues",
    "reuseValues",
    "resetValues",
    "disableWebhooks",
    "disableCRDHooks",
    "skipCrds",
];

/// How Helm comes to install an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// In the Release's manifest, which is all that a post-renderer is shown.
    Manifest,
    /// As a hook.
    Hook,
    /// From a file in `crds/`.
    Crd,
}

/// What Helm would install for a Release, before any post-renderer.
pub struct RenderedRelease {
    /// The objects, without the hooks that never run.
    pub objects: Vec<(Part, Resource)>,
    /// The namespace of those that state none.
    pub namespace: String,
    /// Why Helm may install something else.
    pub doubts: Vec<Doubt>,
    /// Why what Helm installs will have other names or texts, in the same places.
    pub variations: Vec<Doubt>,
}

impl RenderedRelease {
    /// Renders `release`, whose `chart` has these `files`. This blocks, and the error holds no secret.
    ///
    /// Its inputs `are_final` if the engine has applied `ignoreChanges` to them.
    pub fn of(
        release: &Resource,
        (chart, files): (&LocalChart, &ChartFiles),
        are_final: bool,
        renderer: &dyn Render,
    ) -> Result<Self, String> {
        check_inputs(release)?;
        if files.lacks_dependencies() {
            return Err("a dependency of its chart is not in `charts/`".to_owned());
        }
        let values = Values::of(release, renderer.folder())?;
        let namespace = match Children::stated_namespace(release).and_then(Value::as_text) {
            Some(stated) => stated.to_owned(),
            None => renderer.default_namespace(release)?,
        };
        let mut doubts = doubts::of_inputs(release, are_final);
        let name = match release.props.get("name").and_then(Value::as_text) {
            Some(name) if !name.is_empty() => name.to_owned(),
            _ => {
                doubts.insert(Doubt::GeneratedName);
                format!("{}{STAND_IN_SUFFIX}", release.name)
            }
        };
        let with_crds = !is_on(release, "skipCrds") && has_crds(files);
        // Helm installs `crds/` before it renders, and so adds APIs to those that the cluster serves now.
        let facts =
            renderer.cluster_facts().min(if with_crds { ClusterFacts::Version } else { ClusterFacts::VersionAndApis });
        doubts.extend(doubts::of_templates(files, &values.expected, facts));

        let mut render = renderer.open_template(release)?;
        let complaint = |message: String| SecretTexts::complaint(&release.props, &message);
        let template =
            Template { chart: chart.path(), name: &name, namespace: &namespace, values: &values.expected, with_crds };
        let documents = render(&template).map_err(complaint)?;
        if let Some(values) = &values.alternative
            && !render(&Template { values, ..template }).is_ok_and(|others| others == documents)
        {
            doubts.insert(Doubt::EmptyValues);
        }
        // Nothing marks the files of `crds/`, but they come first.
        let mut crds = 0;
        if with_crds {
            let others = render(&Template { with_crds: false, ..template }).map_err(complaint)?;
            crds = documents.len().saturating_sub(others.len());
        }
        let (variations, doubts) = doubts.into_iter().partition(Doubt::is_made_up_text);
        Ok(Self { objects: sort(release, &documents, crds)?, namespace, doubts, variations })
    }
}

fn check_inputs(release: &Resource) -> Result<(), String> {
    for input in NEEDED_INPUTS {
        let Some(value) = release.props.get(input) else { continue };
        if value.contains(&|value| value.is_unknown() && value.is_secret()) {
            return Err(format!("its input `{input}` holds a secret that is encrypted or unknown"));
        }
        if value.contains(&Value::is_unknown) {
            return Err(format!("its input `{input}` is not known yet"));
        }
    }
    Ok(())
}

pub(super) fn has_crds(chart: &ChartFiles) -> bool {
    chart.all().iter().any(|chart| chart.files.keys().any(|path| path.starts_with("crds/")))
}

/// The objects in `documents`, of which the first `crds` come from `crds/`. Helm tells a hook by the annotation of
/// a whole document, so that of a List's item means nothing.
fn sort(release: &Resource, documents: &[Value], crds: usize) -> Result<Vec<(Part, Resource)>, String> {
    let mut sorted = Vec::new();
    for (index, document) in documents.iter().enumerate() {
        let part = match document.under(&["metadata", "annotations", HOOK]) {
            _ if index < crds => Part::Crd,
            None => Part::Manifest,
            Some(events) if runs_hook(release, events.as_text().unwrap_or_default()) => Part::Hook,
            Some(_) => continue,
        };
        let objects = objects_of(document).map_err(|error| format!("in its chart's output, {}", error.cause()))?;
        sorted.extend(objects.into_iter().map(|object| (part, object)));
    }
    Ok(sorted)
}
