//! A crate as its modules, the names in each, and every path that its code mentions. Test code is left out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::buffer::{Cursor, TokenBuffer};
use syn::visit::{self, Visit};
use syn::{Attribute, Ident, ImplItem, Item, UseTree, Visibility};
use walkdir::WalkDir;

/// The text of each file, by its path below `src`.
pub type Sources = BTreeMap<String, String>;

/// The segments of a Rust path. That of a module starts below the root, which has none.
pub type Segments = Vec<String>;

/// Reads the Rust files in `folder`, without following links.
pub fn read_sources(folder: &Path) -> Sources {
    let mut sources = Sources::new();
    for entry in WalkDir::new(folder) {
        let entry = entry.unwrap();
        if entry.file_type().is_file() && entry.path().extension().is_some_and(|extension| extension == "rs") {
            let name = entry.path().strip_prefix(folder).unwrap().to_string_lossy().replace('\\', "/");
            sources.insert(name, std::fs::read_to_string(entry.path()).unwrap());
        }
    }
    sources
}

pub struct Crate {
    pub sources: Sources,
    pub modules: BTreeMap<Segments, Module>,
    pub mentions: Vec<Mention>,
}

/// The names in one module. Those that a function declares or imports count as its module's.
#[derive(Default)]
pub struct Module {
    pub file: String,
    pub children: BTreeSet<String>,
    pub items: BTreeSet<String>,
    /// What each name that a `use` brings in stands for. Under `cfg`, or in different namespaces, there are several.
    pub aliases: BTreeMap<String, Vec<Segments>>,
    pub globs: Vec<Segments>,
}

/// A path as it is written.
pub struct Mention {
    pub file: String,
    pub module: Segments,
    pub path: Segments,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// In code, or in a private `use`.
    Plain,
    /// Before the `*` of a private `use`.
    Glob,
    /// In a `use` with any kind of `pub`.
    ReExport,
}

impl Crate {
    /// Follows the `mod` lines from `lib.rs` and `main.rs`, except those that name a `skipped` module.
    pub fn parse(sources: Sources, skipped: &[&str]) -> Self {
        let mut reader = Reader {
            sources: &sources,
            skipped,
            file: String::new(),
            module: Segments::new(),
            modules: BTreeMap::new(),
            mentions: Vec::new(),
        };
        reader.read_file("lib.rs");
        if sources.contains_key("main.rs") {
            // The binary is a crate of its own, so it gets a name that no module of the library can have.
            reader.module.push("main.rs".to_owned());
            reader.read_file("main.rs");
        }
        let Reader { modules, mentions, .. } = reader;
        Self { sources, modules, mentions }
    }
}

struct Reader<'a> {
    sources: &'a Sources,
    skipped: &'a [&'a str],
    /// The file and the module that are being read.
    file: String,
    module: Segments,
    modules: BTreeMap<Segments, Module>,
    mentions: Vec<Mention>,
}

impl Reader<'_> {
    fn read_file(&mut self, file: &str) {
        let syntax = syn::parse_file(&self.sources[file]).unwrap_or_else(|error| panic!("{file}: {error}"));
        let outer = std::mem::replace(&mut self.file, file.to_owned());
        self.current().file = file.to_owned();
        if !is_for_tests(&syntax.attrs) {
            self.visit_file(&syntax);
        }
        self.file = outer;
    }

    fn current(&mut self) -> &mut Module {
        self.modules.entry(self.module.clone()).or_default()
    }

    fn file_of_current(&self) -> String {
        let stem = self.module.join("/");
        for file in [format!("{stem}.rs"), format!("{stem}/mod.rs")] {
            if self.sources.contains_key(&file) {
                return file;
            }
        }
        panic!("{} declares `{stem}`, which has no file of that name; links and `#[path]` are not followed", self.file)
    }

    fn mention(&mut self, path: Segments, form: Form) {
        self.mentions.push(Mention { file: self.file.clone(), module: self.module.clone(), path, form });
    }

    /// Reads the part of a `use` that follows `path`.
    fn read_use(&mut self, mut path: Segments, tree: &UseTree, is_public: bool) {
        match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                self.read_use(path, &step.tree, is_public);
            }
            UseTree::Group(group) => {
                for branch in &group.items {
                    self.read_use(path.clone(), branch, is_public);
                }
            }
            UseTree::Name(leaf) => self.add_alias(path, &leaf.ident, None, is_public),
            UseTree::Rename(leaf) => self.add_alias(path, &leaf.ident, Some(&leaf.rename), is_public),
            UseTree::Glob(_) => {
                self.current().globs.push(path.clone());
                self.mention(path, if is_public { Form::ReExport } else { Form::Glob });
            }
        }
    }

    fn add_alias(&mut self, mut path: Segments, last: &Ident, rename: Option<&Ident>, is_public: bool) {
        if last != "self" {
            path.push(last.to_string());
        }
        let name = match rename {
            Some(rename) => rename.to_string(),
            None => path.last().unwrap().clone(),
        };
        self.current().aliases.entry(name).or_default().push(path.clone());
        self.mention(path, if is_public { Form::ReExport } else { Form::Plain });
    }

    /// Finds the paths in the arguments of a macro or an attribute, which have no grammar to parse them by.
    fn read_tokens(&mut self, mut cursor: Cursor<'_>) {
        let mut follows_dot = false;
        while let Some((_, next)) = cursor.token_tree() {
            if let Some((path, rest)) = leading_path(cursor) {
                let is_field_or_method = follows_dot && path.len() == 1;
                if !is_field_or_method {
                    self.mention(path, Form::Plain);
                }
                (cursor, follows_dot) = (rest, false);
                continue;
            }
            if let Some((inside, ..)) = cursor.any_group() {
                self.read_tokens(inside);
            }
            follows_dot = after_punctuation(cursor, '.').is_some();
            cursor = next;
        }
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_item(&mut self, item: &Item) {
        let (attributes, name) = attributes_and_name(item);
        if is_for_tests(attributes) {
            return;
        }
        if let Some(name) = name {
            self.current().items.insert(name.to_string());
        }
        visit::visit_item(self, item);
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        match item {
            ImplItem::Fn(function) if is_for_tests(&function.attrs) => {}
            ImplItem::Const(constant) if is_for_tests(&constant.attrs) => {}
            _ => visit::visit_impl_item(self, item),
        }
    }

    fn visit_field(&mut self, field: &syn::Field) {
        if !is_for_tests(&field.attrs) {
            visit::visit_field(self, field);
        }
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        let name = item.ident.to_string();
        self.current().children.insert(name.clone());
        if self.skipped.contains(&name.as_str()) {
            return;
        }
        for attribute in &item.attrs {
            self.visit_attribute(attribute);
        }
        self.module.push(name);
        match &item.content {
            Some((_, items)) => {
                self.current().file = self.file.clone();
                for item in items {
                    self.visit_item(item);
                }
            }
            None => self.read_file(&self.file_of_current()),
        }
        self.module.pop();
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        for attribute in &item.attrs {
            self.visit_attribute(attribute);
        }
        self.read_use(Segments::new(), &item.tree, !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.mention(path.segments.iter().map(|segment| segment.ident.to_string()).collect(), Form::Plain);
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.read_tokens(TokenBuffer::new2(call.tokens.clone()).begin());
    }

    fn visit_meta_list(&mut self, list: &syn::MetaList) {
        self.read_tokens(TokenBuffer::new2(list.tokens.clone()).begin());
    }

    /// The path in `pub(in crate::a)` imports nothing.
    fn visit_visibility(&mut self, _: &Visibility) {}
}

/// The path that starts at `cursor`, and what follows it.
fn leading_path(cursor: Cursor<'_>) -> Option<(Segments, Cursor<'_>)> {
    let (first, mut rest) = cursor.ident()?;
    let mut path = vec![first.to_string()];
    while let Some(half) = after_punctuation(rest, ':')
        && let Some(whole) = after_punctuation(half, ':')
        && let Some((name, next)) = whole.ident()
    {
        path.push(name.to_string());
        rest = next;
    }
    Some((path, rest))
}

fn after_punctuation(cursor: Cursor<'_>, wanted: char) -> Option<Cursor<'_>> {
    let (found, rest) = cursor.punct()?;
    (found.as_char() == wanted).then_some(rest)
}

/// Whether one of them is `#[cfg(test)]` or `#[cfg(all(test, ...))]`.
fn is_for_tests(attributes: &[Attribute]) -> bool {
    for attribute in attributes {
        if let syn::Meta::List(list) = &attribute.meta
            && list.path.is_ident("cfg")
        {
            let condition = list.tokens.to_string().replace(' ', "");
            if condition == "test" || condition.starts_with("all(test,") {
                return true;
            }
        }
    }
    false
}

/// An item's attributes, and the name that it defines unless it is a module.
fn attributes_and_name(item: &Item) -> (&[Attribute], Option<&Ident>) {
    match item {
        Item::Const(item) => (&item.attrs, Some(&item.ident)),
        Item::Enum(item) => (&item.attrs, Some(&item.ident)),
        Item::Fn(item) => (&item.attrs, Some(&item.sig.ident)),
        Item::Static(item) => (&item.attrs, Some(&item.ident)),
        Item::Struct(item) => (&item.attrs, Some(&item.ident)),
        Item::Trait(item) => (&item.attrs, Some(&item.ident)),
        Item::Type(item) => (&item.attrs, Some(&item.ident)),
        Item::Union(item) => (&item.attrs, Some(&item.ident)),
        Item::Macro(item) => (&item.attrs, item.ident.as_ref()),
        Item::Impl(item) => (&item.attrs, None),
        Item::Mod(item) => (&item.attrs, None),
        Item::Use(item) => (&item.attrs, None),
        _ => (&[], None),
    }
}
