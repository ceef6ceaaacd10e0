//! Dry runs on a cluster of its own, without a new kubectl for each.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value as Json, json};

use super::cluster::Cluster;

const POLICIES: &str = "validatingadmissionpolicies,validatingadmissionpolicybindings,\
                        mutatingadmissionpolicies,mutatingadmissionpolicybindings";

/// A cluster, and `kubectl proxy` on a socket in its folder.
pub struct Api {
    cluster: Cluster,
    socket: PathBuf,
    /// The kinds of each `apiVersion` that has been asked for.
    discovered: Mutex<HashMap<String, Json>>,
}

/// The server's answer to one request.
pub struct Reply {
    /// The object as it would be stored, or why it is refused.
    pub object: Result<Json, String>,
    /// The text of each warning.
    pub warnings: Vec<String>,
}

impl Api {
    /// Starts an empty cluster.
    pub fn start() -> Result<Self> {
        let mut cluster = Cluster::start()?;
        let socket = cluster.proxy()?;
        wait_until("the proxy listens", || Ok(UnixStream::connect(&socket).is_ok()))?;
        Ok(Self { cluster, socket, discovered: Mutex::default() })
    }

    /// Creates `object`, or with `is_dry_run` only asks what would become of it.
    pub fn create(&self, object: &Json, is_dry_run: bool) -> Result<Reply> {
        let Some(path) = self.collection_of(object)? else {
            return Ok(Reply { object: Err("the server has no such kind".to_owned()), warnings: Vec::new() });
        };
        let query = if is_dry_run { "?dryRun=All" } else { "" };
        self.request("POST", &format!("{path}{query}"), &object.to_string())
    }

    /// Creates `object`, and if it is a definition waits until its kind is served.
    pub fn establish(&self, object: &Json) -> Result<Reply> {
        let reply = self.create(object, false)?;
        if object["kind"] == "CustomResourceDefinition" && reply.object.is_ok() {
            let spec = &object["spec"];
            let api_version = format!("{}/{}", text(&spec["group"]), text(&spec["versions"][0]["name"]));
            let instance = json!({"apiVersion": api_version, "kind": spec["names"]["kind"]});
            wait_until("the kind is served", || {
                self.discovered.lock().ok().context("a thread panicked")?.clear();
                Ok(self.collection_of(&instance)?.is_some())
            })?;
        }
        Ok(reply)
    }

    /// Removes all policies and bindings, creates `documents`, and waits until the server goes by them.
    pub fn set_policies(&self, documents: &[Json]) -> Result<()> {
        ensure!(
            self.cluster.kubectl(&["delete", POLICIES, "--all", "--wait=false"], "")?.status.success(),
            "cannot delete"
        );
        // The server learns of changes in order, so once this last pair of each kind is in force, all are.
        let mark = format!("ready-{}", std::time::UNIX_EPOCH.elapsed()?.as_nanos());
        let rule = json!({"apiGroups": ["coordination.k8s.io"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["leases"],
            "resourceNames": [mark]});
        let patch = json!({"expression": "[JSONPatch{op: 'add', path: '/spec/leaseTransitions', value: 7}]"});
        let markers = [
            ("Validating", json!({"validations": [{"expression": "false"}]})),
            (
                "Mutating",
                json!({"reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": patch}]}),
            ),
        ];
        let mut documents = documents.to_vec();
        for (kind, mut spec) in markers {
            spec["matchConstraints"] = json!({"resourceRules": [rule]});
            let policy = json!({"apiVersion": "admissionregistration.k8s.io/v1beta1",
                "kind": format!("{kind}AdmissionPolicy"), "metadata": {"name": mark}, "spec": spec});
            let policy = in_served_version(policy);
            documents.extend([binding_of(&policy), policy]);
        }
        for document in &documents {
            self.create(document, false)?.object.map_err(anyhow::Error::msg)?;
        }
        let probe = json!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": mark}});
        wait_until("the policies are in force", || {
            let Reply { object, warnings } = self.create(&probe, true)?;
            // A policy of the last set may warn of the probe too, and name it.
            let is_warned = warnings.iter().any(|warning| warning.contains(&format!("Policy '{mark}'")));
            Ok(is_warned && object.is_ok_and(|it| it["spec"]["leaseTransitions"] == 7))
        })
    }

    fn collection_of(&self, object: &Json) -> Result<Option<String>> {
        let api_version = text(&object["apiVersion"]);
        let root =
            if api_version.contains('/') { format!("/apis/{api_version}") } else { format!("/api/{api_version}") };
        let mut discovered = self.discovered.lock().ok().context("a thread panicked")?;
        if !discovered.contains_key(&root) {
            discovered.insert(root.clone(), self.request("GET", &root, "")?.object.unwrap_or_default());
        }
        let mut resources = discovered[&root]["resources"].as_array().into_iter().flatten();
        let own = resources.find(|it| it["kind"] == object["kind"] && !text(&it["name"]).contains('/'));
        Ok(own.map(|resource| {
            let namespace = object["metadata"]["namespace"].as_str().unwrap_or("default");
            let scope = if resource["namespaced"] == true { format!("/namespaces/{namespace}") } else { String::new() };
            format!("{root}{scope}/{}", text(&resource["name"]))
        }))
    }

    /// HTTP/1.0 has the whole body come in one piece.
    fn request(&self, method: &str, path: &str, body: &str) -> Result<Reply> {
        let mut stream = UnixStream::connect(&self.socket)?;
        let headers = format!("Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {}", body.len());
        stream.write_all(format!("{method} {path} HTTP/1.0\r\n{headers}\r\n\r\n{body}").as_bytes())?;
        let mut response = String::new();
        stream.read_to_string(&mut response)?;
        let (head, body) = response.split_once("\r\n\r\n").context("the response has no body")?;
        let quoted = head.lines().filter_map(|line| line.strip_prefix("Warning: 299 - "));
        let warnings = quoted.map(serde_json::from_str).collect::<Result<_, _>>()?;
        let body: Json = serde_json::from_str(body).unwrap_or_default();
        let is_success = head.split(' ').nth(1).is_some_and(|status| status.starts_with('2'));
        Ok(Reply { object: if is_success { Ok(body) } else { Err(text(&body["message"]).to_owned()) }, warnings })
    }
}

/// The text that `json` is, or else an empty one.
pub fn text(json: &Json) -> &str {
    json.as_str().unwrap_or_default()
}

/// A policy or a binding in the version in which the pinned server has its kind.
pub fn in_served_version(mut document: Json) -> Json {
    let version = if text(&document["kind"]).starts_with("Mutating") { "v1beta1" } else { "v1" };
    document["apiVersion"] = json!(format!("admissionregistration.k8s.io/{version}"));
    document
}

/// A binding that takes all that `policy` matches. That of a validating one warns, so that the server tells every denial.
pub fn binding_of(policy: &Json) -> Json {
    let name = &policy["metadata"]["name"];
    let mut spec = json!({"policyName": name});
    if policy["kind"] == "ValidatingAdmissionPolicy" {
        spec["validationActions"] = json!(["Warn"]);
    }
    let kind = format!("{}Binding", text(&policy["kind"]));
    json!({"apiVersion": policy["apiVersion"], "kind": kind, "metadata": {"name": name}, "spec": spec})
}

fn wait_until(what: &str, mut is_done: impl FnMut() -> Result<bool>) -> Result<()> {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !is_done()? {
        ensure!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}
