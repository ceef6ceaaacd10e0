//! Which file imports which: each path is followed, through re-exports, to the file that defines its item.

use std::collections::BTreeMap;

use super::modules::{Crate, Form, Segments};

/// For each importing and imported file, the first path that makes it so.
pub type Imports = BTreeMap<(String, String), String>;

pub fn imports(code: &Crate) -> Imports {
    let mut imports = Imports::new();
    let mut resolver = Resolver { code, under_way: Vec::new() };
    for mention in &code.mentions {
        if mention.form == Form::ReExport {
            continue;
        }
        for target in resolver.resolve(&mention.module, &mention.path) {
            let file = match target {
                Target::Item(file) => file,
                // A glob may bring in traits, which no path names afterwards.
                Target::Module(module) if mention.form == Form::Glob => code.modules[&module].file.clone(),
                // Naming a module takes nothing from it. The paths that go on from that name do.
                Target::Module(_) | Target::Foreign => continue,
            };
            if file != mention.file {
                imports.entry((mention.file.clone(), file)).or_insert_with(|| mention.path.join("::"));
            }
        }
    }
    imports
}

/// What a path stands for.
enum Target {
    Module(Segments),
    /// An item, or a part of one, that this file defines.
    Item(String),
    /// Something of another crate or of a skipped module, or a local variable.
    Foreign,
}

struct Resolver<'a> {
    code: &'a Crate,
    /// The names that are being looked up, each with its module. `use diff::diff` leads back to its own name.
    under_way: Vec<(Segments, String)>,
}

impl Resolver<'_> {
    /// All that `path` may stand for where it is written in `module`.
    fn resolve(&mut self, module: &Segments, path: &[String]) -> Vec<Target> {
        let Some((first, rest)) = path.split_first() else { return Vec::new() };
        let mut targets = self.look_up(module, first);
        if targets.is_empty() {
            return vec![Target::Foreign];
        }
        for name in rest {
            // Where a module and a function share a name, a path can only go on through the module.
            let modules = modules_among(&targets);
            if modules.is_empty() {
                break;
            }
            targets.clear();
            for module in modules {
                let found = self.look_up(&module, name);
                if found.is_empty() {
                    // The code compiles, so a macro in that module defines the name.
                    targets.push(Target::Item(self.code.modules[&module].file.clone()));
                }
                targets.extend(found);
            }
        }
        targets
    }

    fn look_up(&mut self, module: &Segments, name: &str) -> Vec<Target> {
        match name {
            "crate" => return vec![Target::Module(Segments::new())],
            "self" => return vec![Target::Module(module.clone())],
            "super" => return vec![Target::Module(module[..module.len().saturating_sub(1)].to_vec())],
            _ => {}
        }
        let mut targets = self.defined(module, name);
        let search = (module.clone(), name.to_owned());
        if self.under_way.contains(&search) {
            return targets;
        }
        self.under_way.push(search);
        let names = &self.code.modules[module];
        for path in names.aliases.get(name).into_iter().flatten() {
            targets.extend(self.resolve(module, path));
        }
        if targets.is_empty() {
            for glob in &names.globs {
                for source in modules_among(&self.resolve(module, glob)) {
                    targets.extend(self.look_up(&source, name));
                }
            }
        }
        self.under_way.pop();
        targets
    }

    /// What `module` itself declares under `name`.
    fn defined(&self, module: &Segments, name: &str) -> Vec<Target> {
        let names = &self.code.modules[module];
        let mut targets = Vec::new();
        if names.children.contains(name) {
            let mut child = module.clone();
            child.push(name.to_owned());
            targets.push(if self.code.modules.contains_key(&child) { Target::Module(child) } else { Target::Foreign });
        }
        if names.items.contains(name) {
            targets.push(Target::Item(names.file.clone()));
        }
        targets
    }
}

fn modules_among(targets: &[Target]) -> Vec<Segments> {
    let mut modules = Vec::new();
    for target in targets {
        if let Target::Module(module) = target {
            modules.push(module.clone());
        }
    }
    modules
}
