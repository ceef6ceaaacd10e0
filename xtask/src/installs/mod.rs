//! Installing inlay in each way that users do, and running the result.

mod from_source;
mod jobs;

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::support::stack::Stack;
use crate::support::tools::root;
use crate::{dist, files, host, progress, tools};

/// A way to install inlay.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Way {
    /// `cargo install --git`, from a commit of the working tree
    Git,
    /// `cargo install`, from what `cargo package` makes
    Package,
    /// `pulumi plugin install --file`, from what `cargo xtask dist` makes
    Archives,
}

/// Tries these ways, or all if there are none.
pub fn check(ways: &[Way]) -> Result<()> {
    tools::install(&["helm", "pulumi", "pulumi-language-yaml", "pulumi-resource-kubernetes"])?;
    let _lock = files::lock(&root().join("target/installs"))?;
    for way in if ways.is_empty() { Way::value_variants() } else { ways } {
        let (name, start) = (format!("{way:?}").to_lowercase(), Instant::now());
        progress::step("Trying", format!("the install from {name}"));
        let folder = tempfile::tempdir()?;
        way.install(folder.path()).and_then(jobs::check).with_context(|| format!("the install from {name} failed"))?;
        progress::step("Passed", format!("the install from {name}, in {}s", start.elapsed().as_secs()));
    }
    Ok(())
}

impl Way {
    /// A stack that has inlay as a command and as Pulumi's plugins. It needs `folder` to stay.
    fn install(self, folder: &Path) -> Result<Stack> {
        match self {
            Way::Git => Stack::new(&from_source::git(folder)?),
            Way::Package => Stack::new(&from_source::package(folder)?),
            Way::Archives => archives(folder),
        }
    }
}

fn archives(folder: &Path) -> Result<Stack> {
    dist::write(&host::build("release")?, folder)?;
    let stack = Stack::without_inlay()?;
    for kind in dist::KINDS {
        let mut install = stack.command("pulumi");
        install.args(["plugin", "install", kind, "inlay", dist::VERSION, "--file"]);
        stack.run(install.arg(folder.join(dist::archive_name(kind)?)))?.ok()?;
    }
    let plugin = format!("plugins/language-inlay-v{}/pulumi-language-inlay", dist::VERSION);
    stack.link_inlay(&stack.pulumi_home().join(plugin))?;
    Ok(stack)
}
