#!/usr/bin/env bash
# Times `olmkit validate --verbose` on one file with more and more findings, which should take time in proportion.
#
#   scripts/bench-findings.sh [OLMKIT]
set -euo pipefail

repository="$(realpath "$(dirname "$0")/..")"
olmkit="$(realpath "${1:-$repository/target/release/olmkit}")"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
cp -R "$repository/bundles/kettle/0.1.0" "$scratch"

TIMEFORMAT='wall %R  user %U  system %S'
for findings in 2500 5000 10000 20000; do
  {
    printf 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: many}\ndata:\n'
    # Each repeated key is a finding.
    seq "$findings" | sed 's/.*/  key&: a\n  key&: b/'
  } >"$scratch/0.1.0/manifests/many.yaml"
  printf '%6d findings: ' "$findings"
  { time "$olmkit" validate "$scratch/0.1.0" --verbose >"$scratch/report" || (($? == 1)); } 2>&1
  (($(grep -c 'is repeated' "$scratch/report") == findings))
done
