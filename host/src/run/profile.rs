//! What each way in can see and do: the one place where they differ.

use crate::model::options::{OptionSet, Trait};
use crate::model::{Class, Hidden, Resource};
use crate::steps::{Capabilities, Level};

/// What a way in can see and do.
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    /// The effects that it can carry out.
    pub capabilities: Capabilities,
    pub(super) order: Order,
    pub(super) sight: Sight,
    pub(super) telling: Telling,
    /// Whether Pulumi runs the same steps again in the update, if this is a preview.
    pub(super) update_follows: bool,
    /// Whether an update shows a Release's objects to the steps.
    pub(super) reaches_releases: bool,
    /// Whether it renders each chart's children itself, and not the chart's provider.
    pub(super) renders_charts: bool,
}

/// The order in which steps run on a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    /// Each sees the edits of those before it.
    AsWritten,
    /// As the engine asks a policy: first for all its edits, and then every step judges the result.
    RemediationsFirst,
}

/// Where resources come from, which decides what can be seen of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sight {
    /// From a program, or from manifests.
    Source,
    /// From the engine, as it shows them to a policy.
    Policy,
    /// From a stack's state.
    State,
    /// From the state that a preview says an update would leave.
    Plan,
    /// From a stack's state, as the engine shows that to a policy.
    PolicyOnState,
}

/// When the user hears of events, and when one that blocks stops the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Telling {
    /// A command touches nothing until it has seen all, so it says everything at its end.
    AtTheEnd,
    /// A plugin speaks at once, and stops an update before the resource is touched. A preview lists all, and then fails.
    AtOnce,
    /// The same, for a plugin that is not asked for a verdict at the end. It stops a preview at once too.
    OnlyAtOnce,
}

impl Profile {
    /// `inlay test`, and `inlay check` with a file of steps. Nothing is written, so no effect is out of reach.
    pub const DRY_RUN: Self = Self {
        capabilities: Capabilities::ALL,
        order: Order::AsWritten,
        sight: Sight::Source,
        telling: Telling::AtTheEnd,
        update_follows: false,
        reaches_releases: false,
        renders_charts: false,
    };

    /// `inlay apply`, also as a post-renderer or a KRM function.
    pub const MANIFESTS: Self = Self {
        capabilities: Capabilities {
            options: Err("manifests have no Pulumi options: run this step under `runtime: inlay`"),
            secrecy: Err("manifests have no way to mark a secret: run this step under `runtime: inlay`"),
            ..Capabilities::ALL
        },
        ..Self::DRY_RUN
    };

    /// `runtime: inlay`.
    pub const STACK: Self = Self {
        capabilities: Capabilities {
            omit: Err("only a Release's objects can be left out, and a Chart's by the built-in `omit`. \
                       Remove it from the program, or use `inlay apply`"),
            ..Capabilities::ALL
        },
        telling: Telling::AtOnce,
        update_follows: true,
        reaches_releases: true,
        ..Self::DRY_RUN
    };

    /// `inlay:index:Transforms`.
    pub const TRANSFORMS: Self = Self { telling: Telling::OnlyAtOnce, ..Self::STACK };

    /// `inlay preview`.
    pub const OFFLINE: Self =
        Self { telling: Telling::AtTheEnd, update_follows: false, renders_charts: true, ..Self::STACK };

    /// `--policy-pack`, in a preview or an update.
    pub const POLICY: Self = Self {
        capabilities: Capabilities {
            default_level: Level::Mandatory,
            options: Err(
                "a policy can only read options: use `level: mandatory`, or run the step under `runtime: inlay`",
            ),
            omit: Err("a policy cannot drop a resource: use `level: mandatory` to block it"),
            secrecy: Ok(()),
            chart_outputs: Err("a policy is not shown a chart's inputs"),
            is_configured_later: true,
        },
        order: Order::RemediationsFirst,
        sight: Sight::Policy,
        telling: Telling::AtOnce,
        update_follows: true,
        ..Self::DRY_RUN
    };

    /// `pulumi policy analyze`.
    pub const POLICY_ON_STATE: Self = Self { sight: Sight::PolicyOnState, update_follows: false, ..Self::POLICY };

    /// `inlay check` with a policy.
    pub const POLICY_CHECK: Self = Self { telling: Telling::AtTheEnd, update_follows: false, ..Self::POLICY };
}

impl Sight {
    /// What cannot be seen of `resource`.
    pub(super) fn hidden(self, resource: &Resource) -> Hidden {
        let options = match self {
            Self::Source => OptionSet::default(),
            Self::Policy => OptionSet::matching(|option| !option.has(Trait::InPolicy)),
            Self::State | Self::Plan => OptionSet::matching(|option| option.state_key.is_none()),
            Self::PolicyOnState => OptionSet::matching(|it| !it.has(Trait::InPolicy) || it.state_key.is_none()),
        };
        // The Kubernetes provider registers its components without their inputs.
        let inputs = self != Self::Source && resource.renders_children() && resource.props.members().next().is_none();
        // Only a packaged component's inputs arrive as outputs. Of others, the engine says at most what the whole depends on.
        let has_outputs = self == Self::Source && resource.class == Class::Component;
        let dependencies = !has_outputs && (resource.depends_on().next().is_some() || options.contains("dependsOn"));
        Hidden { options, inputs, dependencies }
    }

    /// Whether a value that is unknown must be an encrypted secret.
    pub(super) fn is_stored(self) -> bool {
        matches!(self, Self::State | Self::PolicyOnState)
    }
}
