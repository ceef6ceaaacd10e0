//! `pulumi preview --json` as the input of `inlay check`.

use super::{config_map, project};

#[test]
fn a_preview_is_judged_whole_or_says_what_it_lacks() {
    let maps = config_map("first", "{mode: fast, key: {fn::secret: hunter2}}", "{}")
        + &config_map("second", "{mode: safe}", "{}");
    let stack = project("transforms: [{uses: patch-force}]", &maps);
    let check = |that: &str, flags: &[&str]| {
        let steps =
            format!("transforms: [{{uses: require, level: mandatory, allow: [secrets], with: {{that: \"{that}\"}}}}]");
        stack.write("inlay.yaml", steps).unwrap();
        stack.write("plan.json", stack.pulumi(&[&["preview", "--json"], flags].concat()).unwrap().stdout).unwrap();
        stack.inlay(&["check", "--strict", "plan.json"])
    };
    check("object.data.mode == 'safe'", &[]).fails().says("`first` breaks").never_says("`second` breaks");
    check("object.data.?key.orValue('') != 'hunter2'", &[]).fails().says("`first` is undecided");
    check("has(object.data.mode)", &[]).succeeds().says("2 matched");
    stack.inlay(&["check", "-c", "Pulumi.yaml", "plan.json"]).succeeds().says("patch-force: 2 matched, 0 changed");

    stack.up().succeeds();
    stack.edit("Pulumi.yaml", "mode: safe", "mode: slow");
    check("has(object.data.mode)", &[]).fails().says("unchanged resources").says("--show-sames");
    check("has(object.data.mode)", &["--show-sames"]).succeeds().says("2 matched").says("0 unjudged");
    stack.edit("Pulumi.yaml", "mode: slow", "mode: '${absent}'");
    assert_eq!(check("true", &["--show-sames"]).says("this preview has failed").code, 2);
}
