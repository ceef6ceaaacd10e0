//! The subcommands.

use clap::{Parser, Subcommand};

use super::{apply, build, cache, check, completions, help, images, inspect, install, lock, new, preview, push, test};
use crate::sys::streams;

/// Runs Pulumi transforms and policies that are compiled to WebAssembly.
#[derive(Parser)]
#[command(name = "inlay", version, after_help = help::INLAY)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Show what the steps do to a Pulumi YAML program, with no Pulumi, cluster or credentials
    #[command(after_help = help::PREVIEW)]
    Preview(preview::Arguments),
    /// Patch a stream of Kubernetes manifests, or a KRM function's ResourceList
    #[command(after_help = help::APPLY)]
    Apply(apply::Arguments),
    /// List what the steps find in manifests, a `pulumi stack export` or a `pulumi preview --json`
    #[command(after_help = help::CHECK)]
    Check(check::Arguments),
    /// List the images that the step `images` mirrors, in manifests, an export or a project's folder
    #[command(after_help = help::IMAGES)]
    Images(images::Arguments),
    /// Publish a pack, or a file of steps with all that it uses, to a registry
    #[command(after_help = help::PUSH)]
    Push(push::Arguments),
    /// Write the digests of `oci://` tags and of pinned images into inlay.lock
    #[command(after_help = help::LOCK)]
    Lock(lock::Arguments),
    /// Show or clear the cache of compiled packs and downloads
    #[command(after_help = help::CACHE)]
    Cache(cache::Arguments),
    /// Link this binary into the plugin folders of Pulumi and Helm 4
    #[command(after_help = help::INSTALL)]
    Install(install::Arguments),
    /// Make a pack, with test cases that pass
    #[command(after_help = help::NEW)]
    New(new::Arguments),
    /// Compile a pack to a WebAssembly component
    #[command(after_help = help::BUILD)]
    Build(build::Arguments),
    /// Run the cases of a pack or of steps, and check idempotence and that previews are true
    #[command(after_help = help::TEST)]
    Test(test::Arguments),
    /// Show a pack's transforms, types, rules, settings and digest, or a file's steps
    #[command(after_help = help::INSPECT)]
    Inspect(inspect::Arguments),
    /// Print the JSON Schema with which an editor checks and completes `transforms:`
    #[command(after_help = help::SCHEMA)]
    Schema,
    /// Print a script that completes inlay's commands and options in a shell
    #[command(after_help = help::COMPLETIONS)]
    Completions(completions::Arguments),
}

/// Helm 3 and kustomize start an executable with no arguments and pipe objects to it, which means `apply`.
pub(super) fn parse() -> Result<Arguments, clap::Error> {
    if std::env::args_os().len() == 1 && streams::is_stdin_redirected() {
        Arguments::try_parse_from(["inlay", "apply"])
    } else {
        Arguments::try_parse()
    }
}
