//! One table of cases that runs through every way in, and compares their verdicts and their edits.
//!
//! A case is some steps and some objects. Each way in must give the case's result, unless the case says how and why
//! that way differs. A new capability gets a row in `cases`.

mod cases;
mod drive;

use std::collections::BTreeSet;

use serde_json::Value as Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Way {
    /// `inlay apply`.
    Apply,
    /// `inlay check` on manifests, with a file of steps.
    Check,
    /// `inlay check` on manifests, with a policy.
    CheckPolicy,
    /// `inlay preview` of a Chart.
    Preview,
    /// `pulumi preview` of a Chart, under `runtime: inlay`.
    Stack,
    /// The same, with a `Transforms` resource.
    Transforms,
    /// The same, with `--policy-pack`.
    Policy,
    /// `inlay check` on the export of that Chart, with a file of steps.
    Export,
    /// The same, with a policy.
    ExportPolicy,
    /// `pulumi policy analyze` on that state.
    Analyze,
    /// `pulumi up` of a Release, under `runtime: inlay`.
    Release,
}

/// In the order in which they run: those that read state come after those that need none.
const WAYS: [Way; 11] = {
    use Way::*;
    [Apply, Check, CheckPolicy, Preview, Stack, Transforms, Policy, Export, ExportPolicy, Analyze, Release]
};

#[derive(Default)]
struct Case {
    /// A namespace that no other test has.
    name: &'static str,
    /// Each names its level, since the ways in have different defaults.
    steps: &'static str,
    objects: &'static [&'static str],
    /// The text of `./admission.yaml`.
    policies: &'static str,
    is_strict: bool,
    result: Expected,
    differences: Vec<(&'static [Way], Expected)>,
    /// The ways that refuse the steps, and what they say.
    refusals: &'static [(Way, &'static str)],
}

/// What a run comes to. Objects are named by their `metadata.name`.
#[derive(Clone, Default)]
struct Expected {
    passes: bool,
    /// `OBJECT RULE PATH`.
    findings: &'static [&'static str],
    /// `OBJECT PATH=JSON`, or `OBJECT left out`. They are compared only if the run passes.
    edits: &'static [&'static str],
    /// `REASON STEP`.
    unjudged: &'static [&'static str],
    /// Text that the user is shown.
    says: &'static str,
}

fn sorted(lines: &[&str]) -> BTreeSet<String> {
    lines.iter().map(|line| (*line).to_owned()).collect()
}

fn entries<'a>(holder: &'a Json, key: &str) -> &'a [Json] {
    holder[key].as_array().unwrap_or_else(|| panic!("`{key}` is missing from {holder}"))
}

fn text<'a>(entry: &'a Json, key: &str) -> &'a str {
    entry[key].as_str().unwrap()
}

/// The object's own name, which ends its URN in every way in.
fn object(entry: &Json) -> &str {
    text(entry, "urn").rsplit([':', '/']).next().unwrap()
}

fn findings(report: &Json) -> BTreeSet<String> {
    let line = |it| format!("{} {} {}", object(it), text(it, "rule"), text(it, "path"));
    entries(report, "findings").iter().map(line).collect()
}

fn unjudged(report: &Json) -> BTreeSet<String> {
    let line = |it| format!("{} {}", text(it, "reason"), text(it, "step").trim_start_matches("steps/"));
    entries(report, "unjudged").iter().map(line).collect()
}

fn edits(report: &Json) -> BTreeSet<String> {
    let mut edits = BTreeSet::new();
    for resource in entries(report, "resources") {
        for change in entries(resource, "changes") {
            edits.insert(format!("{} {}={}", object(resource), text(change, "path"), change["after"]));
        }
        if resource["omitted"] == true {
            edits.insert(format!("{} left out", object(resource)));
        }
    }
    edits
}

/// An edit must be in what the way in really hands on, and not only in its report.
fn assert_delivered(edit: &str, delivered: &[Json], context: &str) {
    let (name, edit) = edit.split_once(' ').unwrap();
    let object = delivered.iter().find(|object| object["metadata"]["name"] == name);
    match edit.split_once('=') {
        Some((path, json)) => {
            let pointer = format!("/{}", path.replace(['.', '['], "/").replace(']', ""));
            assert_eq!(
                object.and_then(|it| it.pointer(&pointer)).map(Json::to_string).as_deref(),
                Some(json),
                "{context}"
            );
        }
        None => assert_eq!(object, None, "{context}"),
    }
}

fn assert_ways_agree(case: &Case) {
    let project = drive::Project::new(case);
    for way in WAYS {
        let difference = case.differences.iter().find(|(ways, _)| ways.contains(&way));
        let expected = difference.map_or(&case.result, |(_, expected)| expected);
        let drive::Observed { run, report, delivered } = project.run(way);
        if let Some((_, refusal)) = case.refusals.iter().find(|(refusing, _)| *refusing == way) {
            run.fails().says(refusal);
            continue;
        }
        let context = format!("{way:?}:\n{}", run.text());
        assert!(report.is_object(), "there is no report from {context}");
        assert_eq!(run.code == 0, expected.passes, "{context}");
        assert_eq!(findings(&report), sorted(expected.findings), "{context}");
        assert_eq!(unjudged(&report), sorted(expected.unjudged), "{context}");
        let count = format!("{} unjudged", entries(&report, "unjudged").len());
        assert!(run.text().contains(&count) && run.text().contains(expected.says), "{context}");
        // The output of `inlay apply` is the manifests themselves.
        let shown = if way == Way::Apply { run.stderr.clone() } else { run.text() };
        assert!(!shown.contains("hunter2") && !report.to_string().contains("hunter2"), "{context}");
        if expected.passes {
            assert_eq!(edits(&report), sorted(expected.edits), "{context}");
            if let Some(delivered) = &delivered {
                expected.edits.iter().for_each(|edit| assert_delivered(edit, delivered, &context));
            }
        }
    }
}
