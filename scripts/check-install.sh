#!/usr/bin/env bash
# Installs olmkit from the packaged crate and from a git URL, and takes each from `init` to `release` in an empty folder.
#
#   scripts/check-install.sh [MANIFESTS]
set -euo pipefail

repository="$(cd "$(dirname "$0")/.." && pwd)"
manifests="$(realpath "${1:-$repository/bundles/kettle/upstream/0.4.0.yaml}")"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT

# Debug builds in the checkout's target folder reuse the dependencies that the tests have built.
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$repository/target}"

cargo package --locked --no-verify --allow-dirty --manifest-path "$repository/Cargo.toml"
mkdir "$scratch/unpacked"
tar -xzf "$CARGO_TARGET_DIR"/package/olmkit-*.crate -C "$scratch/unpacked" --strip-components 1
git clone --quiet "$repository" "$scratch/clone"

try() {
  local root="$scratch/$1"
  shift
  cargo install --locked --debug --root "$root" "$@"
  mkdir "$root/work"
  cd "$root/work"
  "$root/bin/olmkit" init package --from "$manifests" --package installed >/dev/null
  "$root/bin/olmkit" release package 1.0.0 | tail -n 2
  test -f package/1.0.0/manifests/installed.clusterserviceversion.yaml
}

try from-crate --path "$scratch/unpacked"
try from-git --git "file://$scratch/clone" olmkit
