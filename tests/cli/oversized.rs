//! Bombs, deep nesting and endless input are refused with their cause, in 1 GiB of address space.

use super::formats::{FORMATS, project};
use crate::support::stack::{Run, Stack};

fn limited_to(mebibytes: usize, stack: &Stack, command: &str) -> Run {
    let script = format!("ulimit -v {} && {command}", mebibytes << 10);
    stack.run(stack.command("sh").args(["-c", &script])).unwrap()
}

fn limited(stack: &Stack, command: &str) -> Run {
    limited_to(1024, stack, command)
}

/// Insists on exit status 2, with `cause`, a hint and a `place` in a message that fits a screen.
#[track_caller]
fn refused(run: Run, place: &str, cause: &str) {
    let shown = run.text();
    assert!(run.code == 2 && shown.len() < 2000, "{place}: exit {}: {shown:.2000}", run.code);
    run.says(cause).says(place).says("hint: ");
}

/// `count` lines, each made from its number.
fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// Entries that stand for 10 to the power of `levels` values.
fn aliases(levels: usize) -> String {
    let level = |level| format!("x-{0}: &a{0} [{1}]", level + 1, format!("*a{level}, ").repeat(10));
    format!("x-0: &a0 lol\n{}", lines(levels, level))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap()
}

#[test]
fn good_input_gives_the_right_result() {
    let stack = project();
    // Helm is a Go program, which cannot start in so little address space.
    for format in FORMATS.iter().filter(|format| !format.file.starts_with("chart/")) {
        limited(&stack, format.command).succeeds().says(format.result);
    }
}

#[test]
fn every_format_refuses_alias_bombs_and_deep_nesting() {
    let stack = project();
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    for format in &FORMATS {
        let attempt = |text: String, cause| {
            stack.write(format.file, text).unwrap();
            refused(limited(&stack, format.command), &format!("{}:", place_of(format.file)), cause);
        };
        if format.is_json() {
            attempt(format.text.replace("\"é\"", &deep), "nested more than 127 deep");
        } else {
            attempt(aliases(30) + format.text, "aliases make this document too large");
            attempt(format!("x-deep: {deep}\n{}", format.text), "nested more than 200 deep");
        }
        stack.write(format.file, format.text).unwrap();
    }
}

/// What messages call a file.
fn place_of(file: &str) -> &str {
    match file {
        "list.yaml" => "<stdin>",
        "chart/given.yaml" => "`valueYamlFiles`",
        _ => file_name(file),
    }
}

#[test]
fn every_format_refuses_a_huge_or_endless_file() {
    let stack = project();
    for format in &FORMATS {
        let path = stack.project().join(format.file);
        // Sparse, so it takes no room on disk.
        std::fs::File::options().write(true).open(&path).unwrap().set_len(2 << 30).unwrap();
        let name = if format.file == "list.yaml" { "<stdin>" } else { file_name(format.file) };
        refused(limited(&stack, format.command), name, "is larger than 256 MiB");
        stack.write(format.file, format.text).unwrap();
    }
    refused(limited(&stack, "yes 'a: b' | inlay apply"), "<stdin>", "is larger than 256 MiB");
    for command in ["inlay apply /dev/zero", "inlay check -c /dev/zero web.yaml"] {
        refused(limited(&stack, command), "/dev/zero:1:1", "this is not text");
    }
}

#[test]
fn padding_and_numbers_buy_a_bomb_nothing() {
    let stack = project();
    let padding = lines(3000, |_| "#".repeat(1000));
    stack.write("inlay.yaml", padding + &aliases(7) + "transforms: [{uses: set, with: {props: {a: *a7}}}]").unwrap();
    refused(limited(&stack, "inlay apply web.yaml"), "inlay.yaml:3007:", "aliases make this document too large");

    stack.write("inlay.yaml", "transforms: []").unwrap();
    stack.write("web.yaml", lines(300, |_| format!("---\napiVersion: v1\nkind: Pod\n{}", aliases(4)))).unwrap();
    refused(limited(&stack, "inlay apply web.yaml"), "web.yaml:", "aliases make this stream too large");
}

#[test]
fn what_cannot_fit_in_memory_is_an_error() {
    let stack = project();
    stack.write("inlay.yaml", "transforms: []").unwrap();
    stack.write("web.yaml", format!("[{}1]", "1,".repeat(2_000_000))).unwrap();
    refused(limited_to(512, &stack, "inlay check web.yaml"), "web.yaml:1:", "more values than fit in the memory limit");

    stack.write("export.json", FORMATS[5].text.replace("\"é\"", &format!("[{}1]", "1,".repeat(8_000_000)))).unwrap();
    refused(limited_to(512, &stack, "inlay check export.json"), "", "out of memory");
}

#[test]
fn shared_files_cannot_multiply_each_other() {
    let stack = project();
    let chain = |step: &str| {
        stack
            .write("inlay.yaml", format!("transforms: [{{uses: 0.yaml, with: {{a: {}}}}}]", "x".repeat(1000)))
            .unwrap();
        for level in 0..30 {
            let step = step.replace("NEXT", &format!("{}.yaml", level + 1));
            stack.write(format!("{level}.yaml"), format!("transforms: [{step}]")).unwrap();
        }
        limited(&stack, "inlay apply web.yaml")
    };
    let too_large = "the steps come to more than 64 MiB";
    refused(chain("{uses: NEXT, with: {a: '${a}${a}'}}"), ".yaml:1:", too_large);
    refused(chain("{uses: NEXT, with: {a: ['${a}', '${a}']}}"), ".yaml:1:", too_large);
    let wrapped = format!("{{uses: NEXT, with: {{a: {}'${{a}}'{}}}}}", "[".repeat(150), "]".repeat(150));
    refused(chain(&wrapped), "1.yaml:1:", "nested more than 200 deep");

    stack.write("large.yaml", format!("transforms: []\n#{}", "x".repeat(200_000))).unwrap();
    stack.write("inlay.yaml", format!("transforms:\n{}", lines(999, |_| "- uses: large.yaml".into()))).unwrap();
    refused(limited(&stack, "inlay apply web.yaml"), "large.yaml:1:", too_large);
}

#[test]
fn a_program_cannot_grow_without_end() {
    let stack = project();
    let preview = |body: String| {
        let first = "x\"".repeat(50_000);
        stack
            .write("app/Pulumi.yaml", format!("name: app\nruntime: inlay\nvariables:\n  v0: {first}\n{body}"))
            .unwrap();
        limited(&stack, "inlay preview app")
    };
    let chain = |step: &str| {
        lines(300, |level| format!("  v{}: {}", level + 1, step.replace("LAST", &format!("${{v{level}}}"))))
    };
    let too_large = "the program's expressions come to more than 256 MiB";
    for body in [
        chain("LASTLAST"),
        chain("['LAST', 'LAST']"),
        chain("{fn::assetArchive: {a: 'LAST', b: 'LAST'}}"),
        format!("  wide: {}", "${v0}".repeat(100_000)),
        format!("  joined: {{fn::join: ['${{v0}}', [{}]]}}", "a, ".repeat(20_000)),
        format!("  split: {{fn::split: ['', '{}']}}", "${v0}".repeat(20)),
        format!("  quoted: {{fn::toJSON: '{}'}}", "${v0}".repeat(800)),
        lines(3000, |number| format!("  copy{number}: -${{v0}}")),
    ] {
        refused(preview(body), "Pulumi.yaml:", too_large);
    }
    refused(preview(chain("['LAST']")), "Pulumi.yaml:205:", "nested more than 200 deep");
    refused(preview("  a: {fn::readFile: /dev/zero}".into()), "/dev/zero:1:", "this is not text");

    let child = |level| format!("  r{}: {{type: 'a:b/c:D', options: {{parent: '${{r{level}}}'}}}}", level + 1);
    let family = format!("resources:\n  r0: {{type: 'a:b/c:D'}}\n{}", lines(300, child));
    refused(preview(family), "Pulumi.yaml:207:", "resources are nested more than 200 deep");
}

#[test]
fn a_group_cannot_repeat_a_file_without_end() {
    let stack = project();
    stack.write("group/objects.yaml", format!("apiVersion: v1\nkind: Pod\n{}", aliases(4))).unwrap();
    stack.edit("group/Pulumi.yaml", "objects.yaml", &"objects.yaml, ".repeat(10_000));
    refused(limited(&stack, "inlay preview group"), "Pulumi.yaml:4:", "the objects are far larger than their files");
}
