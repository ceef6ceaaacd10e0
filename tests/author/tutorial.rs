//! The pages that a reader follows from top to bottom.

use super::workshop;
use crate::support::tools;

#[test]
fn the_first_steps_end_with_a_mirrored_image() {
    assert!(follow("docs/start.md").contains("image: mirror.example.com"));
}

#[test]
fn the_tutorial_ends_with_raised_replicas() {
    assert!(follow("docs/tutorial.md").contains("replicas: 3"));
}

/// Each `sh` block is run, each block with a title is written to that file, and each line of a `text`
/// block must be in the output of the commands before it. Returns the last output.
fn follow(page: &str) -> String {
    let tutorial = std::fs::read_to_string(tools::root().join(page)).unwrap();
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
    assert!(commands.contains("pulumi up"), "{commands}");
    output
}
