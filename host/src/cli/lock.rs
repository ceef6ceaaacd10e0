//! `inlay lock`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::environment::Environment;
use super::images::{self, List};
use super::output;
use crate::author::StepFile;
use crate::base::diagnostic::Diagnostic;
use crate::project::Project;
use crate::registry::{self, Digest, Lock, Reference};
use crate::report::{Line, Severity, Verdict};
use crate::steps::{Survey, lists_in};
use crate::yaml::Document;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Resolve again what is locked already
    #[arg(long)]
    update: bool,
    #[command(flatten)]
    images: images::Choice,
}

pub(super) fn run(arguments: &Arguments, environment: &Environment) -> anyhow::Result<Verdict> {
    let sources = &arguments.images.sources;
    let folder = sources.folder().unwrap_or(sources.folder_of_steps());
    let old = Lock::read(folder)?;
    let mut new = Lock::empty(folder);

    let mut resolve = |reference: &Reference| match &reference.digest {
        Some(stated) => Ok(Some(stated.clone())),
        None => digest_of(reference, &old.artifacts, &mut new.artifacts, arguments.update).map(Some),
    };
    let mut survey = Survey::new(&mut resolve);
    for file in files_of_steps(folder, sources.config().ok())? {
        survey.add(&file)?;
    }
    if survey.pins_images {
        // Other stacks and other inputs share the lock, so an image that is not met here stays.
        new.images = old.images.clone();
        // The steps must load to tell their images, and the file must stay as it is until all has gone well.
        let Some(list) = new.on_trial(|| images_to_pin(&arguments.images, folder, environment))? else {
            return Ok(Verdict::BadInput);
        };
        let mut resolved = BTreeMap::new();
        for image in &list.pinned {
            digest_of(&Reference::of_image(image)?, &old.images, &mut resolved, arguments.update)?;
        }
        new.images.extend(resolved);
    }
    if new != old {
        new.write()?;
    }
    tell_changes(&old, &new);
    Ok(Verdict::Passed)
}

/// The digest of a tag, which `new` then has. It stays that in `old`, unless it is to be updated.
fn digest_of(
    reference: &Reference,
    old: &BTreeMap<String, Digest>,
    new: &mut BTreeMap<String, Digest>,
    update: bool,
) -> Result<Digest, Diagnostic> {
    let name = reference.to_string();
    let known = new.get(&name).or(old.get(&name).filter(|_| !update)).cloned();
    let digest = known.map_or_else(|| registry::resolve(reference), Ok)?;
    new.insert(name, digest.clone());
    Ok(digest)
}

/// All the files of steps in `folder` share its lock. The `named` one, and Pulumi's own, must be readable.
fn files_of_steps(folder: &Path, named: Option<&Path>) -> Result<Vec<PathBuf>, Diagnostic> {
    let entries = std::fs::read_dir(folder.join(".")).map_err(|error| Diagnostic::unreadable(folder, &error))?;
    let mut files: Vec<_> = entries.flatten().map(|entry| folder.join(entry.file_name())).collect();
    files.sort();
    files.retain(|file| {
        StepFile::is_named_by(file) && Document::read(file).is_ok_and(|it| !lists_in(it.value()).is_empty())
    });
    files.extend(named.filter(|file| file.parent() == Some(folder) && file.is_file()).map(Path::to_owned));
    files.extend(StepFile::in_folder(folder).into_iter().chain(Project::file_in(folder)));
    if files.is_empty() {
        let none = Diagnostic::new(format!("no file in `{}` holds steps", folder.join(".").display()));
        return Err(none.hint("name the folder of a project or a policy, or a file of steps with `-c`"));
    }
    Ok(files)
}

/// Nothing if the run has failed, which it has then said.
fn images_to_pin(choice: &images::Choice, folder: &Path, environment: &Environment) -> anyhow::Result<Option<List>> {
    let project = Project::file_in(folder).filter(|_| !choice.sources.names_inputs()).map(|_| folder);
    anyhow::ensure!(
        project.is_some() || choice.sources.names_inputs(),
        "a step has `pin`, so name the manifests or the export whose images are to be locked, or `-` for standard input"
    );
    let (list, summary) = choice.list(project, environment)?;
    if list.is_none() || !summary.events.is_empty() {
        output::conclude(&summary);
    }
    Ok(list)
}

fn tell_changes(old: &Lock, new: &Lock) {
    let tell = |text: String| output::line(&Line::new(Severity::Info, &text));
    for (old, new) in [(&old.artifacts, &new.artifacts), (&old.images, &new.images)] {
        for (name, digest) in new.iter().filter(|(name, digest)| old.get(*name) != Some(digest)) {
            tell(format!("{} {name} {digest}", if old.contains_key(name) { "Updated" } else { "Locked" }));
        }
        for name in old.keys().filter(|name| !new.contains_key(*name)) {
            tell(format!("Removed {name}"));
        }
    }
    if new == old {
        tell(format!("{} needs no change", new.file.display()));
    }
}
