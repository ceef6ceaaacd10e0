//! Feeds libFuzzer's inputs to the property that `PROPERTY` names.

#![no_main]

use std::sync::LazyLock;

static CHECK: LazyLock<fn(&str)> =
    LazyLock::new(|| inlay_properties::named(&std::env::var("PROPERTY").unwrap_or_default()));

libfuzzer_sys::fuzz_target!(|text: &str| CHECK(text));
