//! A made-up manifest in the shape of a large operator's chart: a few huge definitions, and many small objects.

use inlay::model::value::Value;
use serde_json::{Map, Value as Json, json};

/// The definitions' sizes, in bytes of JSON.
const DEFINITIONS: [usize; 10] = [484_000, 410_000, 380_000, 360_000, 350_000, 340_000, 45_000, 40_000, 40_000, 9_000];
const WORDS: [&str; 24] = [
    "the", "value", "of", "field", "selector", "defines", "which", "target", "is", "used", "when", "timeout", "must",
    "be", "valid", "secret", "key", "optional", "label", "to", "match", "volume", "interval", "client",
];

/// 5.7 MB, the same on every run.
pub fn manifest() -> String {
    let mut dice = Dice(1);
    let mut objects: Vec<_> =
        DEFINITIONS.iter().enumerate().map(|(index, size)| dice.definition(index, *size)).collect();
    objects.extend(applications().take(48));
    objects.extend((0..30).map(|index| dice.dashboard(index)));
    objects.extend((0..35).map(|index| dice.alerts(index)));
    stream(objects)
}

/// `objects` as Helm would print them.
pub fn stream(objects: impl IntoIterator<Item = Json>) -> String {
    let document = |object: Json| {
        let kind = object["kind"].as_str().unwrap_or_default().to_lowercase();
        format!("---\n# Source: apps/templates/{kind}.yaml\n{}", inlay::yaml::render(&Value::from_marked_json(&object)))
    };
    objects.into_iter().map(document).collect()
}

/// An account, a role, a Service and a Deployment for one application after another.
pub fn applications() -> impl Iterator<Item = Json> {
    (0..).flat_map(|index| {
        let name = format!("app-{index}");
        let rule = |resource| json!({"apiGroups": [""], "resources": [resource], "verbs": ["get", "list", "watch"]});
        let rules = ["pods", "services", "endpoints", "configmaps"].map(rule);
        let ports = json!([{"name": "http", "port": 80, "targetPort": "http"}]);
        [
            object("v1", "ServiceAccount", &name, json!({"automountServiceAccountToken": true})),
            object("rbac.authorization.k8s.io/v1", "Role", &name, json!({"rules": rules})),
            object("v1", "Service", &name, json!({"spec": {"selector": {"app": name}, "ports": ports}})),
            deployment(&name),
        ]
    })
}

fn object(api_version: &str, kind: &str, name: &str, rest: Json) -> Json {
    let metadata = json!({"name": name, "namespace": "default", "labels": labels(name)});
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": metadata});
    rest.as_object().into_iter().flatten().for_each(|(key, value)| object[key] = value.clone());
    object
}

fn labels(name: &str) -> Json {
    json!({
        "app": name, "app.kubernetes.io/name": name, "app.kubernetes.io/instance": "bench",
        "app.kubernetes.io/version": "1.14.2", "app.kubernetes.io/managed-by": "Helm",
        "app.kubernetes.io/part-of": "apps", "helm.sh/chart": "apps-1.0.0",
    })
}

fn deployment(name: &str) -> Json {
    let probe = |path| json!({"httpGet": {"path": path, "port": "http"}, "periodSeconds": 10, "failureThreshold": 3});
    let container = |name: &str, image: &str| {
        json!({
            "name": name, "image": image, "imagePullPolicy": "IfNotPresent",
            "args": ["--listen=:8080", "--log-level=info", "--config=/etc/app/app.yaml", "--upstream=http://db:5432"],
            "env": [
                {"name": "GOGC", "value": "30"},
                {"name": "POD_NAME", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
            ],
            "ports": [{"name": name, "containerPort": 8080, "protocol": "TCP"}],
            "livenessProbe": probe("/healthz"), "readinessProbe": probe("/ready"),
            "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "256Mi"}},
            "securityContext": {
                "allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]},
            },
            "volumeMounts": [{"name": "settings", "mountPath": "/etc/app", "readOnly": true}],
        })
    };
    let pod = json!({
        "serviceAccountName": name,
        "securityContext": {"runAsNonRoot": true, "runAsUser": 65534, "seccompProfile": {"type": "RuntimeDefault"}},
        "containers": [
            container("http", &format!("images.example.com/apps/{name}:v1.14.2")),
            container("proxy", "images.example.org/mesh/proxy:0.19.1"),
        ],
        "volumes": [{"name": "settings", "configMap": {"name": name}}],
    });
    let template = json!({"metadata": {"labels": labels(name)}, "spec": pod});
    let spec = json!({"replicas": 2, "selector": {"matchLabels": {"app": name}}, "template": template});
    object("apps/v1", "Deployment", name, json!({"spec": spec}))
}

/// A linear congruential generator.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn word(&mut self) -> &'static str {
        WORDS[self.below(WORDS.len())]
    }

    fn prose(&mut self, most_lines: usize) -> String {
        let lines =
            (0..=self.below(most_lines)).map(|_| (0..6 + self.below(9)).map(|_| self.word()).collect::<Vec<_>>());
        lines.map(|words| words.join(" ") + ".").collect::<Vec<_>>().join("\n")
    }

    fn definition(&mut self, index: usize, bytes: usize) -> Json {
        let names = json!({"kind": format!("Widget{index}"), "plural": format!("widgets{index}")});
        let schema = json!({"openAPIV3Schema": self.schema(&mut (bytes as isize), 0)});
        let version = json!({"name": "v1", "served": true, "storage": true, "schema": schema});
        json!({
            "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("widgets{index}.example.com"), "annotations": {"example.com/version": "1.14.2"}},
            "spec": {"group": "example.com", "names": names, "scope": "Namespaced", "versions": [version]},
        })
    }

    /// An object's schema, with fields until `bytes` are used up.
    fn schema(&mut self, bytes: &mut isize, depth: usize) -> Json {
        let mut fields = Map::new();
        while *bytes > 0 && (depth == 0 || fields.len() < 2 + self.below(6)) {
            let (name, description) = (format!("{}{}", self.word(), fields.len()), self.prose(4));
            *bytes -= (name.len() + description.len() + 45) as isize;
            let mut field = match self.below(depth + 2) {
                0..2 if depth < 8 => self.schema(bytes, depth + 1),
                _ => json!({"type": (["string", "integer", "boolean"][self.below(3)])}),
            };
            field["description"] = description.into();
            fields.insert(name, field);
        }
        json!({"type": "object", "required": fields.keys().take(1).cloned().collect::<Json>(), "properties": fields})
    }

    fn query(&mut self) -> String {
        let [metric, unit, label] = [(); 3].map(|()| self.word());
        format!("sum by ({label}) (rate(app:{metric}_{unit}_total{{job=\"app\", namespace=~\".*\"}}[5m])) / 60")
    }

    fn dashboard(&mut self, index: usize) -> Json {
        let panels = (0..10 + self.below(70)).map(|id| {
            let target = json!({"datasource": {"type": "metrics", "uid": "main"}, "expr": self.query()});
            let place = json!({"h": 7, "w": 12, "x": id % 2 * 12, "y": id / 2 * 7});
            json!({"id": id, "type": "timeseries", "title": self.prose(1), "gridPos": place, "targets": [target]})
        });
        let data = json!({"dashboard.json": json!({"panels": panels.collect::<Json>()}).to_string()});
        object("v1", "ConfigMap", &format!("dashboard-{index}"), json!({"data": data}))
    }

    fn alerts(&mut self, index: usize) -> Json {
        let rules = (0..2 + self.below(16)).map(|rule| {
            let runbook = format!("https://runbooks.example.com/apps/alert-{rule}");
            json!({
                "alert": format!("Alert{rule}"), "expr": self.query(), "for": "15m", "labels": {"severity": "warning"},
                "annotations": {"description": self.prose(2), "summary": self.prose(1), "runbook_url": runbook},
            })
        });
        let spec = json!({"groups": [{"name": "apps", "rules": rules.collect::<Json>()}]});
        object("example.com/v1", "AlertRule", &format!("alerts-{index}"), json!({"spec": spec}))
    }
}
