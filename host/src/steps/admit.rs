//! The step `admission`: Kubernetes' own admission policies, whose verdicts become findings and edits.

use std::cell::RefCell;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::exception::Exception;
use super::home::Home;
use super::origin::Origin;
use super::recognise::is_expression;
use super::{Obstacle, schema};
use crate::admission::{Denial, Library, Namespaces, Reviewer, Stopped, review};
use crate::base::diagnostic::Diagnostic;
use crate::model::call::{Finding, Note, Rule};
use crate::model::value::Value;
use crate::model::{ObjectType, Resource};

pub(super) const SUMMARY: &str = "Runs ValidatingAdmissionPolicy and MutatingAdmissionPolicy files";

/// The JSON Schema of its `with`.
pub(super) fn settings_schema() -> Json {
    json!({
        "type": "object",
        "properties": {
            "policies": {"type": "array", "items": {"type": "string"}, "minItems": 1,
                "description": "Files or folders: policies, bindings, and their params and Namespaces."},
            "workloads": {"type": "boolean", "description": "Hold each workload's pod template to the policies for Pods too."},
        },
        "required": ["policies"],
        "additionalProperties": false,
    })
}

pub(super) struct Admission {
    pub library: Library,
    /// One for each policy, by its name.
    pub rules: Vec<Rule>,
    takes_workloads: bool,
}

/// What the policies say of one resource.
#[derive(Default)]
pub(super) struct Admitted {
    pub mutated: Option<Value>,
    pub is_deferred: bool,
    pub findings: Vec<Finding>,
    /// The findings of bindings that only warn or audit.
    pub advice: Vec<Finding>,
    pub obstacles: Vec<Obstacle>,
    pub notes: Vec<Note>,
    pub matched_policies: Vec<String>,
    /// Each exception that has kept a policy from mutating or from being unjudged, and that policy.
    pub waived: Vec<(Arc<Exception>, String)>,
}

impl Admission {
    /// With these `settings`, which are written at `origin` in a file at `home`.
    pub(super) fn new(settings: &Value, home: &Home, origin: &Origin) -> Result<Self, Diagnostic> {
        if settings.contains(&|value| value.is_unknown() || value.is_secret() || is_expression(value)) {
            let cause =
                "policies are read before any resource, so these settings cannot be unknown, secret or computed";
            return Err(origin.blame(Diagnostic::new(cause)));
        }
        schema::check(&settings_schema(), settings, "`with`", origin)?;
        let named = settings.get("policies").into_iter().flat_map(Value::members).filter_map(Value::as_text);
        let blame = |diagnostic| origin.join("policies").blame(diagnostic);
        let paths = named.map(|path| home.file(path)).collect::<Result<Vec<_>, _>>().map_err(blame)?;
        let library = Library::read(&paths).map_err(blame)?;
        if library.names().next().is_none() {
            let none = Diagnostic::new("these files hold no ValidatingAdmissionPolicy or MutatingAdmissionPolicy");
            return Err(blame(none.hint("the kinds of Kyverno and Gatekeeper are not read")));
        }
        let rule = |name: &str| Rule {
            id: name.to_owned(),
            description: format!("the admission policy `{name}`"),
            ..Rule::default()
        };
        let rules = library.names().map(rule).collect();
        Ok(Self { library, rules, takes_workloads: settings.get("workloads").is_some_and(Value::is_true) })
    }

    /// Whether a policy could apply to resources of this type. `DeploymentPatch` may be a Deployment.
    pub(super) fn takes_type(&self, type_token: &str) -> bool {
        let types = [Some(type_token), type_token.strip_suffix("Patch")].into_iter().flatten();
        types.filter_map(ObjectType::parse).any(|it| self.library.concerns(it, self.takes_workloads))
    }

    /// All that decides what it does.
    pub(super) fn fingerprint(&self) -> Value {
        vec![self.library.content(), self.takes_workloads.into()].into()
    }

    /// `waiver` gives the exception that waives a policy for `resource`, if there is one.
    pub(super) fn admit(
        &self,
        resource: &Resource,
        namespaces: &Namespaces,
        waiver: &dyn Fn(&str) -> Option<Arc<Exception>>,
        may_go_on: &dyn Fn() -> bool,
    ) -> Result<Admitted, Stopped> {
        let waived = RefCell::new(Vec::<(Arc<Exception>, String)>::new());
        let is_waived = |policy: &str| {
            let Some(exception) = waiver(policy) else { return false };
            if waived.borrow().iter().all(|(_, earlier)| earlier != policy) {
                waived.borrow_mut().push((exception, policy.to_owned()));
            }
            true
        };
        let (library, takes_workloads) = (&self.library, self.takes_workloads);
        let verdicts =
            review(resource, &Reviewer { library, takes_workloads, namespaces, is_waived: &is_waived, may_go_on })?;

        let mut admitted =
            Admitted { mutated: verdicts.mutated, is_deferred: verdicts.is_deferred, ..Admitted::default() };
        for Denial { policy, path, message, is_decided, is_advisory } in verdicts.denials {
            let finding = Finding { rule: policy, path: path.to_string(), message, decided: is_decided };
            if is_advisory { &mut admitted.advice } else { &mut admitted.findings }.push(finding);
        }
        for (policy, need) in verdicts.unjudged.into_iter().filter(|(policy, _)| !is_waived(policy)) {
            admitted.obstacles.push(Obstacle::Policy { policy, need });
        }
        admitted.notes = verdicts.notes.into_iter().map(|message| Note { path: String::new(), message }).collect();
        admitted.waived = waived.take();
        admitted.matched_policies =
            verdicts.matched.into_iter().chain(admitted.waived.iter().map(|it| it.1.clone())).collect();
        Ok(admitted)
    }
}
