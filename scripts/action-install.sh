#!/usr/bin/env bash
# The GitHub Action's first step: finds, downloads or builds olmkit, and gives its path as the output `binary`.
set -euo pipefail

fail() {
  echo "::error title=olmkit::$1"
  exit 2
}

target() {
  case "$RUNNER_OS-$RUNNER_ARCH" in
    Linux-X64) echo x86_64-unknown-linux-musl ;;
    Linux-ARM64) echo aarch64-unknown-linux-musl ;;
    macOS-X64) echo x86_64-apple-darwin ;;
    macOS-ARM64) echo aarch64-apple-darwin ;;
    Windows-X64) echo x86_64-pc-windows-msvc ;;
    *) return 1 ;;
  esac
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# Runs in the folder that the program goes to, since tar takes a Windows path for a remote host's.
download() {
  local archive name expected
  archive="olmkit-$(target).tar.gz" || fail "there is no release for this runner; set the input version to source"
  for name in "$archive" SHA256SUMS; do
    curl --fail --silent --show-error --location --retry 3 --output "$name" \
      "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$version/$name" ||
      fail "cannot download $name of the release $version"
  done
  expected="$(awk -v name="$archive" '$2 == name { print $1 }' SHA256SUMS)"
  [[ $(sha256 <"$archive") == "$expected" ]] || fail "$archive does not match its checksum"
  tar -xzf "$archive"
}

release='^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$'
version="${INPUT_VERSION:-}"
if [[ -z $version ]]; then
  version=source
  if [[ ${ACTION_REF:-} =~ $release ]]; then version="$ACTION_REF"; fi
fi

if [[ -n ${INPUT_BINARY:-} ]]; then
  binary="$(command -v -- "$INPUT_BINARY")" || fail "the input binary names no program"
elif [[ $version == source ]]; then
  # From the action's folder, so that Cargo reads no configuration of the repository under test.
  (cd "$GITHUB_ACTION_PATH" && cargo build --locked --release --target-dir "$RUNNER_TEMP/olmkit-build")
  binary="$RUNNER_TEMP/olmkit-build/release/olmkit"
elif [[ $version =~ $release ]]; then
  mkdir -p "$RUNNER_TEMP/olmkit-$version"
  (cd "$RUNNER_TEMP/olmkit-$version" && download)
  binary="$RUNNER_TEMP/olmkit-$version/olmkit"
else
  fail "the input version must be a release, such as v0.2.0, or source"
fi
echo "binary=$binary" >>"$GITHUB_OUTPUT"
