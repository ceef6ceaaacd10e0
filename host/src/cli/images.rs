//! `inlay images`.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::environment::Environment;
use super::sources::Sources;
use super::{check, output};
use crate::base::diagnostic::Diagnostic;
use crate::front::offline::{Preview, StackChoice};
use crate::report::{Event, Line, Severity, Summary, Verdict};
use crate::run::Profile;
use crate::steps::Steps;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    choice: Choice,
    /// Print the images and the leftovers as JSON
    #[arg(long)]
    json: bool,
}

/// What to look for images in.
#[derive(clap::Args)]
pub(super) struct Choice {
    #[command(flatten)]
    pub sources: Sources,
    /// For a project, the stack whose config to read [default: the only one, or else dev]
    #[arg(short, long)]
    stack: Option<String>,
    /// For a project's folder, the Kubernetes version to render charts for [default: Helm's own]
    #[arg(long, value_name = "VERSION")]
    kube_version: Option<String>,
}

pub(super) fn run(Arguments { choice, json }: &Arguments, environment: &Environment) -> anyhow::Result<Verdict> {
    let (list, summary) = choice.list(choice.sources.folder(), environment)?;
    if let Some(list) = list {
        output::data(&[if *json { format!("{:#}\n", list.to_json()) } else { list.lines() }])?;
        for (resource, path, message) in &list.leftovers {
            output::line(&Line::new(Severity::Warning, &format!("`{resource}` at `{path}`: {message}")));
        }
    }
    Ok(output::conclude(&summary))
}

impl Choice {
    /// The images of the `project` in that folder, or else of the inputs. There is no list if the run has failed.
    pub(super) fn list(
        &self,
        project: Option<&Path>,
        environment: &Environment,
    ) -> anyhow::Result<(Option<List>, Summary)> {
        let reporter = environment.reporter(false).with_report();
        let stack =
            StackChoice { name: self.stack.clone(), config: Vec::new(), kube_version: self.kube_version.clone() };
        let (names, mut summary) = if let Some(folder) = project {
            let mut preview = Preview::load(folder, &stack)?;
            (have_images_listed(preview.steps_mut())?, preview.run(reporter).1)
        } else {
            let (mut steps, _, inputs) = check::load(&self.sources, &stack)?;
            (have_images_listed(&mut steps)?, check::judge(steps, Profile::DRY_RUN, &inputs, reporter, environment)?)
        };
        let Some(report) = summary.report.as_ref().filter(|_| summary.is_complete) else { return Ok((None, summary)) };
        let list = List::of(&serde_json::from_str(&report.to_json())?, &names);
        // What the other steps find is for `inlay check` to say.
        summary.events.retain(|event| matches!(event, Event::Unjudged(_) | Event::Shortfall { .. }));
        summary.verdict = if summary.events.iter().any(Event::blocks) { Verdict::Blocked } else { Verdict::Passed };
        Ok((Some(list), summary))
    }
}

/// Has each `images` step log what it mirrors. Returns their names.
fn have_images_listed(steps: &mut Steps) -> Result<Vec<String>, Diagnostic> {
    let mut names = Vec::new();
    for step in &mut steps.list {
        if let Some(listing) = step.listing_images() {
            *step = Arc::new(listing?);
            names.push(step.name.clone());
        }
    }
    let none = || Diagnostic::new("no step uses `images`").hint("add one whose `mirror` says where each registry goes");
    if names.is_empty() { Err(none()) } else { Ok(names) }
}

#[derive(Default)]
pub(super) struct List {
    /// Those whose digests come from the lock.
    pub pinned: BTreeSet<String>,
    /// Each source, and its target.
    images: BTreeSet<(String, String)>,
    /// The resource, the path and the message of each.
    leftovers: BTreeSet<(String, String, String)>,
}

impl List {
    /// From what the `steps` with these names have said in `report`.
    fn of(report: &Json, steps: &[String]) -> Self {
        let (mut list, text) = (Self::default(), |json: &Json| json.as_str().unwrap_or_default().to_owned());
        for resource in report["resources"].as_array().into_iter().flatten().filter(|it| it["omitted"] != true) {
            let own = |key: &str| {
                resource[key].as_array().into_iter().flatten().filter(|it| steps.contains(&text(&it["step"])))
            };
            for note in own("notes") {
                let message = text(&note["message"]);
                if let Some(image) = message.strip_prefix("pin ") {
                    list.pinned.insert(image.to_owned());
                    continue;
                }
                match message.strip_prefix("copy ").and_then(|pair| pair.split_once(' ')) {
                    Some((source, target)) => list.images.insert((source.to_owned(), target.to_owned())),
                    None => list.leftovers.insert((text(&resource["name"]), text(&note["path"]), message)),
                };
            }
            let unknown = own("changes").filter(|change| change["after"].get("fn::unknown").is_some());
            for place in unknown.chain(own("deferred")) {
                list.leftovers.insert((
                    text(&resource["name"]),
                    text(&place["path"]),
                    "this is not known yet".to_owned(),
                ));
            }
        }
        list
    }

    fn lines(&self) -> String {
        self.images.iter().map(|(source, target)| format!("{source} {target}\n")).collect()
    }

    fn to_json(&self) -> Json {
        let images = self.images.iter().map(|(source, target)| json!({"source": source, "target": target}));
        let leftovers =
            self.leftovers.iter().map(|(name, path, message)| json!({"name": name, "path": path, "message": message}));
        json!({"images": images.collect::<Json>(), "leftovers": leftovers.collect::<Json>()})
    }
}
