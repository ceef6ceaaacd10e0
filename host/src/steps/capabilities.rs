//! What steps can ask of a way in.

use super::Level;

/// What a way in can carry out. For what it cannot, it names the alternative.
#[derive(Clone, Copy, Debug)]
pub struct Capabilities {
    /// The level of a step that names none.
    pub default_level: Level,
    /// Changing options.
    pub options: Result<(), &'static str>,
    /// Leaving a resource out.
    pub omit: Result<(), &'static str>,
    /// Storing a value as a secret.
    pub secrecy: Result<(), &'static str>,
    /// The step `chart-outputs`.
    pub chart_outputs: Result<(), &'static str>,
    /// Whether a configuration may still give a step the settings that its pack requires.
    pub is_configured_later: bool,
}

impl Capabilities {
    /// Everything can be carried out.
    pub const ALL: Self = Self {
        default_level: Level::Remediate,
        options: Ok(()),
        omit: Ok(()),
        secrecy: Ok(()),
        chart_outputs: Ok(()),
        is_configured_later: false,
    };
}
