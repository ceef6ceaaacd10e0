//! `inlay install`.

use std::path::Path;

use crate::support::folder;

#[test]
fn it_honours_pulumi_home_and_is_safe_to_repeat() {
    let stack = folder(&[]);
    let home = stack.project().join("another home");
    let plugin = home.join(concat!("plugins/language-inlay-v", env!("CARGO_PKG_VERSION")));
    std::fs::create_dir_all(&plugin).unwrap();
    std::os::unix::fs::symlink("a binary that has moved", plugin.join("pulumi-language-inlay")).unwrap();

    let stack = stack.with_env("PULUMI_HOME", &home);
    for _ in 0..2 {
        stack.inlay(&["install"]).succeeds();
        let binary = Path::new(env!("CARGO_BIN_EXE_inlay")).canonicalize().unwrap();
        assert_eq!(plugin.join("pulumi-language-inlay").canonicalize().unwrap(), binary);
        assert_eq!(std::fs::read_dir(&plugin).unwrap().count(), 1);
    }
    let listed = stack.run(stack.command("pulumi").args(["plugin", "ls"])).unwrap();
    listed.succeeds().says("inlay");
}

#[test]
fn the_helm_plugin_goes_where_helm_4_looks() {
    let names = ["HELM_PLUGINS", "HELM_DATA_HOME", "XDG_DATA_HOME", "HOME"];
    for (index, name) in names.into_iter().enumerate() {
        let stack = folder(&[("inlay.yaml", "transforms: [{uses: patch-force}]")]).with_example("ingress");
        let run = |program: &str, args: &[&str]| {
            let mut command = stack.command(program);
            names[..index].iter().for_each(|stronger| _ = command.env_remove(stronger));
            stack.run(command.env(name, stack.project().join("a # folder")).args(args)).unwrap()
        };
        for _ in 0..2 {
            run("inlay", &["install", "--helm-plugin"]).succeeds().says("a # folder");
        }
        run("helm4", &["template", "web", "./chart", "--post-renderer", "inlay"]).succeeds().says("patchForce");
    }
}

#[test]
fn the_helm_plugin_is_set_up_unasked_only_for_helm_4() {
    let stack = folder(&[]);
    let plugins = |helm| stack.run(stack.command(helm).args(["plugin", "list"])).unwrap();
    stack.inlay(&["install"]).succeeds().says("Skipped the Helm plugin");
    plugins("helm").succeeds().never_says("inlay");

    std::os::unix::fs::symlink(crate::support::tools::bin().join("helm4"), stack.project().join("helm")).unwrap();
    let mut install = stack.command(env!("CARGO_BIN_EXE_inlay"));
    stack.run(install.arg("install").env("PATH", stack.project())).unwrap().succeeds();
    plugins("helm4").succeeds().says("postrenderer/v1");
    plugins("helm").fails().says("failed to load plugin");
}

#[test]
fn pulumi_and_helm_remove_the_links_and_leave_the_binary() {
    let stack = folder(&[]);
    stack.inlay(&["install", "--helm-plugin"]).succeeds();
    let run = |program, args: &[&str]| stack.run(stack.command(program).args(args)).unwrap().succeeds();
    for kind in ["language", "resource"] {
        run("pulumi", &["plugin", "rm", kind, "inlay", "--yes"]);
    }
    run("helm4", &["plugin", "uninstall", "inlay"]);
    run("pulumi", &["plugin", "ls"]).never_says("inlay");
    run("helm4", &["plugin", "list"]).never_says("inlay");
    run("inlay", &["--version"]);
}
