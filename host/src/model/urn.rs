//! Pulumi's URNs, which have the form `urn:pulumi:STACK::PROJECT::PARENT_TYPE$TYPE::NAME`.

use std::collections::BTreeMap;

use serde::Serialize;

/// The type of the resource at the root of every stack.
pub const STACK_TYPE: &str = "pulumi:pulumi:Stack";

/// The parts of a URN.
pub(super) struct Urn<'a> {
    pub stack: &'a str,
    pub project: &'a str,
    /// From the topmost ancestor's type to the resource's own, joined by `$`.
    types: &'a str,
    name: &'a str,
}

impl<'a> Urn<'a> {
    pub(super) fn parse(urn: &'a str) -> Option<Self> {
        let mut parts = urn.strip_prefix("urn:pulumi:")?.splitn(4, "::");
        Some(Self { stack: parts.next()?, project: parts.next()?, types: parts.next()?, name: parts.next()? })
    }
}

/// The run that resources belong to.
#[derive(Clone, Debug, Default)]
pub struct Deployment {
    /// The organization that owns the stack, or nothing where the engine has not said.
    pub organization: String,
    /// The Pulumi project, or nothing where no program runs.
    pub project: String,
    /// The Pulumi stack, or nothing where no program runs.
    pub stack: String,
    /// Whether values may be unknown.
    pub preview: bool,
    /// The stack's tags, where the engine tells them.
    pub tags: Option<BTreeMap<String, String>>,
}

impl Deployment {
    /// The URN that the engine gives a resource under `parent`, which is a URN or nothing.
    pub fn urn(&self, parent: &str, type_token: &str, name: &str) -> String {
        let Self { stack, project, .. } = self;
        match Urn::parse(parent) {
            Some(Urn { types, .. }) if types != STACK_TYPE => {
                format!("urn:pulumi:{stack}::{project}::{types}${type_token}::{name}")
            }
            _ => format!("urn:pulumi:{stack}::{project}::{type_token}::{name}"),
        }
    }
}

/// A resource above another.
#[derive(Clone, Debug, Serialize)]
pub struct Ancestor {
    /// Its Pulumi type.
    #[serde(rename = "type")]
    pub type_token: String,
    /// Its Pulumi name.
    pub name: String,
}

impl Ancestor {
    /// The resource that `urn` names, unless that is the stack.
    pub fn of_urn(urn: &str) -> Option<Self> {
        let Urn { types, name, .. } = Urn::parse(urn)?;
        let type_token = types.rsplit('$').next().filter(|own| *own != STACK_TYPE)?;
        Some(Self { type_token: type_token.to_owned(), name: name.to_owned() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_urn_holds_the_types_of_all_ancestors_but_the_stack() {
        let deployment = Deployment { project: "shop".into(), stack: "dev".into(), ..Deployment::default() };
        let stack = deployment.urn("", STACK_TYPE, "shop-dev");
        let top = deployment.urn(&stack, "a:b:Top", "top");
        let leaf = deployment.urn(&top, "a:b:Leaf", "one::two");
        assert_eq!(leaf, "urn:pulumi:dev::shop::a:b:Top$a:b:Leaf::one::two");

        let own = Ancestor::of_urn(&leaf).unwrap();
        assert_eq!([own.type_token, own.name], ["a:b:Leaf", "one::two"]);
        assert!(Ancestor::of_urn(&stack).is_none());
    }
}
