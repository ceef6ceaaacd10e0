//! `--help` and `inlay completions`.

use crate::support::folder;

#[test]
fn every_command_has_examples() {
    let stack = folder(&[]).with_env("COLUMNS", "100");
    let overview = stack.inlay(&["--help"]).succeeds().says("Examples:").stdout;
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let mut pages = format!("$ inlay --help\n{overview}");
    for name in names.filter(|name| !["", "help"].contains(name)) {
        let help = stack.inlay(&[name, "--help"]).succeeds().stdout;
        let (_, examples) = help.split_once("Examples:").unwrap_or_else(|| panic!("`{name}` has no examples"));
        assert!(examples.contains(&format!("inlay {name}")), "{help}");
        pages += &format!("\n$ inlay {name} --help\n{help}");
    }
    insta::assert_snapshot!(pages);
}

#[test]
fn tab_completes_in_bash() {
    let lines = [
        ("inlay prev\t--kube\t1.34", "preview --kube-version 1.34"),
        ("inlay new team --lang\tty\t", "new team --language typescript"),
        ("inlay apply -c our-\t", "apply -c our-steps.yaml"),
        ("inlay inspect tea\t", "inspect team.wasm"),
        ("inlay comp\tz\t", "completions zsh"),
    ];
    let typed = lines.map(|(keys, _)| keys).join("\n");
    let keys = format!("source <(inlay completions bash)\ninlay() {{ echo \"$*\"; }}\n{typed}\n");
    let stack = folder(&[("keys", &keys), ("our-steps.yaml", ""), ("team.wasm", "")]).with_env("INPUTRC", "/dev/null");
    // In a session of its own, an interactive shell cannot take over the terminal of whoever runs the tests.
    let mut bash = stack.command("setsid");
    bash.args(["--wait", "bash", "--norc", "-i"]).env("TERM", "dumb");
    let run = stack.run(bash.stdin(std::fs::File::open(stack.project().join("keys")).unwrap())).unwrap().succeeds();
    assert_eq!(run.stdout.lines().collect::<Vec<_>>(), lines.map(|(_, completed)| completed), "{}", run.stderr);
}

#[test]
fn other_shells_get_a_script_and_an_unknown_one_the_list() {
    let stack = folder(&[]);
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        stack.inlay(&["completions", shell]).succeeds().says("kube-version");
    }
    assert_eq!(stack.inlay(&["completions", "csh"]).says("bash, elvish, fish").code, 2);
}
