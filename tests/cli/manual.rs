//! Every link in the manual leads somewhere, and every example of steps in it runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use inlay::model::value::Value;
use inlay::yaml::{Dialect, Document};
use regex::Regex;

use super::schema::problems;
use crate::support::{blocks_of, folder, tools};

const OBJECTS: &str = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, \
                       spec: {template: {spec: {containers: [{name: web, image: 'nginx:1'}]}}}}";

fn pages() -> Vec<PathBuf> {
    let manual = std::fs::read_dir(tools::root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let manual = manual.filter(|page| page.extension().is_some_and(|ending| ending == "md"));
    manual
        .chain(["README.md", "examples/languages/README.md", "fuzz/README.md"].map(|it| tools::root().join(it)))
        .collect()
}

/// A page without its fenced blocks.
fn prose(page: &Path) -> String {
    std::fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Path) -> BTreeSet<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|letter| letter.is_alphanumeric() || "-_".contains(*letter)).collect()
    };
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_leads_somewhere_and_the_index_has_every_page() {
    let (link, mut broken) = (Regex::new(r"\]\(([^)#\s]*)(?:#([^)\s]+))?\)").unwrap(), Vec::new());
    let inline_code = Regex::new("`[^`\n]*`").unwrap();
    let index = prose(&tools::root().join("docs/README.md"));
    for page in pages() {
        let name = page.file_name().unwrap().to_str().unwrap();
        assert!(name == "README.md" || index.contains(&format!("]({name})")), "the index lacks {name}");
        let text = inline_code.replace_all(&prose(&page), "").into_owned();
        for found in link.captures_iter(&text).filter(|found| !found[1].starts_with("https://")) {
            let target = if found[1].is_empty() { page.clone() } else { page.parent().unwrap().join(&found[1]) };
            if !target.exists() || found.get(2).is_some_and(|anchor| !anchors(&target).contains(anchor.as_str())) {
                broken.push(format!("{name}: {}", &found[0]));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

/// Each list of steps in `value`, at any depth.
fn lists_of_steps(value: &Value) -> Vec<Value> {
    let is_step = |item: &Value| item.get("uses").and_then(Value::as_text).is_some_and(|uses| !uses.contains("@v"));
    match value.as_list() {
        Some(items) if items.iter().any(is_step) => vec![value.clone()],
        _ => value.members().flat_map(lists_of_steps).collect(),
    }
}

/// Steps that name the reader's own files are only held to the schema. Those with `${...}` are loaded, and the rest are run.
#[test]
fn every_example_of_steps_runs() {
    let mut count = 0;
    for page in pages() {
        for block in blocks_of(page.to_str().unwrap(), "yaml").iter().filter(|block| block.contains("uses:")) {
            let document = Document::parse(page.to_str().unwrap(), block.clone(), Dialect::Pulumi).unwrap();
            for steps in lists_of_steps(document.value()) {
                let file = inlay::yaml::render(
                    &[("transforms".to_owned(), steps)].into_iter().collect::<inlay::model::value::Map>().into(),
                );
                assert_eq!(problems(&file), [""; 0], "{}:\n{file}", page.display());
                if file.contains("./") || file.contains("uses: oci://") {
                    continue;
                }
                let stack = folder(&[("inlay.yaml", &file), ("in.yaml", OBJECTS)]);
                let run =
                    stack.inlay(if file.contains("${") { &["inspect", "inlay.yaml"] } else { &["check", "in.yaml"] });
                assert!(
                    run.code < 2 && !run.text().contains("ended early"),
                    "{}:\n{file}\n{}",
                    page.display(),
                    run.text()
                );
                count += 1;
            }
        }
    }
    assert!(count > 40, "only {count} examples were found");
}
