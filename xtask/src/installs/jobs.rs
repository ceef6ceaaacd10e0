//! What an installed inlay must do with nothing of the checkout's and no toolchain.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::support::stack::{Run, Stack};
use crate::support::tools::root;
use crate::{files, progress};

const PATCHED_IMAGE: &str = "nginx/nginx-ingress:2.3.1-patched";

const STEPS: &str = "transforms: [{uses: images, with: {mirror: {docker.io: mirror.test}}}]";
const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containers: [{image: nginx}]}\n";

/// Runs each job in `stack`, with an empty cache and only inlay, Pulumi and Helm on PATH.
pub fn check(stack: Stack) -> Result<()> {
    let (bin, cache) = (stack.bin(), stack.project().with_file_name("cache"));
    let stack = stack.with_env("PATH", bin).with_env("INLAY_CACHE_DIR", cache);
    stack.copy_from(root().join("examples/ingress"))?;
    says(&inlay(&stack, &["preview"])?.stdout, PATCHED_IMAGE)?;

    stack.write("inlay.yaml", STEPS)?;
    stack.write("pod.yaml", POD)?;
    says(&inlay(&stack, &["apply", "pod.yaml"])?.stdout, "mirror.test/library/nginx")?;

    for language in ["rust", "python", "typescript"] {
        new_pack(&stack, language)?;
    }

    progress::step("Running", "`pulumi preview`");
    stack.pulumi(&["config", "set", "kubernetes:renderYamlToDirectory", "rendered"])?.ok()?;
    let preview = stack.pulumi(&["preview", "--diff"])?.ok()?;
    says(&preview.text(), "inlay: patch-force: 4 matched, 4 changed")?;
    says(&preview.stdout, PATCHED_IMAGE)
}

/// Under the templates' own name, a new pack holds just what they do.
fn new_pack(stack: &Stack, language: &str) -> Result<()> {
    let (pack, templates) = (format!("{language}/teaching"), root().join("host/templates"));
    inlay(stack, &["new", &pack, "--language", language])?;
    let mut written: Vec<_> = contents(&stack.project().join(pack), |_| true)?.into_iter().map(|file| file.1).collect();
    for folder in [language, "shared"] {
        for (path, content) in contents(&templates.join(folder), files::is_source)? {
            let place = written.iter().position(|it| *it == content);
            written.swap_remove(place.with_context(|| format!("`inlay new` did not write {path}"))?);
        }
    }
    ensure!(written.is_empty(), "`inlay new` wrote {} files that are no templates", written.len());
    Ok(())
}

/// The path and the bytes of each wanted file below `folder`, through links.
fn contents(folder: &Path, wanted: fn(&DirEntry) -> bool) -> Result<Vec<(String, Vec<u8>)>> {
    let entries = WalkDir::new(folder).follow_links(true).into_iter().filter_entry(wanted);
    let entries = entries.collect::<Result<Vec<_>, _>>()?;
    let files = entries.iter().filter(|entry| entry.file_type().is_file());
    files.map(|file| Ok((file.path().display().to_string(), fs::read(file.path())?))).collect()
}

fn inlay(stack: &Stack, args: &[&str]) -> Result<Run> {
    progress::step("Running", format!("`inlay {}`", args.join(" ")));
    stack.run(stack.command("inlay").args(args))?.ok()
}

fn says(output: &str, text: &str) -> Result<()> {
    ensure!(output.contains(text), "`{text}` is not in:\n{output}");
    Ok(())
}
