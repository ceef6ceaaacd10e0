//! Generates the wire types from `proto/`, without needing `protoc`, and lists the files in `templates/`.

use std::error::Error;
use std::path::{Path, PathBuf};

/// What tools leave among sources.
const LEFTOVERS: [&str; 3] = ["__pycache__", "node_modules", "target"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let descriptors = protox::compile(["pulumi.proto"], ["proto"])?;
    tonic_prost_build::configure().bytes(".").btree_map(".").build_transport(false).compile_fds(descriptors)?;

    println!("cargo::rerun-if-changed=templates");
    let mut table = String::from("&[\n");
    for file in files(Path::new("templates"))? {
        // Cargo packages no folder that holds a `Cargo.toml`, and a `.gitignore` would apply to the templates.
        let name = file.strip_prefix("templates")?.to_string_lossy().replace("/dot-", "/.");
        let (name, source) = (name.trim_end_matches(".in"), format!("/{}", file.display()));
        table += &format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {source:?}))),\n");
    }
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("templates.rs"), table + "]")?)
}

/// The source files below `folder`, in order and through links.
fn files(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') || name.ends_with(".wasm") || LEFTOVERS.contains(&name.as_str()) {
            continue;
        }
        if entry.path().is_dir() { found.extend(files(&entry.path())?) } else { found.push(entry.path()) }
    }
    found.sort();
    Ok(found)
}
