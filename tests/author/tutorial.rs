//! `docs/tutorial.md`, as a reader would follow it.

use super::workshop;
use crate::support::tools;

/// Each `sh` block is run, each block with a title is written to that file, and each line of a `text`
/// block must be in the output of the commands before it.
#[test]
fn every_command_does_what_the_tutorial_says() {
    let tutorial = std::fs::read_to_string(tools::root().join("docs/tutorial.md")).unwrap();
    let stack = workshop().with_env("PULUMI_OPTION_COLOR", "never");
    let (mut output, mut commands) = (String::new(), String::new());
    for block in tutorial.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", script) => {
                output = stack.run(stack.command("sh").args(["-ec", script])).unwrap().succeeds().text();
                commands += script;
            }
            ("text", shown) => {
                shown.lines().for_each(|line| assert!(output.contains(line), "{line:?} is not in:\n{output}"))
            }
            (label, text) => stack.write(label.split('"').nth(1).expect("the block has a title"), text).unwrap(),
        }
    }
    assert!(commands.starts_with("inlay new") && commands.contains("pulumi up"), "{commands}");
    assert!(output.contains("replicas: 3"), "{output}");
}
