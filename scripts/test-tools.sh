#!/usr/bin/env bash
# Finds the programs that a test suite needs, installs those that are missing, and prints the folder to put on PATH.
#
#   PATH="$(scripts/test-tools.sh cluster):$PATH"
#
# Programs come from conda-forge through micromamba, except the registry and the browser, which are Debian's.
set -euo pipefail

prefix="${OLMKIT_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/olmkit/tools}"
PATH="$prefix/bin:$PATH"
packages=()

# need PROGRAM PACKAGE
need() {
  command -v "$1" >/dev/null || packages+=("$2")
}

# need_from_debian PROGRAM, whose package has the same name
need_from_debian() {
  command -v "$1" >/dev/null && return
  local as_root=()
  [[ $EUID -eq 0 ]] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq "$1"
}

for suite in "$@"; do
  case "$suite" in
    cluster)
      need kube-apiserver 'kubernetes-server=1.34'
      need kubectl 'kubernetes-client=1.34'
      need etcd etcd
      need openssl openssl
      need jq jq
      ;;
    corpus)
      need zstd zstd
      need yamllint 'yamllint=1.38'
      need helm kubernetes-helm
      need kustomize kustomize
      ;;
    generated) need yamllint 'yamllint=1.38' ;;
    guides)
      need kubectl 'kubernetes-client=1.34'
      need helm kubernetes-helm
      need kustomize kustomize
      ;;
    registry)
      need_from_debian docker-registry >&2
      need crane crane
      need openssl openssl
      ;;
    browser) need_from_debian chromium >&2 ;;
    lint)
      need npx nodejs
      need shellcheck shellcheck
      need actionlint actionlint
      ;;
    *)
      echo "unknown suite '$suite'; choose from browser, cluster, corpus, generated, guides, registry and lint" >&2
      exit 2
      ;;
  esac
done

if ((${#packages[@]})); then
  if ! command -v micromamba >/dev/null; then
    echo "install micromamba, or put the programs of these conda-forge packages on PATH: ${packages[*]}" >&2
    exit 2
  fi
  action=create
  [[ -d $prefix/conda-meta ]] && action=install
  micromamba "$action" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}" >&2
fi
echo "$prefix/bin"
