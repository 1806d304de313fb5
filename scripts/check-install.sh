#!/usr/bin/env bash
# Installs olmkit from the packaged crate and from a git URL. Each then takes the three ways in of the README, in a
# folder that has only their inputs. It needs kustomize.
set -euo pipefail

repository="$(cd "$(dirname "$0")/.." && pwd)"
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
  mkdir -p "$root/work/bundles/kettle" "$root/work/docs/examples"
  cp -r "$repository"/bundles/kettle/{0.3.0,upstream} "$root/work/bundles/kettle"
  cp -r "$repository/docs/examples/kubebuilder" "$root/work/docs/examples"
  cd "$root/work"
  # Each block of that section runs in a subshell, as one of them changes its folder.
  # shellcheck disable=SC2016
  sed -n '/^## Three ways in/,/^## /p' "$repository/README.md" | sed -n '/^```sh/,/^```$/p' |
    sed 's/^```sh$/(/; s/^```$/)/' >"$root/ways.sh"
  PATH="$root/bin:$PATH" bash -e "$root/ways.sh" >"$root/ways.log"
  [[ $(grep -c '^Released ' "$root/ways.log") == 3 ]]
}

try from-crate --path "$scratch/unpacked"
try from-git --git "file://$scratch/clone" olmkit
