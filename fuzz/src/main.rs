//! Runs the target that `FUZZ_TARGET` names under libFuzzer. `scripts/fuzz.sh` builds it.

#![no_main]

use std::sync::LazyLock;

use olmkit::fuzz::{FuzzTarget, TARGETS};

static CHOSEN: LazyLock<FuzzTarget> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|(known, _)| *known == name).expect("FUZZ_TARGET names no target").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| CHOSEN(bytes));
