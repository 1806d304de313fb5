# Copy this to .github/workflows/, and put the owner of the olmkit repository in place of OWNER.
name: Bundles

on:
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  olmkit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # The diff needs the merge base.
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/olmkit@v0.2.0
        with:
          path: bundles
          fail-on: privilege
          # A pull request is judged without the exceptions that it adds for itself.
          policy: base
