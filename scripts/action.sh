#!/usr/bin/env bash
# The GitHub Action's second step: runs `olmkit gate`. action.yml describes the INPUT_ variables.
set -euo pipefail

scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "::error title=olmkit::$1"
  exit 2
}

# option NAME VALUE adds a flag unless its value is empty.
option() {
  if [[ -n $2 ]]; then options+=("--$1=$2"); fi
}

checks="${INPUT_CHECKS:-drift,validate,diff}"
checks="${checks//[[:space:]]/}"
known='^(drift|validate|diff)(,(drift|validate|diff))*$'
[[ $checks =~ $known ]] || fail "the input checks must list some of drift, validate and diff"
[[ ${INPUT_ALLOW_COMMAND:-false} =~ ^(true|false)$ ]] || fail "the input allow-command must be true or false"

base="${INPUT_BASE:-}"
if [[ -z $base && -n ${GITHUB_BASE_REF:-} ]]; then base="origin/$GITHUB_BASE_REF"; fi
# Before the first push of a branch there were only zeros.
if [[ -z $base && ${PUSH_BEFORE:-} == *[!0]* ]]; then base="$PUSH_BEFORE"; fi
if [[ -z $base && ,$checks, == *,diff,* ]]; then
  echo "::warning title=olmkit::nothing was compared, since this event has no base; set the input base"
fi

options=("--checks=$checks" "--also-write=github=$scratch/annotations" "--also-write=markdown=$scratch/summary")
suite="${INPUT_SUITE:-}" platform="${INPUT_PLATFORM:-}"
option base "$base"
option fail-on "${INPUT_FAIL_ON:-}"
option policy "${INPUT_POLICY:-}"
option suite "${suite//[[:space:]]/}"
option platform "${platform//[[:space:]]/}"
option namespace "${INPUT_NAMESPACE:-}"
option also-write "${INPUT_SARIF_FILE:+sarif=$INPUT_SARIF_FILE}"
option also-write "${INPUT_HTML_FILE:+html=$INPUT_HTML_FILE}"
if [[ ${INPUT_ALLOW_COMMAND:-false} == true ]]; then options+=(--allow-command); fi

: >"$scratch/annotations"
printf '## olmkit\n\n**It could not run; the log says why.**\n' >"$scratch/summary"
# The log quotes the pull request's files, which must not be read as workflow commands.
token="$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')"
echo "::stop-commands::$token"
code=0
"${OLMKIT:-olmkit}" gate "${options[@]}" -- "${INPUT_PATH:-bundles}" 2>&1 </dev/null || code=$?
printf '\n::%s::\n' "$token"
cat "$scratch/annotations"
cat "$scratch/summary" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
if ((code > 1)); then echo "::error title=olmkit::a check could not run; the log says why"; fi
exit "$code"
