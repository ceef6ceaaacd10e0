//! What a real API server's Pod Security admission says of pods.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};

use crate::support::cluster::Cluster;

/// The server's names for the controls that a pod breaks.
pub type Reasons = BTreeSet<String>;

/// A namespace that enforces one profile.
pub struct Admission {
    namespace: String,
}

impl Admission {
    pub fn enforcing(profile: &str, version: &str) -> Self {
        let namespace = format!("pod-security-{profile}-{}", version.replace('.', "-"));
        let labels = json!({"pod-security.kubernetes.io/enforce": profile, "pod-security.kubernetes.io/enforce-version": version});
        let metadata = json!({"name": namespace, "labels": labels});
        let admission = Self { namespace };
        admission.create(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}));
        let (_, errors) = admission.kubectl(&["wait", "--for=create", "serviceaccount/default", "--timeout=60s"], "");
        assert_eq!(errors, "");
        admission
    }

    /// Creates an object, and returns it as it was stored.
    pub fn create(&self, object: &Json) -> Json {
        let (stored, errors) = self.kubectl(&["create", "--validate=false", "-ojson", "-f-"], &object.to_string());
        serde_json::from_str(&stored).unwrap_or_else(|_| panic!("{errors}"))
    }

    /// The verdict on each pod by name, from one dry run. A pod that is invalid has none.
    pub fn verdicts(&self, pods: &[Json]) -> BTreeMap<String, Reasons> {
        let list = json!({"apiVersion": "v1", "kind": "List", "items": pods}).to_string();
        let args = ["create", "--dry-run=server", "--validate=false", "-oname", "-f-"];
        let (admitted, errors) = self.kubectl(&args, &list);
        let admitted = admitted.lines().map(|line| (line.trim_start_matches("pod/").to_owned(), Reasons::new()));
        admitted.chain(errors.lines().filter_map(refusal)).collect()
    }

    /// The verdict on giving a stored pod ephemeral containers, which no pod can be created with.
    pub fn verdict_on_debugging(&self, pod: &Json) -> Reasons {
        let name = pod["metadata"]["name"].as_str().unwrap();
        let url = format!("/api/v1/namespaces/{}/pods/{name}/ephemeralcontainers?dryRun=All", self.namespace);
        match self.kubectl(&["replace", "--raw", &url, "-f-"], &pod.to_string()) {
            (admitted, _) if !admitted.is_empty() => Reasons::new(),
            (_, errors) => errors.lines().find_map(refusal).unwrap_or_else(|| panic!("{errors}")).1,
        }
    }

    fn kubectl(&self, args: &[&str], stdin: &str) -> (String, String) {
        let output = Cluster::shared().kubectl(&[args, &["-n", &self.namespace]].concat(), stdin).unwrap();
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    }
}

/// Reads `pods "NAME" is forbidden: violates PodSecurity "PROFILE": REASON (DETAIL), REASON (DETAIL)`.
fn refusal(line: &str) -> Option<(String, Reasons)> {
    let (before, after) = line.split_once("\" is forbidden: violates PodSecurity ")?;
    let reasons = after.split_once(": ")?.1.split("), ").map(|part| part.split(" (").next().unwrap_or(part));
    let reasons = reasons.map(|reason| reason.replace("AppArmor profiles", "AppArmor profile"));
    Some((before.rsplit_once('"')?.1.to_owned(), reasons.collect()))
}
