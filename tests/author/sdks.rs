//! One suite of cases for all four SDKs, those that are particular to each, and the example rules.

use std::path::Path;

use super::workshop;
use crate::support::stack::Stack;
use crate::support::{folder, pack, tools};

fn passes(cases: &str, pack: &Path) {
    let cases = tools::root().join(cases);
    folder(&[])
        .inlay(&["test", cases.to_str().unwrap(), "--pack", pack.to_str().unwrap()])
        .succeeds()
        .says(" 0 failed");
}

/// Holds a pack to the common cases, and to saying the same of itself.
fn conforms(pack: &Path) {
    passes("tests/foreign", pack);
    let described = folder(&[]).inlay(&["inspect", pack.to_str().unwrap()]).succeeds();
    described
        .says("private: Things are private\n      severity: high\n      remediation: Take out the ACL\n      see: https://")
        .says(r#"related.fences: {"type":"test:index:Fence"}"#)
        .says("adds: encrypted")
        .says(r#"size ("small" or "large""#);
}

/// A copy of a pack's folder, outside the checkout.
fn copy_of(sources: &str) -> Stack {
    let stack = workshop();
    stack.copy_from(tools::root().join(sources)).unwrap();
    if stack.project().join("go.mod").exists() {
        stack.edit("go.mod", "../../../guest-sdk/go", "./.inlay/go");
    }
    stack
}

#[test]
fn rust() {
    conforms(&pack("conforming"));
    passes("examples/rules/role-policies", &pack("role-policies"));
}

#[test]
fn python() {
    conforms(&pack("foreign-python"));
    passes("tests/foreign/python", &pack("foreign-python"));
    copy_of("examples/rules/iam-wildcards").inlay(&["test"]).succeeds().says("4 passed");
}

#[test]
fn typescript() {
    conforms(&pack("foreign-typescript"));
    passes("tests/foreign/typescript", &pack("foreign-typescript"));
    copy_of("examples/rules/database-encryption").inlay(&["test"]).succeeds().says("3 passed");
}

#[test]
fn go() {
    let stack = copy_of("tests/foreign/go");
    stack.inlay(&["test"]).succeeds().says(" 0 failed");
    conforms(&stack.project().join("project.wasm"));
    copy_of("examples/rules/bucket-region").inlay(&["test"]).succeeds().says("4 passed");
}
