//! The files of the Python and TypeScript SDKs import one another in no circle.
//!
//! Every import counts, also one that is only for types or is inside a function.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use super::circles::circles;
use crate::support::tools::root;

/// For each file of an SDK, the SDK's files that it imports. Files are named without their extension.
type Imports = BTreeMap<String, BTreeSet<String>>;

#[test]
fn the_python_sdk_has_no_import_circle() {
    let imports = read_imports("guest-sdk/python/inlay_sdk", ".py", python_imports);
    assert!(imports["__init__"].contains("_pack") && imports["_value"].contains("_host"), "{imports:#?}");
    assert_eq!(circles(&imports), Vec::<Vec<String>>::new());
}

#[test]
fn the_typescript_sdk_has_no_import_circle() {
    let imports = read_imports("guest-sdk/typescript/src", ".ts", typescript_imports);
    assert!(imports["index"].contains("pack") && imports["value"].contains("output"), "{imports:#?}");
    assert_eq!(circles(&imports), Vec::<Vec<String>>::new());
}

#[test]
fn each_form_of_python_import_is_seen() {
    let source = "
import json
import inlay_sdk._a as a
from typing import Any
from . import _b, _c as c  # a comment
from . import (
    _d,
    Pack,
)
from inlay_sdk._e import E
if TYPE_CHECKING:
    from ._f import F
def late():
    from inlay_sdk import _g
# from ._h import H
";
    assert_eq!(Vec::from_iter(python_imports(source)), ["__init__", "_a", "_b", "_c", "_d", "_e", "_f", "_g"]);
}

#[test]
fn each_form_of_typescript_import_is_seen() {
    let source = r#"
import * as host from "inlay:pack/host@0.1.0";
import type { A } from "./a.ts";
import {
  b,
} from "./b.ts";
import "./c.ts";
export * as d from "./d.ts";
type E = import("./e.ts").E;
import { Output } from "inlay-sdk";
// import { f } from "./f.ts";
"#;
    assert_eq!(Vec::from_iter(typescript_imports(source)), ["a", "b", "c", "d", "e", "index"]);
}

/// Fails on a subfolder or on an import of no file, since a circle through either would go unseen.
fn read_imports(folder: &str, extension: &str, parse: fn(&str) -> BTreeSet<String>) -> Imports {
    let mut imports = Imports::new();
    for entry in fs::read_dir(root().join(folder)).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(path.is_file() || name == "__pycache__", "this test does not read the subfolder {folder}/{name}");
        if let Some(file) = name.strip_suffix(extension) {
            imports.insert(file.to_owned(), parse(&fs::read_to_string(&path).unwrap()));
        }
    }
    for (file, imported) in &imports {
        for other in imported {
            assert!(imports.contains_key(other), "{folder}/{file}{extension} imports `{other}`, which is no file");
        }
    }
    imports
}

fn python_imports(source: &str) -> BTreeSet<String> {
    let mut files = BTreeSet::new();
    let mut lines = source.lines().map(without_python_comment);
    while let Some(line) = lines.next() {
        if let Some(modules) = line.strip_prefix("import ") {
            files.extend(python_names(modules).filter_map(python_file));
        } else if let Some(rest) = line.strip_prefix("from ")
            && let Some((module, names)) = rest.split_once(" import ")
        {
            if module != "." && module != "inlay_sdk" {
                files.extend(python_file(module));
                continue;
            }
            let mut names = names.to_owned();
            while names.starts_with('(') && !names.ends_with(')') {
                names += lines.next().unwrap();
            }
            // The SDK's modules are all private, so a public name is one that `__init__.py` exports.
            for name in python_names(names.trim_matches(['(', ')'])) {
                files.insert(if name.starts_with('_') { name } else { "__init__" }.to_owned());
            }
        }
    }
    files
}

fn without_python_comment(line: &str) -> &str {
    line.split('#').next().unwrap().trim()
}

/// The names in a list such as `a, b as c`, without their aliases.
fn python_names(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').filter_map(|item| item.split_whitespace().next())
}

/// The SDK's file that holds `module`, unless that is another package's.
fn python_file(module: &str) -> Option<String> {
    if module == "inlay_sdk" {
        return Some("__init__".to_owned());
    }
    module.strip_prefix("inlay_sdk.").or(module.strip_prefix('.')).map(str::to_owned)
}

/// The formatter puts every module's name in double quotes, on the line of its `from` or `import`.
fn typescript_imports(source: &str) -> BTreeSet<String> {
    let mut files = BTreeSet::new();
    for line in source.lines().filter(|line| !line.trim_start().starts_with("//")) {
        for opening in ["from \"", "import \"", "import(\""] {
            for rest in line.split(opening).skip(1) {
                let module = rest.split('"').next().unwrap();
                if module == "inlay-sdk" {
                    files.insert("index".to_owned());
                } else if module.starts_with('.') {
                    files.insert(module.trim_start_matches("./").trim_end_matches(".ts").to_owned());
                }
            }
        }
    }
    files
}
