//! Pods that keep and break each control, alone and in seeded mixtures.

use serde_json::{Value as Json, json};

const MIXTURES: usize = 300;

const CAPABILITIES: &str = "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID \
    SETPCAP SETUID SYS_CHROOT NET_RAW NET_ADMIN SYS_ADMIN ALL chown CAP_CHOWN";
const SYSCTLS: &str = "kernel.shm_rmid_forced kernel/shm_rmid_forced kernel.msgmax net.core.somaxconn";
const IPV4_SYSCTLS: &str = "ip_local_port_range ip_local_reserved_ports ip_unprivileged_port_start ping_group_range \
    tcp_fin_timeout tcp_keepalive_intvl tcp_keepalive_probes tcp_keepalive_time tcp_rmem tcp_syncookies tcp_wmem tcp_mem";

/// A pod that `restricted` admits.
pub fn compliant(name: &str) -> Json {
    let context = json!({"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}});
    let mut sidecar = container("sidecar");
    sidecar["restartPolicy"] = "Always".into();
    let containers = [container("web"), container("worker")];
    let spec = json!({"securityContext": context, "initContainers": [sidecar], "containers": containers});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec})
}

fn container(name: &str) -> Json {
    let context = json!({"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}});
    json!({"name": name, "image": "m.test/app", "securityContext": context})
}

/// Every variation alone, and then mixtures of them. The server refuses a few mixtures as invalid.
pub fn generated() -> Vec<Json> {
    let mut variations: Vec<_> = of_pods().into_iter().map(|patch| ("", patch)).collect();
    for place in ["/spec/containers/1", "/spec/initContainers/0"] {
        variations.extend(of_containers().into_iter().map(|patch| (place, patch)));
    }
    let mut state = 0x2545_f491_4f6c_dd1d_u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % limit
    };
    let mut recipes: Vec<Vec<usize>> = (0..variations.len()).map(|index| vec![index]).collect();
    recipes.extend((0..MIXTURES).map(|_| (0..2 + below(6)).map(|_| below(variations.len())).collect()));
    let pods = recipes.iter().enumerate().map(|(number, recipe)| {
        let mut pod = compliant(&format!("pod-{number}"));
        for (place, patch) in recipe.iter().map(|index| &variations[*index]) {
            merge(pod.pointer_mut(place).unwrap(), patch);
        }
        pod
    });
    pods.collect()
}

/// `pod` with one ephemeral container, for each of a few ways to keep or break a control.
pub fn with_ephemeral_containers(pod: &Json) -> Vec<Json> {
    let contexts = [
        json!({}),
        Json::Null,
        json!({"privileged": true, "allowPrivilegeEscalation": true}),
        json!({"capabilities": {"add": ["SYS_PTRACE"]}, "runAsUser": 0, "runAsNonRoot": false}),
        json!({"seccompProfile": {"type": "Unconfined"}, "appArmorProfile": {"type": "Unconfined"}}),
        json!({"seLinuxOptions": {"type": "spc_t"}}),
    ];
    let with = |context: Json| {
        let (mut pod, mut debugger) = (pod.clone(), container("debugger"));
        merge(&mut debugger, &json!({"securityContext": context}));
        pod["spec"]["ephemeralContainers"] = json!([debugger]);
        pod
    };
    contexts.map(with).into()
}

/// Applies a JSON merge patch.
fn merge(target: &mut Json, patch: &Json) {
    let Some(entries) = patch.as_object() else { return target.clone_from(patch) };
    if !target.is_object() {
        *target = json!({});
    }
    for (key, value) in entries {
        match value {
            Json::Null => drop(target.as_object_mut().unwrap().remove(key)),
            _ => merge(&mut target[key], value),
        }
    }
}

/// What the security contexts of pods and containers have in common.
fn of_security_contexts() -> Vec<Json> {
    let mut patches = vec![Json::Null, json!({"windowsOptions": {"hostProcess": false}})];
    patches.extend([Some(true), Some(false), None].map(|flag| json!({"runAsNonRoot": flag})));
    patches.extend([0, 1000].map(|id| json!({"runAsUser": id})));
    for key in ["seccompProfile", "appArmorProfile"] {
        patches.extend([json!({key: null}), json!({key: {"type": "Localhost", "localhostProfile": "own"}})]);
        patches.extend(["RuntimeDefault", "Unconfined"].map(|it| json!({key: {"type": it, "localhostProfile": null}})));
    }
    let types = ["", "container_t", "container_init_t", "container_kvm_t", "container_engine_t", "spc_t"];
    patches.extend(types.map(|name| json!({"seLinuxOptions": {"type": name}})));
    patches.extend(["user", "role", "level"].map(|key| json!({"seLinuxOptions": {key: "s0"}})));
    patches
}

fn of_containers() -> Vec<Json> {
    let mut contexts = of_security_contexts();
    contexts.extend([json!({"capabilities": null}), json!({"procMount": "Default"})]);
    contexts.extend([true, false].map(|flag| json!({"privileged": flag, "allowPrivilegeEscalation": flag})));
    contexts.extend([Some(true), None].map(|flag| json!({"allowPrivilegeEscalation": flag})));
    contexts.extend(CAPABILITIES.split_whitespace().map(|name| json!({"capabilities": {"add": [name]}})));
    let drops = [json!([]), json!(["all"]), json!(["NET_RAW"]), json!(["NET_RAW", "ALL"])];
    contexts.extend(drops.map(|dropped| json!({"capabilities": {"drop": dropped}})));

    let mut patches: Vec<_> = contexts.into_iter().map(|context| json!({"securityContext": context})).collect();
    patches.extend([None, Some(0), Some(80)].map(|port| json!({"ports": [{"containerPort": 80, "hostPort": port}]})));
    for (action, host) in [("httpGet", "node.test"), ("tcpSocket", "node.test"), ("httpGet", "")] {
        let mut handler = json!({"httpGet": null, "tcpSocket": null});
        handler[action] = json!({"port": 80, "host": host});
        patches.extend(["livenessProbe", "readinessProbe", "startupProbe"].map(|probe| json!({probe: handler})));
        patches.extend(["postStart", "preStop"].map(|hook| json!({"lifecycle": {hook: handler}})));
    }
    patches
}

fn of_pods() -> Vec<Json> {
    let mut contexts = of_security_contexts();
    let ipv4 = IPV4_SYSCTLS.split_whitespace().map(|name| format!("net.ipv4.{name}"));
    let sysctls = SYSCTLS.split_whitespace().map(str::to_owned).chain(ipv4);
    contexts.extend(sysctls.map(|name| json!({"sysctls": [{"name": name, "value": "1"}]})));

    let mut specs: Vec<_> = contexts.into_iter().map(|context| json!({"securityContext": context})).collect();
    for key in ["hostNetwork", "hostPID", "hostIPC", "hostUsers"] {
        specs.extend([true, false].map(|flag| json!({key: flag})));
    }
    specs.extend(volumes().into_iter().map(|volume| json!({"volumes": [volume]})));
    specs.extend(of_whole_specs());

    let mut patches: Vec<_> = specs.into_iter().map(|spec| json!({"spec": spec})).collect();
    let annotation = |key: &str, value: &str| json!({"metadata": {"annotations": {key: value}}});
    let app_armor = ["", "runtime/default", "localhost/own", "unconfined"];
    patches.extend(app_armor.map(|it| annotation("container.apparmor.security.beta.kubernetes.io/web", it)));
    patches.push(annotation("container.seccomp.security.alpha.kubernetes.io/web", "unconfined"));
    patches
}

/// Variations in which the pod and its containers must agree, or one makes up for the other.
fn of_whole_specs() -> Vec<Json> {
    let each = |mut spec: Json, patch: Json| {
        let mut containers = compliant("")["spec"].clone();
        for list in ["initContainers", "containers"] {
            containers[list].as_array_mut().unwrap().iter_mut().for_each(|container| merge(container, &patch));
            spec[list] = containers[list].take();
        }
        spec
    };
    let context = |context: Json| json!({"securityContext": context});
    let (host_process, bare) = (json!({"windowsOptions": {"hostProcess": true}}), context(Json::Null));
    let windows = |context: Json| json!({"os": {"name": "windows"}, "securityContext": context});
    let mut one_port = each(json!({"hostNetwork": true}), json!({}));
    one_port["containers"][0]["ports"] = json!([{"containerPort": 8080}]);
    vec![
        one_port,
        each(bare.clone(), context(compliant("")["spec"]["securityContext"].take())),
        each(json!({"hostNetwork": true, "securityContext": host_process}), json!({})),
        each(json!({"hostNetwork": true}), context(host_process)),
        each(json!({"hostUsers": false}), context(json!({"procMount": "Unmasked"}))),
        each(json!({"hostUsers": false}), context(json!({"runAsUser": 0, "runAsNonRoot": false}))),
        each(json!({"os": {"name": "linux"}}), bare.clone()),
        each(windows(Json::Null), bare.clone()),
        each(windows(json!({"seccompProfile": null})), bare),
    ]
}

fn volumes() -> Vec<Json> {
    let claim = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let mut volumes = vec![
        json!({}),
        json!({"hostPath": null}),
        json!({"configMap": {"name": "a"}}),
        json!({"csi": {"driver": "a.test"}}),
        json!({"downwardAPI": {}}),
        json!({"emptyDir": {}}),
        json!({"ephemeral": {"volumeClaimTemplate": {"spec": claim}}}),
        json!({"persistentVolumeClaim": {"claimName": "a"}}),
        json!({"projected": {"sources": []}}),
        json!({"secret": {"secretName": "a"}}),
        json!({"hostPath": {"path": "/data"}}),
        json!({"nfs": {"server": "files.test", "path": "/"}}),
        json!({"gitRepo": {"repository": "a"}}),
        json!({"flexVolume": {"driver": "a/b"}}),
        json!({"awsElasticBlockStore": {"volumeID": "a"}}),
    ];
    volumes.iter_mut().for_each(|volume| volume["name"] = "data".into());
    volumes
}
