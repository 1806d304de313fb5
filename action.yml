name: olmkit
description: Checks that OLM bundles match their source, install and upgrade, and shows what a pull request changes in them.
branding:
  icon: package
  color: blue

inputs:
  path:
    description: A bundle, a package, or a folder of packages and catalogs.
    default: bundles
  base:
    description: >-
      The git ref to compare with. The default is the pull request's base branch, the merge queue's base, or the commit
      before a push. Check out with `fetch-depth: 0`.
    default: ""
  checks:
    description: Which of `drift`, `validate` and `diff` to run, separated by commas.
    default: drift,validate,diff
  fail-on:
    description: The lowest class of change that fails the job (`breaking`, `privilege`, `notable` or `cosmetic`).
    default: breaking
  policy:
    description: >-
      Whose `allow`, `diff.ignore` and `severity` entries judge the changes: `branch`, or `base` to leave out those that
      the pull request adds or widens.
    default: branch
  platform:
    description: Where the bundles must work, separated by commas. The default is the configuration's, else `olm-v0`.
    default: ""
  suite:
    description: Suites to run beside the default one, separated by commas.
    default: ""
  namespace:
    description: The install namespace. The default is the configuration's, else the CSV's suggested one.
    default: ""
  allow-command:
    description: Whether the drift check may run a package's source command. On a pull request that is its author's code.
    default: "false"
  sarif-file:
    description: Where to write the findings as SARIF.
    default: ""
  html-file:
    description: Where to write the report as one HTML file, to upload as an artifact.
    default: ""
  version:
    description: >-
      The release of olmkit to install, such as `v0.2.0`, or `source` to build this action's own checkout with Cargo.
      The default is the release that the action is called by, else `source`.
    default: ""
  binary:
    description: An olmkit program to use in place of installing one.
    default: ""

runs:
  using: composite
  steps:
    - id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action-install.sh"
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_VERSION: ${{ inputs.version }}
        ACTION_REPOSITORY: ${{ github.action_repository || github.repository }}
        ACTION_REF: ${{ github.action_ref }}
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
      env:
        OLMKIT: ${{ steps.install.outputs.binary }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_BASE: ${{ inputs.base || github.event.merge_group.base_sha }}
        INPUT_CHECKS: ${{ inputs.checks }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_PLATFORM: ${{ inputs.platform }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_NAMESPACE: ${{ inputs.namespace }}
        INPUT_ALLOW_COMMAND: ${{ inputs.allow-command }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_HTML_FILE: ${{ inputs.html-file }}
        PUSH_BEFORE: ${{ github.event.before }}
