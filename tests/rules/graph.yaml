graph-multiple-heads:
  - fires: "`kettle.v1.1.0` and `kettle.v1.2.0`"
    at: csv/spec/replaces
    before: [{}, {}]
    csv: &forks {/spec/replaces: kettle.v1.0.0}
  - fires: more than one head
    at: csv/metadata/name
    before: [{}]
    csv: &range-only {/spec/replaces: ~remove, /metadata/annotations/olm.skipRange: "<1.1.0"}
  - fires: more than one head
    at: catalog-templates/basic.yaml#/entries/0/entries/1/name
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
    at: csv/spec/replaces
    csv: {/spec/replaces: kettle.v1.0.0}
  - passes: the oldest entry may replace one that is gone
    csv: {/spec/replaces: kettle.v0.9.0}
graph-cycle:
  - fires: goes round in a circle
    at: "1.0.0 csv/spec/replaces"
    before: &circle [{csv: {/spec/replaces: kettle.v1.1.0}}]
  - fires: goes round in a circle
    at: "1.0.0 csv/spec/replaces"
    before: *circle
    package: *replaces-mode
  - passes: this mode does not read `replaces`
    before: *circle
    package: &semver-mode {ci.yaml: {updateGraph: semver-mode}}
graph-stranded:
  - fires: strands `kettle.v1.0.0`
    at: csv/spec/skips/0
    before: [{}, {}]
    csv: {/spec/skips: [kettle.v1.1.0]}
  - fires: "does not reach by `replaces` or `skips`: 1.0.0"
    at: csv/metadata/name
    severity: warning
    before: [{}]
    csv: *range-only
    package: *replaces-mode
  - passes: all that the walk misses is skipped
    before: [{}, {}]
    csv: {/spec/skips: [kettle.v1.1.0, kettle.v1.0.0]}
graph-no-upgrade-path:
  - fires: no upgrade from 1.0.0
    at: csv/metadata/name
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
    at: csv/spec/replaces
    before: [{}]
    csv: {/spec/replaces: kettle.v1.0.5}
  - passes: the history may begin earlier than what is here
    csv: {/spec/replaces: kettle.v0.9.0}
graph-skip-range-invalid:
  - fires: "`^1.0` is not an operator and a full version"
    at: csv/metadata/annotations/olm.skipRange
    before: [{}]
    csv: &caret {/metadata/annotations/olm.skipRange: ^1.0}
  - fires: is invalid
    at: csv/metadata/annotations/olm.skipRange
    severity: warning
    before: [{}]
    csv: *caret
    package: *semver-mode
  - fires: skips an empty name
    at: csv/spec/skips/0
    before: [{}]
    csv: {/spec/skips: [""]}
  - passes: a space may follow the operator
    before: [{}]
    csv: &sound-range {/metadata/annotations/olm.skipRange: ">= 1.0.0 < 1.1.0"}
graph-skip-range-empty:
  - fires: matches no release
    at: csv/metadata/annotations/olm.skipRange
    before: [{}]
    csv: {/metadata/annotations/olm.skipRange: 1.0.0 - 1.0.9}
  - passes: it matches the first release
    before: [{}]
    csv: *sound-range
graph-downgrade:
  - fires: takes in 1.2.0
    at: "1.1.0 csv/metadata/annotations/olm.skipRange"
    before: [{}, {csv: {/metadata/annotations/olm.skipRange: ">=1.0.0"}}]
  - fires: which is not a lower version
    at: "1.0.0 csv/spec/replaces"
    before: *circle
  - fires: cannot order them
    at: csv/metadata/name
    before: [{version: 1.0.0+1}]
    version: 1.0.0+2
    package: *semver-mode
  - passes: the range ends below the release
    before: [{}]
    csv: *sound-range
graph-channel-gap:
  - fires: "`fast` has no successor for `kettle.v1.0.0`"
    at: csv/metadata/name
    before: [{}]
    annotations: *fast
    package: *semver-mode
  - passes: an edge leads across
    before: [{}]
    annotations: *fast
graph-channel-removed:
  - fires: the channel `fast`
    at: "1.0.0 annotations/operators.operatorframework.io.bundle.channels.v1"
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
    at: csv/spec/version
    before: [{}]
    csv: {/spec/version: 1.0.0}
  - passes: build metadata tells them apart
    before: [{}]
    csv: {/spec/version: 1.0.0+2}
graph-deprecated-property:
  - fires: never takes 1.0.0 to it
    at: metadata/properties.yaml#/properties/0
    before: [{}]
    files: &deprecated {metadata/properties.yaml: {properties: [{type: olm.deprecated, value: {}}]}}
  - fires: never takes 1.0.0 to it
    at: csv/metadata/annotations/olm.properties
    before: [{}]
    csv: {/metadata/annotations/olm.properties: '[{"type": "olm.deprecated", "value": {}}]'}
  - {fires: never installs it, at: metadata/properties.yaml#/properties/0, files: *deprecated}
  - passes: nothing upgrades to it
    before: [{files: *deprecated}]
graph-source-invalid:
  - fires: '`updateGraph` is "replace"'
    at: ci.yaml#/updateGraph
    package: {ci.yaml: {updateGraph: replace}}
  - fires: does not parse
    at: "catalog-templates/basic.yaml:1"
    package: {catalog-templates/basic.yaml: "entries: ["}
  - passes: a file of another sort is no template
    package: {ci.yaml: {updateGraph: semver-skippatch}, catalog-templates/README.md: "entries: ["}
