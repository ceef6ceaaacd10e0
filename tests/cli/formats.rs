//! A small project with one file of each format that inlay reads, and the command that reads it.

use crate::support::folder;
use crate::support::stack::Stack;

/// A file, and a command that prints `result` if it read the file right.
pub struct Format {
    pub file: &'static str,
    pub text: &'static str,
    pub command: &'static str,
    pub result: &'static str,
}

pub const FORMATS: [Format; 11] = [
    Format {
        file: "inlay.yaml",
        text: "transforms:\n- uses: shared.yaml\n  with:\n    team: équipe\n",
        command: "inlay apply web.yaml",
        result: "team: team-équipe",
    },
    Format {
        file: "shared.yaml",
        text: "transforms:\n- uses: set\n  with:\n    props:\n      data.team: >-\n        team-${team}\n",
        command: "inlay apply web.yaml",
        result: "team: team-équipe",
    },
    Format {
        file: "web.yaml",
        text: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\ndata:\n  text: |\n    é\n    b\n",
        command: "inlay check --json web.yaml",
        result: r#""text": "é\nb\n""#,
    },
    Format {
        file: "list.yaml",
        text: "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n- apiVersion: v1\n  kind: ConfigMap\n\
               functionConfig:\n  transforms:\n  - uses: set\n    with: {props: {data.made: é}}\n",
        command: "inlay apply < list.yaml",
        result: "  made: é",
    },
    Format {
        file: "policy/PulumiPolicy.yaml",
        text: "runtime: inlay\ntransforms:\n- name: é\n  uses: set\n  level: advisory\n  with: {props: {data.a: b}}\n",
        command: "inlay check --json -c policy web.yaml",
        result: r#""step": "é""#,
    },
    Format {
        file: "export.json",
        text: "{\n\"version\": 3,\n\"deployment\": {\"resources\": [{\n\"urn\": \"urn:pulumi:a::b::c:d:E::f\",\n\
               \"type\": \"c:d:E\", \"custom\": true, \"inputs\": {\"stored\": \"é\"}}]}}\n",
        command: "inlay check --json export.json",
        result: r#""stored": "é""#,
    },
    Format {
        file: "app/Pulumi.yaml",
        text: "name: app\nruntime: inlay\noutputs:\n  own: |\n    é\n    b\n  size: ${size}\n",
        command: "inlay preview --json app",
        result: r#""own": "é\nb\n""#,
    },
    Format {
        file: "app/Pulumi.dev.yaml",
        text: "config:\n  app:size: très grand\n",
        command: "inlay preview --json app",
        result: r#""size": "très grand""#,
    },
    Format {
        file: "group/objects.yaml",
        text: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: é\n",
        command: "inlay preview --json group",
        result: "::group:default/é",
    },
    Format {
        file: "chart/given.yaml",
        text: "text: |\n  é\n  b\n",
        command: "inlay preview --json chart",
        result: r#""text": "é\nb\n""#,
    },
    Format {
        file: "pack/cases/one.yaml",
        text: "name: é\nresource:\n  type: kubernetes:core/v1:ConfigMap\n  props: {}\nexpect:\n  props:\n    \
               metadata: {annotations: {pulumi.com/patchForce: 'true'}}\n",
        command: "inlay test pack --pack patch-force 2>&1",
        result: "1 passed",
    },
];

const OTHER_FILES: [(&str, &str); 4] = [
    (
        "group/Pulumi.yaml",
        "name: group\nruntime: inlay\nresources:\n  group:\n    type: kubernetes:yaml/v2:ConfigGroup\n    \
         properties: {files: [objects.yaml]}\n",
    ),
    (
        "chart/Pulumi.yaml",
        "name: chart\nruntime: inlay\nresources:\n  chart:\n    type: kubernetes:helm.sh/v4:Chart\n    \
         properties: {chart: ./echo, valueYamlFiles: [fn::fileAsset: given.yaml]}\n",
    ),
    ("chart/echo/Chart.yaml", "{apiVersion: v2, name: echo, version: 1.0.0}"),
    ("chart/echo/templates/a.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {{ toJson .Values }}"),
];

pub fn project() -> Stack {
    folder(&[&FORMATS.map(|format| (format.file, format.text))[..], &OTHER_FILES].concat())
}

impl Format {
    pub fn is_json(&self) -> bool {
        self.file.ends_with(".json")
    }
}
