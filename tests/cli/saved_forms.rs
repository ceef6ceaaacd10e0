//! Files as editors and Windows save them give the same result as clean ones.

use super::formats::{FORMATS, Format, project};

fn forms(format: &Format) -> Vec<(&'static str, Vec<u8>)> {
    let text = format.text;
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let mut forms = vec![
        ("UTF-16", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("a byte order mark and CRLF", windows.into_bytes()),
    ];
    if !format.is_json() {
        let untidy = format!("# top\n\n---\n---\n{}...\n---\n# end", text.replacen('\n', "  # why\n", 1));
        forms.push(("CR", untidy.replace('\n', "\r").into_bytes()));
        forms.push(("comments and empty documents", untidy.into_bytes()));
    }
    forms
}

#[test]
fn every_format_reads_the_same_however_it_is_saved() {
    let stack = project();
    for format in &FORMATS {
        for (form, bytes) in forms(format) {
            stack.write(format.file, bytes).unwrap();
            let run = stack.run(stack.command("sh").args(["-c", format.command])).unwrap();
            assert!(run.code == 0 && run.stdout.contains(format.result), "{} with {form}: {}", format.file, run.text());
        }
        stack.write(format.file, format.text).unwrap();
    }
}

#[test]
fn anchors_and_merges_work_in_steps_that_lie_apart_from_the_program() {
    let stack = project();
    let steps = "name: app\nruntime: inlay\nx-base: &base {a: 1, b: 2}
transforms: [{uses: set, match: {type: 'a:b/c:D'}, with: {props: {<<: *base, own: {b: 3, <<: *base}}}}]";
    stack.write("app/Pulumi.yaml", steps).unwrap();
    stack.write("app/Main.yaml", "resources: {one: {type: 'a:b/c:D'}}").unwrap();
    let report: serde_json::Value =
        serde_json::from_str(&stack.inlay(&["preview", "--json", "app"]).succeeds().stdout).unwrap();
    assert_eq!(report["resources"][0]["props"], serde_json::json!({"own": {"a": 1, "b": 3}, "a": 1, "b": 2}));
}

#[test]
fn a_slip_in_a_project_is_named() {
    for (file, text, cause) in [
        ("app/Pulumi.yaml", "name: app\n", "the project has no `runtime`"),
        ("app/Pulumi.yaml", "name: app\nruntime: Inlay\n", "this is `Inlay`"),
        ("app/Pulumi.dev.yaml", "config:\n- app:size: 1\n", "`config` must be a map, not a list"),
    ] {
        let stack = project();
        stack.write(file, text).unwrap();
        stack.inlay(&["preview", "app"]).fails().says(cause).says(file);
    }
}
