//! One step as it is written, the keys that do not go with its `uses`, and the pack that it names.

use std::sync::Arc;

use super::action::Callable;
use super::formula::Formula;
use super::home::Home;
use super::origin::Origin;
use super::parse;
use super::spec::StepSpec;
use super::uses::{ADMISSION, CHART_OUTPUTS, MIGRATE_CHART, OMIT, PackName, RELATIVE, REQUIRE, Uses};
use crate::base::diagnostic::Diagnostic;
use crate::model::value::Value;
use crate::pack::{self, Limits, Pack, PackFile};

/// One step as it is written.
pub(super) struct Written<'a> {
    pub spec: StepSpec,
    /// Its `with`, or an empty map.
    pub settings: Value,
    /// Its `when`.
    pub condition: Option<Arc<Formula>>,
    /// What its paths are relative to.
    pub home: &'a Home,
    pub origin: Origin,
}

impl Written<'_> {
    /// Refuses an `each` on a step that has no places, and a `$self` that has no `each`.
    pub(super) fn check_each(&self, uses: Uses<'_>) -> Result<(), Diagnostic> {
        let (problem, hint) = match (uses, &self.spec.each) {
            (Uses::Pack(..), None) => return parse::check_no_self(&self.settings, &self.origin.join("with")),
            (Uses::File(_), Some(_)) => ("a file of steps", "put it on the steps in that file"),
            (Uses::ChartOutputs | Uses::MigrateChart, Some(_)) => {
                ("a step that works on whole charts", "choose the charts with `match`")
            }
            (Uses::Admission, Some(_)) => {
                ("`admission`, which judges whole objects", "choose them with `match` or `when`")
            }
            (Uses::Pack(PackName::BuiltIn(OMIT), _), Some(_)) => {
                ("`omit`, which leaves out whole objects", "to take out a part, use `set` with `remove: [$self]`")
            }
            _ => return Ok(()),
        };
        Err(self
            .origin
            .join("each")
            .blame_key(Diagnostic::new(format!("`each` cannot be used on {problem}")).hint(hint)))
    }

    /// Refuses `related` on a step that has no rule to show those resources to.
    pub(super) fn check_related(&self, uses: Uses<'_>) -> Result<(), Diagnostic> {
        let hint = match uses {
            _ if self.spec.related.is_empty() => return Ok(()),
            Uses::File(_) => "put it on the steps in that file",
            Uses::Admission | Uses::ChartOutputs | Uses::MigrateChart | Uses::Pack(PackName::BuiltIn(OMIT), _) => {
                "a step with `related` only judges: use `require`, or a pack's rule"
            }
            Uses::Require | Uses::Pack(..) | Uses::Remote(..) => return Ok(()),
        };
        let misplaced = Diagnostic::new(format!("`related` cannot be used on `{}`", self.spec.uses));
        Err(self.origin.join("related").blame_key(misplaced.hint(hint)))
    }

    pub(super) fn check_verify(&self, uses: Uses<'_>) -> Result<(), Diagnostic> {
        if self.spec.verify.is_none() || matches!(uses, Uses::Remote(..)) {
            return Ok(());
        }
        let local = Diagnostic::new("only what comes from a registry has a signature").hint("pin a file with `sha256`");
        Err(self.origin.join("verify").blame_key(local))
    }

    /// For a step that inlay carries out itself.
    pub(super) fn refuse_digest(&self) -> Result<(), Diagnostic> {
        let Some(_) = self.spec.sha256 else { return Ok(()) };
        let pointless = Diagnostic::new(format!("`{}` is part of inlay, and has no digest", self.spec.uses));
        Err(self.origin.join("sha256").blame(pointless))
    }

    /// Refuses a file with this `digest`, if the step has pinned another.
    pub(super) fn check_digest(&self, digest: &str) -> Result<(), Diagnostic> {
        match &self.spec.sha256 {
            Some(pinned) if !pinned.eq_ignore_ascii_case(digest) => {
                let cause = format!("`{}` has the digest {digest}, not {pinned}", self.spec.uses);
                Err(self.origin.join("sha256").blame(Diagnostic::new(cause).hint("it is not the file that was pinned")))
            }
            _ => Ok(()),
        }
    }
}

/// Loads a built-in pack or a file, once that is known to be what the step has pinned.
pub(super) fn pack(name: PackName<'_>, written: &Written<'_>, limits: Limits) -> Result<Arc<dyn Callable>, Diagnostic> {
    let uses = written.origin.join("uses");
    let (label, file) = match name {
        PackName::Path(path) => {
            (path, written.home.file(path).and_then(|it| PackFile::read(&it).map_err(|it| it.hint(RELATIVE))))
        }
        PackName::Pulled(bytes) => (written.spec.uses.as_str(), Ok(PackFile::of(bytes.to_vec()))),
        PackName::BuiltIn(name) => (name, pack::built_in(name).ok_or_else(|| unknown_pack(name))),
    };
    let file = file.map_err(|error| uses.blame(error))?;
    written.check_digest(file.digest())?;
    Ok(Pack::load(label, &file, limits).map_err(|error| uses.blame(error))?)
}

fn unknown_pack(name: &str) -> Diagnostic {
    Diagnostic::new(format!("`{name}` is not a built-in pack, a `.wasm` pack or a `.yaml` file of steps"))
        .suggest(name, pack::built_in_names().chain([REQUIRE, ADMISSION, CHART_OUTPUTS, MIGRATE_CHART]))
}
