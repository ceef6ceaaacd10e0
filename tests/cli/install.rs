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
