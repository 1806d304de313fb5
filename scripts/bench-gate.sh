#!/usr/bin/env bash
# Times `olmkit diff . --base main` in a git repository of the whole corpus, for a pull request that adds one version.
#
#   OLMKIT_CORPUS=DIR scripts/bench-gate.sh [OLMKIT [EARLIER_OLMKIT]]
#
# The base lacks each package's newest release, and a branch adds it back. The corpus itself is only read.
# It fails if the median of a package's runs is over its bound. An earlier build and `git status` are timed beside it.
set -euo pipefail

corpus="${OLMKIT_CORPUS:?set OLMKIT_CORPUS to the unpacked corpus}"
olmkit="$(realpath "${1:-$(dirname "$0")/../target/release/olmkit}")"
earlier="${2:+$(realpath "$2")}"
runs=5
# A release, and its bound in seconds.
cases=("flux/2.3.0 1" "stackgres-community/1.19.0-rc1 5")

scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 LC_ALL=C
mkdir "$scratch/repository"
cp -R "$corpus/operators" "$corpus/catalogs" "$scratch/repository"
chmod -R u+w "$scratch"
cd "$scratch/repository"

for entry in "${cases[@]}"; do
  release="${entry% *}"
  mv "operators/$release" "$scratch/${release%/*}"
done
git init --quiet --initial-branch main
git config user.name olmkit
git config user.email olmkit@example.com
git config gc.auto 0
# One pack, as in a clone, without the wait for the best compression.
git -c core.bigFileThreshold=1 -c core.compression=1 add --all
git commit --quiet --message "Add the corpus"
echo "$(git ls-files | wc -l) files at the base; the median of $runs runs, in seconds"

# median COMMAND... prints its wall and CPU time.
median() {
  local TIMEFORMAT='%R %U %S'
  for ((run = 0; run < runs; run++)); do
    time { "$@" >"$scratch/report" 2>&1 || (($? == 1)); }
  done 2>"$scratch/times"
  sort -n "$scratch/times" | awk -v middle=$((runs / 2 + 1)) 'NR == middle { printf "wall %.2f  cpu %.2f", $1, $2 + $3 }'
}

gate() {
  median "$1" diff . --base main
  if ! grep -q "operators/$release, compared with" "$scratch/report"; then
    cat "$scratch/report" >&2
    return 2
  fi
}

status=0
for entry in "${cases[@]}"; do
  release="${entry% *}" bound="${entry#* }"
  git switch --quiet --create "add-${release%/*}" main
  mv "$scratch/${release%/*}" "operators/$release"
  git add "operators/$release"
  git commit --quiet --message "Add $release"
  times="$(gate "$olmkit")"
  printf '%-32s %s  bound %d\n' "$release" "$times" "$bound"
  awk -v bound="$bound" '{ exit $2 >= bound }' <<<"$times" || status=1
  if [[ -n $earlier ]]; then
    times="$(gate "$earlier")"
    printf '%-32s %s\n' "  the earlier build" "$times"
  fi
done
printf '%-32s %s\n' "git status" "$(median git status)"
exit "$status"
