//! What a step should have seen and did not.

use super::{Edit, KnownSecrets, Subject};
use crate::kubernetes::{Doubt, Part};
use crate::steps::{Grant, Obstacle};

/// A gap in what steps saw of one resource, or of the objects that it stands for.
#[derive(Clone, Debug)]
pub struct Unjudged {
    /// What was not seen, and why.
    pub gap: Gap,
    /// The resource.
    pub subject: Subject,
    /// The steps that should have seen it.
    pub steps: Vec<Affected>,
}

/// What was not seen, and why.
#[derive(Clone, Debug, PartialEq)]
pub enum Gap {
    /// The step matched the resource, and then lacked something.
    Obstacle(Obstacle),
    /// An unknown hides a whole step of this `Transforms` resource.
    UnknownStep,
    /// The children of a chart.
    Children(NotRendered),
    /// The objects of a Release in a preview. Its update shows them to the steps.
    ReleaseNotPreviewed(Caveat),
    /// The objects of a Release, where no post-renderer follows.
    ReleaseNotCovered(Caveat),
    /// The hooks of a Release.
    Hooks {
        /// The Release's switches that would turn some off.
        switches: Vec<&'static str>,
        /// Whether it has hooks for its deletion, which no switch turns off, if that is known.
        on_deletion: Option<bool>,
        /// Why a rendering has not settled it.
        caveat: Caveat,
    },
    /// The files in the `crds/` of a Release.
    Crds(Caveat),
    /// One of a Release's objects as the step would have it, since Helm installs it without these edits.
    MissedEdits {
        /// How Helm comes to install it.
        part: Part,
        /// What the step would do.
        edits: Vec<Edit>,
    },
    /// What this input of a Release keeps from going unseen, since `ignoreChanges` may hold it at an earlier value.
    IgnoredInput(&'static str),
    /// The step edits options, which the objects of a Release do not have.
    ReleaseOptions,
    /// This many resources, which a `pulumi preview --json` leaves out because they do not change.
    NotListed(u64),
    /// What a function or an option of a YAML program does, since inlay does not know it.
    NotEvaluated {
        /// Its name, as it is written.
        name: String,
        /// The known name that it may be a slip for.
        nearest: Option<&'static str>,
    },
}

/// Why a private rendering does not tell what Helm will install for a Release.
#[derive(Clone, Debug, PartialEq)]
pub enum Caveat {
    /// There is none, for this reason.
    NotRendered(String),
    /// Steps have judged one, but Helm's may be another.
    MayDiffer(Vec<Doubt>),
    /// The Release has a post-renderer already, which only Helm runs.
    OwnPostRenderer,
}

/// Why a chart has no children in a preview.
#[derive(Clone, Debug, PartialEq)]
pub enum NotRendered {
    /// One of its inputs is unknown.
    UnknownInput,
    /// The same, where `chart-outputs` cannot get around it.
    NotCarried,
    /// Its provider's namespace is unknown.
    UnknownNamespace,
    /// Only its provider can render this type.
    NeedsProvider(String),
    /// An unknown decides whether these exist, or what they are called. The others are previewed.
    Unsure(Vec<String>),
    /// None came by. It may have none, or its provider's configuration may be unknown.
    NoneSeen,
}

/// The resources that may exist though they have not come by.
#[derive(Clone, Copy, Debug, Default)]
pub struct Unreached {
    /// Objects of a chart.
    pub objects: bool,
    /// Resources of any type.
    pub any: bool,
}

/// A step that a gap bears on.
#[derive(Clone, Debug)]
pub struct Affected {
    /// The step's name.
    pub step: String,
    /// What the gap means for the run.
    pub consequence: Consequence,
}

/// What a gap means for the run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Consequence {
    /// One of the step's exceptions accepts it for this reason, so it does not count as unjudged.
    Excepted(String),
    /// It is reported.
    Reported,
    /// It blocks, because the step is mandatory.
    Mandatory,
    /// It blocks, because the run is strict.
    Strict,
}

impl Consequence {
    /// Whether it stops the run.
    pub fn blocks(&self) -> bool {
        matches!(self, Self::Mandatory | Self::Strict)
    }
}

impl Gap {
    /// The `reason` in the JSON report. Programs rely on these.
    pub fn id(&self) -> &'static str {
        match self {
            Self::Obstacle(Obstacle::Options(_)) => "option-not-visible",
            Self::Obstacle(Obstacle::Inputs) => "inputs-not-visible",
            Self::Obstacle(Obstacle::Dependencies) => "dependencies-not-visible",
            Self::Obstacle(Obstacle::EncryptedSecret | Obstacle::Grant(Grant::Secrets | Grant::ReadSecrets)) => {
                "secret-not-readable"
            }
            Self::Obstacle(Obstacle::Grant(Grant::Provider)) => "provider-not-readable",
            Self::Obstacle(Obstacle::Grant(Grant::Programs)) => "program-not-allowed",
            Self::Obstacle(Obstacle::UnknownSetting) | Self::UnknownStep => "step-not-previewed",
            Self::Obstacle(Obstacle::Fact(_) | Obstacle::Need(_)) => "fact-not-known",
            Self::Obstacle(Obstacle::Expression { .. }) => "expression-failed",
            Self::Obstacle(Obstacle::Policy { .. }) => "policy-not-evaluated",
            Self::Obstacle(Obstacle::Tags) => "type-not-known",
            Self::Children(_) => "chart-not-rendered",
            Self::ReleaseNotPreviewed(_) | Self::ReleaseNotCovered(_) | Self::IgnoredInput("postrender") => {
                "release-not-rendered"
            }
            Self::MissedEdits { part: Part::Manifest, .. } => "object-not-patched",
            Self::Crds(_) | Self::MissedEdits { part: Part::Crd, .. } | Self::IgnoredInput("skipCrds") => {
                "crds-not-patched"
            }
            Self::Hooks { .. } | Self::MissedEdits { .. } | Self::IgnoredInput(_) => "hook-not-patched",
            Self::ReleaseOptions => "option-not-applied",
            Self::NotListed(_) => "resources-not-listed",
            Self::NotEvaluated { .. } => "program-not-evaluated",
        }
    }

    /// Whether objects may reach the cluster without ever being judged. A mandatory step does not allow that.
    ///
    /// A chart that cannot be searched may always have hooks for its deletion, and there is no switch for those.
    /// They alone do not block, or no such Release could ever pass.
    pub fn lets_objects_through(&self) -> bool {
        match self {
            Self::Hooks { switches, on_deletion, .. } => !switches.is_empty() || *on_deletion == Some(true),
            Self::ReleaseNotCovered(_) | Self::Crds(_) | Self::IgnoredInput(_) | Self::NotListed(_) => true,
            _ => false,
        }
    }

    /// Whether a rule has read something that it cannot have here. It then never passes, in this run or another.
    pub fn is_unmet_need(&self) -> bool {
        matches!(self, Self::Obstacle(Obstacle::Need(_) | Obstacle::Grant(Grant::Provider)))
    }

    /// Which resources may not have come by because of it.
    pub(super) fn unreached(&self) -> Unreached {
        let hides_some = matches!(self, Self::Hooks { .. } | Self::Crds(_) | Self::IgnoredInput(_));
        Unreached { objects: hides_some || self.hides_all_objects(), any: matches!(self, Self::NotListed(_)) }
    }

    /// Whether it is a preview's alone, so that the update will judge what it hides.
    pub fn closes_in_update(&self) -> bool {
        matches!(
            self,
            Self::Obstacle(Obstacle::UnknownSetting)
                | Self::UnknownStep
                | Self::Children(_)
                | Self::ReleaseNotPreviewed(_)
        )
    }

    /// Whether it hides all of a chart's objects, so that a step which matched nothing may well match those.
    pub(super) fn hides_all_objects(&self) -> bool {
        matches!(
            self,
            Self::Children(_) | Self::ReleaseNotPreviewed(_) | Self::ReleaseNotCovered(_) | Self::NotListed(_)
        )
    }

    /// Hides `secrets` in each text that a pack or a tool has had a hand in.
    pub(super) fn redact(&mut self, secrets: &KnownSecrets) {
        match self {
            Self::Obstacle(Obstacle::Expression { problem: text, .. } | Obstacle::Policy { need: text, .. })
            | Self::ReleaseNotPreviewed(Caveat::NotRendered(text))
            | Self::ReleaseNotCovered(Caveat::NotRendered(text))
            | Self::Hooks { caveat: Caveat::NotRendered(text), .. }
            | Self::Crds(Caveat::NotRendered(text)) => secrets.redact_each([text]),
            Self::Children(NotRendered::Unsure(objects)) => secrets.redact_each(objects),
            Self::MissedEdits { edits, .. } => edits.iter_mut().for_each(|edit| edit.redact(secrets)),
            _ => {}
        }
    }
}

impl Unjudged {
    /// The steps for which it counts as unjudged.
    pub(super) fn counted(&self) -> impl Iterator<Item = &Affected> {
        self.steps.iter().filter(|affected| !matches!(affected.consequence, Consequence::Excepted(_)))
    }
}
