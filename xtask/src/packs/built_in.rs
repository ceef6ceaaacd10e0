//! The packs that are checked in and built into the binary, and the record of their sources.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::{Components, EXAMPLES, component_path, names_in, write_components};
use crate::files;

/// Where they are checked in.
pub const FOLDER: &str = "host/packs";

const RECORD: &str = "host/packs/sources.sha256";
const HEADER: &str = "# Written by `cargo xtask packs --update`: pack, digest of its sources, digest of its .wasm.\n";

/// The example that shows a user's own pack.
const NOT_BUILT_IN: &str = "teaching";

/// What every pack is built from, besides its own folder.
const SHARED_SOURCES: [&str; 3] = ["guest-sdk/rust/Cargo.toml", "guest-sdk/rust/src", "wit"];

/// Checks in the built-in ones of these freshly built components, and records their sources.
pub fn update(root: &Path, mut components: Components) -> Result<()> {
    let names = names(root)?;
    components.retain(|name, _| names.contains(name));
    write_components(&root.join(FOLDER), &components)?;
    let mut record = HEADER.to_owned();
    for name in &names {
        record += &record_line(root, name)?;
        record.push('\n');
    }
    files::write(&root.join(RECORD), record.as_bytes())
}

fn names(root: &Path) -> Result<Vec<String>> {
    let mut names = names_in(&root.join(EXAMPLES))?;
    names.retain(|name| name != NOT_BUILT_IN);
    Ok(names)
}

/// What the record would say of a pack as it is now.
fn record_line(root: &Path, name: &str) -> Result<String> {
    let own = ["Cargo.toml", "src"].map(|path| format!("{EXAMPLES}/{name}/{path}"));
    let mut sources: Vec<_> = own.iter().map(String::as_str).chain(SHARED_SOURCES).map(PathBuf::from).collect();
    // A digest holds only a link's text, and packs share a module by linking to it.
    for link in files::list(&root.join(&own[1]))?.iter().filter(|path| path.is_symlink()) {
        sources.push(link.canonicalize()?.strip_prefix(root.canonicalize()?)?.to_owned());
    }
    let sources = files::digest(root, &sources)?;
    let component = fs::read(component_path(&root.join(FOLDER), name))?;
    Ok(format!("{name} {sources} {}", hex::encode(Sha256::digest(component))))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::os::unix::fs::symlink;

    use tempfile::TempDir;

    use super::super::component_names;
    use super::*;
    use crate::support::tools::root;

    /// The packs on which the sources, the checked-in component and the record disagree.
    fn stale(root: &Path) -> Vec<String> {
        let record = fs::read_to_string(root.join(RECORD)).unwrap_or_default();
        let lines: Vec<_> = record.lines().filter(|it| !it.starts_with('#')).collect();
        let mut packs = BTreeSet::from_iter(names(root).unwrap());
        packs.extend(component_names(&root.join(FOLDER)).unwrap());
        packs.extend(lines.iter().filter_map(|line| Some(line.split_once(' ')?.0.to_owned())));
        packs.retain(|name| !record_line(root, name).is_ok_and(|line| lines.contains(&&*line)));
        packs.into_iter().collect()
    }

    #[test]
    fn checked_in_packs_match_their_sources() {
        let stale = stale(&root()).join(", ");
        assert!(
            stale.is_empty(),
            "{FOLDER} is out of date for {stale}; run `cargo xtask packs --update` and commit the result"
        );
    }

    /// A repository with the up-to-date built-in packs `a` and `b`.
    fn repository() -> TempDir {
        let folder = TempDir::new().unwrap();
        let mut components = Components::new();
        for name in ["a", "b", NOT_BUILT_IN] {
            write(&folder, &format!("{EXAMPLES}/{name}/Cargo.toml"));
            write(&folder, &format!("{EXAMPLES}/{name}/src/lib.rs"));
            components.insert(name.to_owned(), name.into());
        }
        for path in ["guest-sdk/rust/Cargo.toml", "guest-sdk/rust/src/lib.rs", "wit/pack.wit", "elsewhere/file"] {
            write(&folder, path);
        }
        let link = folder.path().join("guest-sdk/rust/src/link");
        symlink("../../../elsewhere", link).unwrap();
        write(&folder, "examples/packs/a/src/shared.rs");
        symlink("../../a/src/shared.rs", folder.path().join("examples/packs/b/src/shared.rs")).unwrap();
        update(folder.path(), components).unwrap();
        folder
    }

    /// Makes a file, or changes it.
    fn write(folder: &TempDir, path: &str) {
        let path = folder.path().join(path);
        let content = fs::read_to_string(&path).unwrap_or_default() + "text";
        files::write(&path, content.as_bytes()).unwrap();
    }

    #[test]
    fn a_change_makes_exactly_the_packs_that_it_concerns_stale() {
        let cases: [(&str, &[&str]); 13] = [
            ("examples/packs/a/src/lib.rs", &["a"]),
            ("examples/packs/a/src/new.rs", &["a"]),
            ("examples/packs/a/src/shared.rs", &["a", "b"]),
            ("examples/packs/b/Cargo.toml", &["b"]),
            ("examples/packs/new/Cargo.toml", &["new"]),
            ("guest-sdk/rust/src/lib.rs", &["a", "b"]),
            ("wit/pack.wit", &["a", "b"]),
            ("host/packs/a.wasm", &["a"]),
            ("host/packs/stray.wasm", &["stray"]),
            ("examples/packs/a/README.md", &[]),
            ("examples/packs/a/src/.lib.rs.swp", &[]),
            ("examples/packs/teaching/src/lib.rs", &[]),
            ("elsewhere/file", &[]),
        ];
        for (path, expected) in cases {
            let folder = repository();
            write(&folder, path);
            assert_eq!(stale(folder.path()), expected, "after writing {path}");
        }
    }

    #[test]
    fn an_update_drops_a_pack_whose_source_is_gone() {
        let folder = repository();
        let root = folder.path();
        files::remove(&root.join(EXAMPLES).join("b")).unwrap();
        assert_eq!(stale(root), ["b"]);
        update(root, Components::from([("a".into(), "a".into())])).unwrap();
        assert!(stale(root).is_empty());
        assert_eq!(component_names(&root.join(FOLDER)).unwrap(), ["a"]);
    }
}
