#!/usr/bin/env bash
# The GitHub Action's checks: drift, validation and diff. action.yml describes the INPUT_ variables.
# Every check runs whatever the others find, and the exit code is the highest of theirs.
set -euo pipefail

olmkit="${OLMKIT:-olmkit}"
path="${INPUT_PATH:-bundles}"
checks="${INPUT_CHECKS:-drift,validate,diff}"
summary="${GITHUB_STEP_SUMMARY:-/dev/null}"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
worst=0

fail() {
  echo "::error title=olmkit::$1"
  exit 2
}

# check TITLE COMMAND TARGET [OPTION...] leaves the command's exit code in $code and its summary in a scratch file.
check() {
  local title="$1" command="$2" target="$3" token
  shift 3
  : >"$scratch/annotations"
  printf '## olmkit\n\n**It could not run; the log says why.**\n' >"$scratch/report"
  # The log quotes the pull request's files, which must not be read as workflow commands.
  token="$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')"
  echo "::stop-commands::$token"
  code=0
  "$olmkit" "$command" "$@" --also-write "github=$scratch/annotations" --also-write "markdown=$scratch/report" \
    -- "$target" 2>&1 </dev/null || code=$?
  printf '\n::%s::\n' "$token"
  cat "$scratch/annotations"
  if ((code > 1)); then echo "::error title=olmkit::$title could not run; the log says why"; fi
  if ((code > worst)); then worst=$code; fi
  { echo "## $title" && tail -n +2 "$scratch/report" && echo; } >"$scratch/summary"
}

# drift_of PACKAGE [OPTION...]
drift_of() {
  local package="$1"
  shift
  # A package may have a configuration for its checks alone.
  grep -Eqs "(^|[{,] *)[\"']?source[\"']? *:|^ *\"source\" *:" "$package/olmkit.yaml" || return 0
  if [[ ${INPUT_ALLOW_COMMAND:-false} == true ]]; then set -- "$@" --allow-command; fi
  check Drift generate "$package" --check "$@"
  if ((code > 0)) || grep -q 'title=not checked' "$scratch/annotations"; then cat "$scratch/summary" >>"$summary"; fi
}

run_drift() {
  local config folder="$path"
  [[ $folder == /* ]] || folder="./$folder"
  if [[ -f $folder/metadata/annotations.yaml ]]; then
    drift_of "$(dirname "$folder")" "--out=$folder"
    return
  fi
  while IFS= read -r -d '' config; do
    # A package without a release has nothing to drift from.
    set -- "${config%/*}"/*/manifests
    if [[ -d $1 ]]; then drift_of "${config%/*}"; fi
  done < <(find "$folder" -name olmkit.yaml -not -path '*/.git/*' -print0 | sort -z)
}

run_validate() {
  if [[ -n ${INPUT_SARIF_FILE:-} ]]; then set -- "$@" "--also-write=sarif=$INPUT_SARIF_FILE"; fi
  check Validation validate "$path" "$@"
  cat "$scratch/summary" >>"$summary"
}

run_diff() {
  local base="${INPUT_BASE:-}"
  if [[ -z $base && -n ${GITHUB_BASE_REF:-} ]]; then base="origin/$GITHUB_BASE_REF"; fi
  # Before the first push of a branch there were only zeros.
  if [[ -z $base && ${PUSH_BEFORE:-} == *[!0]* ]]; then base="$PUSH_BEFORE"; fi
  if [[ -z $base ]]; then
    echo "::warning title=olmkit::nothing was compared, since this event has no base; set the input base"
    return
  fi
  check Changes diff "$path" "--base=$base" "--fail-on=${INPUT_FAIL_ON:-breaking}" "$@"
  cat "$scratch/summary" >>"$summary"
}

checks="${checks//[[:space:]]/}"
known='^(drift|validate|diff)(,(drift|validate|diff))*$'
[[ $checks =~ $known ]] || fail "the input checks must list some of drift, validate and diff"
[[ ${INPUT_ALLOW_COMMAND:-false} =~ ^(true|false)$ ]] || fail "the input allow-command must be true or false"

set --
if [[ -n ${INPUT_SUITE:-} ]]; then set -- "$@" "--suite=${INPUT_SUITE//[[:space:]]/}"; fi
if [[ -n ${INPUT_NAMESPACE:-} ]]; then set -- "$@" "--namespace=$INPUT_NAMESPACE"; fi

# Drift comes last, because a source command may change the files that the others read.
if [[ ,$checks, == *,validate,* ]]; then run_validate "$@"; fi
if [[ ,$checks, == *,diff,* ]]; then run_diff "$@"; fi
if [[ ,$checks, == *,drift,* ]]; then run_drift; fi
exit "$worst"
