//! Events as Pulumi's own policy output, which names the policy and the resource itself.

use std::collections::HashMap;

use super::gap_text::{gap_message, remedy};
use super::text::{guidance_lines, headline};
use super::{Affected, Consequence, Event, Failure, Gap, Line, Unjudged};
use crate::base::terminal::printable;
use crate::model::call::Severity;
use crate::steps::{Exemption, Finding, Level, Outcome};

/// A violation in Pulumi's policy output.
pub struct Violation {
    /// The step, which Pulumi knows as a policy.
    pub step: String,
    /// The resource, or nothing for the stack.
    pub urn: String,
    /// What to say, which is safe to print.
    pub message: String,
    /// Whether it is mandatory.
    pub blocks: bool,
    /// How much it matters, if its rule says.
    pub severity: Option<Severity>,
}

impl Violation {
    fn new(step: &str, urn: &str, message: &str, blocks: bool) -> Self {
        Self {
            step: step.to_owned(),
            urn: urn.to_owned(),
            message: printable(message).into_owned(),
            blocks,
            severity: None,
        }
    }

    /// Puts it on the resource `urn`, and has it say that it is about the one with this `label`.
    pub fn move_to(&mut self, urn: &str, label: &str) {
        let label = printable(label);
        if !self.message.starts_with(&*label) {
            self.message = format!("{label}: {}", self.message);
        }
        urn.clone_into(&mut self.urn);
    }
}

/// The violations that `event` is. One that is none belongs in the log.
pub fn violations(event: &Event, update_follows: bool) -> Vec<Violation> {
    match event {
        Event::Finding { step, subject, finding } => {
            let message = finding_message(finding, update_follows);
            let mut violation = Violation::new(&step.name, &subject.urn, &message, finding.blocks);
            // Pulumi shows the severity itself. It has a place for the rest only on a whole policy, and does not print that.
            let mut guidance = step.guidance(&finding.rule);
            violation.severity = guidance.severity.take();
            for line in guidance_lines(&guidance).iter().filter(|_| finding.decided) {
                violation.message += &format!("\n{}", printable(line));
            }
            vec![violation]
        }
        Event::Unjudged(unjudged) => unjudged_violations(unjudged),
        Event::DroppedRemediation { step, subject, .. } => {
            vec![Violation::new(&step.name, &subject.urn, &headline(event), true)]
        }
        Event::StepTotal { step, blocks: true, .. } => {
            vec![Violation { message: Line::of(event).text, ..Violation::new(&step.name, "", "", true) }]
        }
        Event::NoSteps => vec![Violation::new("inlay", "", &headline(event), true)],
        _ => Vec::new(),
    }
}

/// Has those of `violations` that are about one of a Release's `objects` name it, and puts them on the Release.
///
/// The engine knows no such object, and shows a violation under the resource that it asked about.
pub fn move_to_release(violations: &mut [Violation], release: &str, objects: &[Outcome]) {
    let labels: HashMap<_, _> = objects.iter().map(|object| (&object.resource.urn, object.resource.label())).collect();
    for violation in violations {
        let Some(label) = labels.get(&violation.urn) else { continue };
        violation.move_to(release, label);
    }
}

/// A violation that does not block for each use of an exception.
pub fn exemptions(outcome: &Outcome) -> Vec<Violation> {
    let mut violations = Vec::new();
    for done in &outcome.steps {
        for Exemption { exception, rule } in &done.exemptions {
            let from = rule.as_ref().map(|rule| format!(" from {rule}")).unwrap_or_default();
            let message = format!("excepted{from}: {}", exception.reason);
            violations.push(Violation::new(&done.step.name, &outcome.resource.urn, &message, false));
        }
    }
    violations
}

/// The violation that blocks a resource once a step has failed.
pub fn of_failure(failure: &Failure, urn: &str) -> Option<Violation> {
    let Failure::Step(failed, _) = failure.unredacted() else { return None };
    Some(Violation { message: failure.to_string(), ..Violation::new(&failed.step, urn, "", true) })
}

fn finding_message(Finding { rule, path, message, level, decided, blocks }: &Finding, update_follows: bool) -> String {
    let standing = if *decided {
        ""
    } else if update_follows && !blocks && *level != Level::Advisory {
        "undecided until the update, which enforces it: "
    } else {
        "undecided: "
    };
    let place = if path.is_empty() { String::new() } else { format!(" at {path}") };
    format!("{standing}{rule}{place}: {message}")
}

fn unjudged_violations(Unjudged { gap, subject, steps }: &Unjudged) -> Vec<Violation> {
    let message = match gap {
        Gap::ReleaseNotCovered(_) => format!("{}. {}", gap_message(gap, subject), remedy(gap)),
        _ => gap_message(gap, subject),
    };
    let mut violations = Vec::new();
    for Affected { step, consequence } in steps {
        let message = match consequence {
            Consequence::Excepted(reason) => format!("{message} (excepted: {reason})"),
            _ => message.clone(),
        };
        violations.push(Violation::new(step, &subject.urn, &message, consequence.blocks()));
    }
    violations
}
