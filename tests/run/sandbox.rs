//! Packs in WebAssembly text that misbehave as no compiler's output would, and the cache of compiled packs.

use std::fs::Permissions;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::sync::Arc;

use inlay::pack::{Limits, Pack, PackFile};

use super::*;

const DESCRIPTION: &str = r#"{"name": "raw", "transforms": [{"name": "raw"}]}"#;
const FOREVER: &str = "(loop $again (br $again))";

/// A pack that changes nothing. Its memory starts at 4 MiB.
#[derive(Default)]
pub struct Raw<'a> {
    pub imports: &'a str,
    /// More items of its core module.
    pub items: &'a str,
    pub describe: &'a str,
    pub transform: &'a str,
    pub description: Option<&'a str>,
}

impl Raw<'_> {
    fn bytes(&self) -> Vec<u8> {
        let Self { imports, items, describe, transform, description } = self;
        let description = description.unwrap_or(DESCRIPTION);
        let length = description.len();
        let text = format!(
            r#"(component {imports}
              (import "inlay:pack/host@0.1.0" (instance $host
                (export "value" (type (sub resource)))
                (export "output" (type (sub resource)))
                (export "target" (type (sub resource)))
                (export "log" (func (param "message" string)))))
              (alias export $host "value" (type $value))
              (alias export $host "output" (type $output))
              (alias export $host "target" (type $target))
              (core module $heap (memory (export "memory") 64))
              (core instance $heap (instantiate $heap))
              (alias core export $heap "memory" (core memory $memory))
              (core func $log (canon lower (func $host "log") (memory $memory)))
              (core module $main
                (import "host" "log" (func $log (param i32 i32)))
                (import "host" "memory" (memory 64))
                {items}
                (data (i32.const 1024) {description:?})
                (func (export "realloc") (param i32 i32 i32 i32) (result i32) (i32.const 512))
                (func (export "describe") (result i32)
                  (i32.store (i32.const 0) (i32.const 1024))
                  (i32.store (i32.const 4) (i32.const {length}))
                  {describe} (i32.const 0))
                (func (export "transform") (param i32 i32 i32 i32) (result i32) {transform} (i32.const 16)))
              (core instance $main (instantiate $main
                (with "host" (instance (export "log" (func $log)) (export "memory" (memory $memory))))))
              (alias core export $main "describe" (core func $describe))
              (alias core export $main "transform" (core func $transform))
              (alias core export $main "realloc" (core func $realloc))
              (func (export "describe") (result string) (canon lift (core func $describe) (memory $memory)))
              (func (export "transform") (param "name" string) (param "target" (own $target))
                (param "settings" (own $value)) (result (result (list (own $output)) (error string)))
                (canon lift (core func $transform) (memory $memory) (realloc $realloc))))"#
        );
        wat::parse_str(text).unwrap()
    }

    /// Loads and runs it in a step with the keys of `step`. If that fails, checks that a good pack still runs.
    pub fn run(&self, mut step: Json) -> Result<(), String> {
        use_pack_cache();
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("raw.wasm"), self.bytes()).unwrap();
        step["uses"] = "raw.wasm".into();
        let source = StepSource::of_value(&Value::from_marked_json(&json!([step])), folder.path()).unwrap();
        let steps = Steps::load(&source, &Capabilities::ALL, Deployment::default()).map_err(|error| error.to_string());
        let ran = steps.and_then(|it| Loaded::new(it).run(&resource(json!({}))).map(drop).map_err(|it| it.to_string()));
        ran.inspect_err(|_| assert_healthy())
    }

    /// Checks that it is refused with a message that holds `cause`.
    #[track_caller]
    pub fn is_refused(&self, step: Json, cause: &str) {
        let message = self.run(step).unwrap_err();
        assert!(message.contains(cause), "{cause:?} is not in: {message}");
    }
}

/// Checks that the host still runs a good pack.
pub fn assert_healthy() {
    let outcome = run(puppet(json!([["set", "a", {"json": 1}]]), json!({})), json!({})).unwrap();
    assert_eq!(props(&outcome), json!({"a": 1}));
}

fn brief() -> Json {
    json!({"limits": {"time": "100ms"}})
}

fn small() -> Json {
    json!({"limits": {"memory": "8MiB"}})
}

#[test]
fn a_pack_for_a_later_contract_runs_unless_it_needs_something_new() {
    let importing = |function| format!(r#"(import "inlay:pack/host@0.1.99" (instance (export {function})))"#);
    let imports = &importing(r#""fail" (func (param "message" string))"#);
    assert_eq!(Raw { imports, ..Raw::default() }.run(json!({})), Ok(()));
    let imports = &importing(r#""unheard-of" (func)"#);
    for cause in ["it needs `inlay:pack@0.1.99`", "upgrade inlay"] {
        Raw { imports, ..Raw::default() }.is_refused(json!({}), cause);
    }
}

#[test]
fn no_import_but_inlays_is_linked() {
    assert_eq!(Raw::default().run(json!({})), Ok(()));
    for name in ["filesystem/preopens", "sockets/tcp", "cli/environment", "clocks/wall-clock", "random/random"] {
        let imports = &format!(r#"(import "wasi:{name}@0.2.0" (instance (export "get" (func))))"#);
        Raw { imports, ..Raw::default() }.is_refused(json!({}), &format!("it imports `wasi:{name}@0.2.0`"));
    }
    Raw { imports: r#"(import "clock" (func))"#, ..Raw::default() }.is_refused(json!({}), "`clock`");
}

#[test]
fn an_endless_loop_is_stopped_wherever_it_is() {
    let late = "it ran for more than its limit of 100ms";
    let items = &format!("(func $start {FOREVER}) (start $start)");
    Raw { items, ..Raw::default() }.is_refused(brief(), &format!("in `describe`, {late}"));
    Raw { describe: FOREVER, ..Raw::default() }.is_refused(brief(), &format!("in `describe`, {late}"));
    Raw { transform: FOREVER, ..Raw::default() }.is_refused(brief(), &format!("`web`: {late}"));
}

#[test]
fn host_calls_are_stopped_even_without_a_loop() {
    let describe = &"(call $log (i32.const 1048576) (i32.const 3145728))".repeat(10_000);
    Raw { describe, ..Raw::default() }.is_refused(brief(), "it ran for more than its limit of 100ms");
}

#[test]
fn memories_and_tables_share_one_limit() {
    let full = "it needed more than its limit of 8.0 MiB of memory";
    for (items, fits, too_much) in [
        ("(memory $more 32)", "(memory.grow $more (i32.const 32))", "(memory.grow $more (i32.const 33))"),
        (
            "(table $more 0 funcref)",
            "(table.grow $more (ref.null func) (i32.const 524288))",
            "(table.grow $more (ref.null func) (i32.const 524289))",
        ),
    ] {
        assert_eq!(Raw { items, transform: &format!("(drop {fits})"), ..Raw::default() }.run(small()), Ok(()));
        Raw { items, transform: &format!("(drop {too_much})"), ..Raw::default() }.is_refused(small(), full);
    }
    Raw { items: "(memory 33) (memory 32)", ..Raw::default() }.is_refused(small(), full);
    assert_eq!(Raw { items: &"(memory 0)".repeat(3), ..Raw::default() }.run(small()), Ok(()));
    Raw { items: &"(memory 0)".repeat(4), ..Raw::default() }.is_refused(small(), "memory count too high");
}

#[test]
fn the_stack_is_bounded() {
    let items = "(func $down (param i32) (if (local.get 0) (then (call $down (i32.sub (local.get 0) (i32.const 1))))))";
    assert_eq!(Raw { items, transform: "(call $down (i32.const 5000))", ..Raw::default() }.run(json!({})), Ok(()));
    Raw { items, transform: "(call $down (i32.const 100000))", ..Raw::default() }
        .is_refused(json!({}), "it overflowed its stack");
}

#[test]
fn a_result_that_lies_is_refused() {
    let unheld = "(i32.store (i32.const 20) (i32.const 32)) (i32.store (i32.const 24) (i32.const 1))
                  (i32.store (i32.const 32) (i32.const 77))";
    Raw { transform: unheld, ..Raw::default() }.is_refused(json!({}), "it crashed: unknown handle index 77");
    Raw { describe: "(i32.store (i32.const 4) (i32.const 8388608))", ..Raw::default() }
        .is_refused(json!({}), "out of bounds");
}

#[test]
fn a_description_is_bounded() {
    let described = |text: &str| Raw { description: Some(text), ..Raw::default() }.run(json!({}));
    let padded = |length: usize| described(&(DESCRIPTION.to_owned() + &" ".repeat(length - DESCRIPTION.len())));
    assert_eq!(padded(1 << 20), Ok(()));
    assert!(padded((1 << 20) + 1).unwrap_err().contains("its description is larger than 1 MiB"));

    let deep = format!(r#"{{"name": "a", "transforms": [{{"name": "a", "settings": {}"#, "[".repeat(100_000));
    assert!(described(&deep).unwrap_err().contains("its description is malformed: recursion limit exceeded"));

    let many = |count: u32| {
        let transforms: Vec<_> = (0..count).map(|name| json!({"name": name.to_string()})).collect();
        described(&json!({"name": "many", "transforms": transforms}).to_string())
    };
    assert_eq!(many(256), Ok(()));
    assert!(many(257).unwrap_err().contains("its description lists more than 256 transforms"));
}

#[test]
fn nothing_of_a_pack_with_the_wrong_digest_runs() {
    use sha2::Digest;
    let pack = Raw { items: "(func $start unreachable) (start $start)", ..Raw::default() };
    let (right, wrong) = (hex::encode(sha2::Sha256::digest(pack.bytes())), "a".repeat(64));
    pack.is_refused(json!({"sha256": right}), "in `describe`, it crashed");
    pack.is_refused(json!({"sha256": wrong}), &format!("`raw.wasm` has the digest {right}, not {wrong}"));
}

#[test]
fn a_pack_is_loaded_once_but_describes_itself_within_each_limit() {
    use_pack_cache();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("raw.wasm");
    // No other test loads these bytes.
    std::fs::write(&path, Raw { items: "(memory 1) (memory 2)", ..Raw::default() }.bytes()).unwrap();
    let file = PackFile::read(&path).unwrap();
    let load = |memory| Pack::load("raw", &file, Limits { memory, ..Limits::default() });
    let is_refused = |memory| load(memory).is_err_and(|error| error.cause().contains("in `describe`, it needed more"));

    assert!(is_refused(1 << 20));
    let (first, second) = std::thread::scope(|scope| {
        let other = scope.spawn(|| load(16 << 20).unwrap());
        (load(16 << 20).unwrap(), other.join().unwrap())
    });
    assert!(Arc::ptr_eq(&first, &second));
    assert!(Arc::ptr_eq(&first, &load(8 << 20).unwrap()));
    assert!(is_refused(1 << 20));
}

#[test]
fn only_a_private_cache_entry_of_the_same_pack_is_loaded() {
    let stack = support::folder(&[("in.yaml", "apiVersion: v1\nkind: Pod\n")]).with_env("INLAY_CACHE_DIR", "cache");
    let cache = stack.project().join("cache/compiled");
    let apply = |transform| {
        stack.write("raw.wasm", Raw { transform, ..Raw::default() }.bytes()).unwrap();
        stack.write("inlay.yaml", "transforms: [{uses: ./raw.wasm}]").unwrap();
        stack.inlay(&["apply", "in.yaml"])
    };
    let entries = || std::fs::read_dir(&cache).unwrap().map(|entry| entry.unwrap().path());
    apply("unreachable").fails();
    let crashing = entries().next().unwrap();
    apply("").succeeds();
    let earlier: Vec<_> = entries().collect();
    // The second run makes the optimised build, which is the one that later runs load.
    apply("").succeeds();
    let entry = entries().find(|entry| !earlier.contains(entry)).unwrap();
    // An entry that is not loaded is replaced by a new file.
    let is_replaced = || {
        let before = entry.metadata().unwrap().ino();
        apply("").succeeds();
        entry.metadata().unwrap().ino() != before
    };
    assert!(!is_replaced());
    std::fs::copy(&crashing, &entry).unwrap();
    assert!(is_replaced());
    for mode in [0o620, 0o602] {
        std::fs::set_permissions(&entry, Permissions::from_mode(mode)).unwrap();
        assert!(is_replaced());
    }
    std::fs::remove_file(&entry).unwrap();
    std::fs::set_permissions(&cache, Permissions::from_mode(0o777)).unwrap();
    apply("").succeeds();
    assert!(!entry.exists());
}
