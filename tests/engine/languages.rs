//! The programs in `examples/languages`: one chart and one file of steps, through Pulumi's own SDKs.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value as Json, json};

use crate::support::stack::Stack;
use crate::support::{folder, tools};

/// What the others are compared with.
static FROM_YAML: LazyLock<Deployed> = LazyLock::new(|| {
    let program = Program::new("yaml", &[]);
    program.run(program.pulumi().args(["stack", "init", "dev"]));
    program.deploy(program.pulumi().args(["up", "--yes", "--skip-preview"]))
});

/// A copy of one example, with the chart and the steps where it expects them.
struct Program {
    stack: Stack,
    folder: PathBuf,
}

/// What an update left.
#[derive(Debug, PartialEq)]
struct Deployed {
    /// The text of each rendered manifest, by file name.
    manifests: BTreeMap<String, String>,
    /// The stored inputs and property dependencies of each Kubernetes object, by URN.
    objects: BTreeMap<String, Json>,
}

impl Program {
    /// Copies only the named files, since running an example in place leaves more in its folder.
    fn new(language: &str, files: &[&str]) -> Program {
        let (stack, examples) = (folder(&[]), tools::root().join("examples"));
        let own = Path::new("languages").join(language);
        let files = files.iter().chain(&["Pulumi.yaml"]).map(|name| own.join(name));
        for file in files.chain(["languages/steps.yaml".into()]) {
            stack.write(&file, fs::read(examples.join(&file)).unwrap()).unwrap();
        }
        symlink(examples.join("ingress"), stack.project().join("ingress")).unwrap();
        Program { folder: stack.project().join(own), stack }
    }

    fn pulumi(&self) -> Command {
        self.stack.command("pulumi")
    }

    fn run(&self, command: &mut Command) -> String {
        self.stack.run(command.current_dir(&self.folder)).unwrap().succeeds().stdout
    }

    fn deploy(&self, command: &mut Command) -> Deployed {
        self.run(command);
        let manifests = fs::read_dir(self.folder.join("rendered/1-manifest")).unwrap().map(|entry| {
            let entry = entry.unwrap();
            (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap())
        });
        let state = self.run(self.pulumi().args(["stack", "export", "--stack", "dev"]));
        let state: Json = serde_json::from_str(&state).unwrap();
        let resources = state["deployment"]["resources"].as_array().unwrap().iter();
        let objects = resources.filter(|resource| resource["inputs"]["kind"].is_string()).map(|object| {
            let kept = json!({"inputs": object["inputs"], "dependencies": object["propertyDependencies"]});
            (object["urn"].as_str().unwrap().to_owned(), kept)
        });
        Deployed { manifests: manifests.collect(), objects: objects.collect() }
    }
}

fn installed(path: PathBuf) -> PathBuf {
    assert!(path.exists(), "{} is missing: run `cargo xtask tools`", path.display());
    path
}

#[test]
fn yaml_patches_the_chart_with_another_resources_output() {
    let Deployed { manifests, objects } = &*FROM_YAML;
    assert_eq!((manifests.len(), objects.len()), (5, 5));
    for (urn, object) in objects {
        let is_forced = object["inputs"]["metadata"]["annotations"]["pulumi.com/patchForce"] == "true";
        assert_eq!(is_forced, urn.contains(":Chart$"), "{urn}");
    }
    let deployment = objects.values().find(|object| object["inputs"]["kind"] == "Deployment").unwrap();
    let spec = &deployment["inputs"]["spec"];
    assert_eq!(spec["replicas"], 3);
    let image = spec["template"]["spec"]["containers"][0]["image"].as_str().unwrap();
    assert!(image.starts_with("registry.example.com/hub/nginx/nginx-ingress:"), "{image}");
    let platform = json!("urn:pulumi:dev::languages::kubernetes:core/v1:ConfigMap::platform");
    assert_eq!(deployment["dependencies"]["spec"], json!([platform]));
}

#[test]
fn typescript_gives_the_same_objects() {
    let program = Program::new("typescript", &["main.ts", "package.json", "tsconfig.json"]);
    let modules = installed(tools::node_sdks());
    symlink(&modules, program.folder.join("node_modules")).unwrap();

    // The SDK asks for the provider of its own version, and npm has no release of the pinned one.
    let package: Json =
        serde_json::from_slice(&fs::read(modules.join("@pulumi/kubernetes/package.json")).unwrap()).unwrap();
    let plugin = |version: &str| program.stack.pulumi_home().join(format!("plugins/resource-kubernetes-v{version}"));
    let (asked, provider) = (plugin(package["version"].as_str().unwrap()), "pulumi-resource-kubernetes");
    fs::create_dir_all(&asked).unwrap();
    symlink(tools::tool(provider).unwrap(), asked.join(provider)).unwrap();

    assert_eq!(program.deploy(program.stack.command("npm").args(["start", "--no-update-notifier"])), *FROM_YAML);
}

#[test]
fn python_gives_the_same_objects() {
    let program = Program::new("python", &["main.py"]);
    let python = installed(tools::python_sdks().join("bin/python"));
    assert_eq!(program.deploy(program.stack.command(python).arg("main.py")), *FROM_YAML);
}

#[test]
fn go_gives_the_same_objects() {
    let program = Program::new("go", &[]);
    assert_eq!(program.deploy(&mut program.stack.command(tools::tool("go-example").unwrap())), *FROM_YAML);
}
