name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        # scripts/action-install.sh picks among these.
        include:
          - {target: x86_64-unknown-linux-musl, runner: ubuntu-latest}
          - {target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm}
          - {target: x86_64-apple-darwin, runner: macos-latest}
          - {target: aarch64-apple-darwin, runner: macos-latest}
          - {target: x86_64-pc-windows-msvc, runner: windows-latest, suffix: .exe}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: olmkit${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the crate's version
        run: grep -qF "version = \"${GITHUB_REF_NAME#v}\"" <(sed -n '/^\[package\]/,/^edition/p' Cargo.toml)
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - run: rustup toolchain install stable --profile minimal --no-self-update --target "$TARGET"
      - run: cargo build --locked --release --target "$TARGET"
      - run: tar -czf "olmkit-$TARGET.tar.gz" LICENSE README.md -C "target/$TARGET/release" "$PROGRAM"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: olmkit-*.tar.gz
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum olmkit-*.tar.gz >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes olmkit-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
