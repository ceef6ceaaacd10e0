//! The job: patchForce on every object, and every image mirrored. `peers/` has it in Python and TypeScript.

use std::process::Command;

use anyhow::{Result, bail, ensure};
use serde_json::Value as Json;

use crate::support::stack::Stack;
use crate::support::tools::{python_sdks, root};

pub const MIRROR: &str = "mirror.test";
pub const ANNOTATION: &str = "pulumi.com/patchForce";

/// The job as inlay's steps.
pub const STEPS: &str = "transforms:
  - {uses: patch-force, level: remediate}
  - {uses: images, level: remediate, with: {mirror: {'*': mirror.test}}}
";

/// The least that a job can be: one pack, which changes every object and reads nothing.
pub const LEAST_STEPS: &str = "transforms: [{uses: patch-force, level: remediate}]\n";

/// Steps that match nothing, to show what is left without the job.
pub const IDLE_STEPS: &str = "transforms: [{uses: patch-force, match: {type: none}}]\n";

/// A Python with Pulumi's SDKs, which keeps compiled modules as it does for a user.
pub fn python(stack: &Stack) -> Command {
    let mut command = stack.command(python_sdks().join("bin/python"));
    command.arg("-u").env_remove("PYTHONDONTWRITEBYTECODE");
    command.env("PYTHONPYCACHEPREFIX", stack.project().join("compiled")).env("PYTHONPATH", root().join("bench/peers"));
    command
}

/// Fails unless inlay did the job on an object, and `peer` made the same of it.
///
/// inlay may have mirrored more: it also finds images in arguments and variables, which no peer looks for.
pub fn check_agreement(ours: &Json, theirs: &Json, peer: &str) -> Result<()> {
    let name = &ours["metadata"]["name"];
    ensure!(ours["metadata"]["annotations"][ANNOTATION] == "true", "inlay did not annotate {name}");
    match difference(ours, theirs, false) {
        Some(path) => bail!("inlay and {peer} disagree on {name}, at `{path}`"),
        None => Ok(()),
    }
}

fn difference(ours: &Json, theirs: &Json, in_arguments: bool) -> Option<String> {
    match (ours, theirs) {
        (Json::Object(ours), Json::Object(theirs)) => {
            ours.keys().chain(theirs.keys().filter(|key| !ours.contains_key(*key))).find_map(|key| {
                let Some((our, their)) = ours.get(key).zip(theirs.get(key)) else { return Some(format!(".{key}")) };
                let in_arguments = in_arguments || ["args", "command", "env"].contains(&key.as_str());
                Some(format!(".{key}{}", difference(our, their, in_arguments)?))
            })
        }
        (Json::Array(ours), Json::Array(theirs)) if ours.len() == theirs.len() => {
            let mut pairs = ours.iter().zip(theirs).enumerate();
            pairs.find_map(|(index, (our, their))| Some(format!("[{index}]{}", difference(our, their, in_arguments)?)))
        }
        (Json::String(our), Json::String(_)) if in_arguments && our.contains(MIRROR) => None,
        _ => (ours != theirs).then(String::new),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn pod(image: &str, argument: &str) -> Json {
        let metadata = json!({"name": "a", "annotations": {ANNOTATION: "true"}});
        json!({"metadata": metadata, "containers": [{"image": image, "args": [argument]}]})
    }

    #[test]
    fn only_an_argument_may_be_mirrored_by_inlay_alone() {
        let ours = pod("mirror.test/a.io/b", "--i=mirror.test/a.io/c");
        check_agreement(&ours, &pod("mirror.test/a.io/b", "--i=a.io/c"), "it").unwrap();
        let error = check_agreement(&ours, &pod("a.io/b", "--i=a.io/c"), "it").unwrap_err();
        assert_eq!(error.to_string(), r#"inlay and it disagree on "a", at `.containers[0].image`"#);
    }

    #[test]
    fn two_that_did_nothing_do_not_agree() {
        let untouched = json!({"metadata": {"name": "a"}});
        assert!(check_agreement(&untouched, &untouched, "it").is_err());
    }
}
