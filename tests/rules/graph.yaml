graph-multiple-heads:
  - fires: "`kettle.v1.1.0` and `kettle.v1.2.0`"
    before: [{}, {}]
    csv: &forks {/spec/replaces: kettle.v1.0.0}
  - fires: more than one head
    before: [{}]
    csv: &range-only {/spec/replaces: ~remove, /metadata/annotations/olm.skipRange: "<1.1.0"}
  - fires: more than one head
    before: [{}]
    package:
      catalog-templates/basic.yaml:
        schema: olm.template.basic
        entries: [{schema: olm.channel, name: stable, entries: [{name: kettle.v1.0.0}, {name: kettle.v1.1.0}]}]
  - passes: the other head is skipped
    before: [{}, {}]
    csv: {/spec/replaces: kettle.v1.0.0, /spec/skips: [kettle.v1.1.0]}
  - passes: in this mode the highest version is the head
    before: [{}]
    csv: *range-only
    package: &replaces-mode {ci.yaml: {updateGraph: replaces-mode}}
  - passes: no CSV has an edge, so versions follow each other
    before: [{}]
    csv: {/spec/replaces: ~remove}
  - passes: the heads are in different channels
    before: [{}, {}]
    csv: *forks
    annotations: &fast {/operators.operatorframework.io.bundle.channels.v1: fast}
graph-no-head:
  - fires: has no head
    csv: {/spec/replaces: kettle.v1.0.0}
  - passes: the oldest entry may replace one that is gone
    csv: {/spec/replaces: kettle.v0.9.0}
graph-cycle:
  - fires: goes round in a circle
    before: &circle [{csv: {/spec/replaces: kettle.v1.1.0}}]
  - fires: goes round in a circle
    before: *circle
    package: *replaces-mode
  - passes: this mode does not read `replaces`
    before: *circle
    package: &semver-mode {ci.yaml: {updateGraph: semver-mode}}
graph-stranded:
  - fires: strands `kettle.v1.0.0`
    before: [{}, {}]
    csv: {/spec/skips: [kettle.v1.1.0]}
  - fires: "does not reach by `replaces` or `skips`: 1.0.0"
    severity: warning
    before: [{}]
    csv: *range-only
    package: *replaces-mode
  - passes: all that the walk misses is skipped
    before: [{}, {}]
    csv: {/spec/skips: [kettle.v1.1.0, kettle.v1.0.0]}
graph-no-upgrade-path:
  - fires: no upgrade from 1.0.0
    before: [{}, {}]
    csv: {/spec/replaces: ~remove, /spec/skips: [kettle.v1.1.0]}
  - passes: the head's range covers it
    before: [{}, {}]
    csv: {/spec/replaces: ~remove, /spec/skips: [kettle.v1.1.0], /metadata/annotations/olm.skipRange: "<1.1.0"}
  - passes: a semver template covers every version
    before: [{}, {version: 1.0.1}, {version: 1.1.0}]
    version: 1.1.1
    package:
      catalog-templates/semver.yaml:
        Schema: olm.semver
        GenerateMajorChannels: true
        Stable: {Bundles: [{Image: "k:1.0.0"}, {Image: "k:1.0.1"}, {Image: "k:1.1.0"}, {Image: "k:v1.1.1"}]}
graph-replaces-missing:
  - fires: "`kettle.v1.0.5`, which is no release"
    before: [{}]
    csv: {/spec/replaces: kettle.v1.0.5}
  - passes: the history may begin earlier than what is here
    csv: {/spec/replaces: kettle.v0.9.0}
graph-skip-range-invalid:
  - fires: "`^1.0` is not an operator and a full version"
    before: [{}]
    csv: &caret {/metadata/annotations/olm.skipRange: ^1.0}
  - fires: is invalid
    severity: warning
    before: [{}]
    csv: *caret
    package: *semver-mode
  - fires: skips an empty name
    before: [{}]
    csv: {/spec/skips: [""]}
  - passes: a space may follow the operator
    before: [{}]
    csv: &sound-range {/metadata/annotations/olm.skipRange: ">= 1.0.0 < 1.1.0"}
graph-skip-range-empty:
  - fires: matches no release
    before: [{}]
    csv: {/metadata/annotations/olm.skipRange: 1.0.0 - 1.0.9}
  - passes: it matches the first release
    before: [{}]
    csv: *sound-range
graph-downgrade:
  - fires: takes in 1.2.0
    before: [{}, {csv: {/metadata/annotations/olm.skipRange: ">=1.0.0"}}]
  - fires: which is not a lower version
    before: *circle
  - fires: cannot order them
    before: [{version: 1.0.0+1}]
    version: 1.0.0+2
    package: *semver-mode
  - passes: the range ends below the release
    before: [{}]
    csv: *sound-range
graph-channel-gap:
  - fires: "`fast` has no successor for `kettle.v1.0.0`"
    before: [{}]
    annotations: *fast
    package: *semver-mode
  - passes: an edge leads across
    before: [{}]
    annotations: *fast
graph-channel-removed:
  - fires: the channel `fast`
    before: [{annotations: *fast}]
    package: &only-stable
      catalog-templates/basic.yaml:
        schema: olm.template.basic
        entries: [{schema: olm.channel, name: stable, entries: [{name: kettle.v1.1.0}]}]
  - passes: the newest release is about to start the channel
    before: [{}, {}]
    annotations: *fast
    package: *only-stable
graph-version-duplicate:
  - fires: the version 1.0.0 is already that of `kettle.v1.0.0`
    before: [{}]
    csv: {/spec/version: 1.0.0}
  - passes: build metadata tells them apart
    before: [{}]
    csv: {/spec/version: 1.0.0+2}
graph-deprecated-property:
  - fires: never takes 1.0.0 to it
    before: [{}]
    files: &deprecated {metadata/properties.yaml: {properties: [{type: olm.deprecated, value: {}}]}}
  - fires: never takes 1.0.0 to it
    before: [{}]
    csv: {/metadata/annotations/olm.properties: '[{"type": "olm.deprecated", "value": {}}]'}
  - {fires: never installs it, files: *deprecated}
  - passes: nothing upgrades to it
    before: [{files: *deprecated}]
graph-source-invalid:
  - fires: '`updateGraph` is "replace"'
    package: {ci.yaml: {updateGraph: replace}}
  - fires: does not parse
    package: {catalog-templates/basic.yaml: "entries: ["}
  - passes: a file of another sort is no template
    package: {ci.yaml: {updateGraph: semver-skippatch}, catalog-templates/README.md: "entries: ["}
