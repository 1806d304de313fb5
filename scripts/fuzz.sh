#!/usr/bin/env bash
# Fuzzes one parser with libFuzzer, on stable Rust. Needs a C++ compiler.
#
#   scripts/fuzz.sh TARGET [SECONDS]
#
# An input that fails lands in fuzz/target/finds. Once it is mended, move it to fuzz/seeds, which `make test` replays.
set -euo pipefail

# Cargo calls this script back as a wrapper of rustc, so that only olmkit's own code guides the fuzzer.
if [[ -n ${OLMKIT_FUZZ_BUILD:-} ]]; then
  [[ ${CARGO_PKG_NAME:-} == olmkit* ]] || exec "$@"
  exec "$@" --cfg fuzzing -Copt-level=1 -Cdebug-assertions -Coverflow-checks -Cpasses=sancov-module \
    -Cllvm-args=-sanitizer-coverage-{level=4,inline-8bit-counters,pc-table,trace-compares}
fi

target="${1:?name a target, which is a folder of fuzz/seeds}"
script="$(realpath "$0")"
cd "$(dirname "$script")/../fuzz"
[[ Cargo.lock -nt ../Cargo.lock ]] || cp ../Cargo.lock .
OLMKIT_FUZZ_BUILD=1 RUSTC_WRAPPER="$script" cargo build --release --target-dir target
mkdir -p "target/grown/$target" target/finds
FUZZ_TARGET="$target" exec target/release/olmkit-fuzz "target/grown/$target" "seeds/$target" \
  -max_total_time="${2:-300}" -max_len=4096 -timeout=20 -artifact_prefix="target/finds/$target-" -print_final_stats=1
