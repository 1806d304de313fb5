# Each case writes a catalog with the package `tap` beside the releases of `kettle`.
dependencies-out-of-range:
  - fires: no version of it is in that range
    at: metadata/dependencies.yaml#/dependencies/0
    args: &args [--catalog, kettle/.catalog]
    files: &second {metadata/dependencies.yaml: {dependencies: [{type: olm.package, value: {packageName: tap, version: ">=2.0.0"}}]}}
    package: &plain
      .catalog/package.json: &package {schema: olm.package, name: tap, defaultChannel: stable}
      .catalog/stable.json: &stable {schema: olm.channel, package: tap, name: stable, entries: [{name: tap.v1.0.0}]}
      .catalog/1.json: &one
        schema: olm.bundle
        package: tap
        name: tap.v1.0.0
        properties:
          - &version {type: olm.package, value: {packageName: tap, version: 1.0.0}}
          - &api {type: olm.gvk, value: {group: example.com, version: v1, kind: Tap}}
          - type: olm.csv.metadata
            value:
              installModes: [{type: AllNamespaces, supported: true}]
              crdDescriptions: {owned: [{name: taps.example.com, version: v1, kind: Tap}]}
  - passes: one is in range
    args: *args
    files: &first {metadata/dependencies.yaml: {dependencies: [{type: olm.package, value: {packageName: tap, version: 1.0.0}}]}}
    package: *plain
reference-dependency:
  - {passes: the catalog has it, args: *args, files: *first, package: *plain}
  - fires: which no catalog at hand provides
    at: csv/spec/customresourcedefinitions/required/0
    args: *args
    package: *plain
    csv: {/spec/customresourcedefinitions/required: [{name: taps.example.com, version: v2, kind: Tap}]}
  - passes: one branch of a constraint is met
    args: *args
    package: *plain
    files:
      metadata/properties.yaml:
        properties:
          - type: olm.constraint
            value: {any: {constraints: [{package: {packageName: well, versionRange: ">0.0.0"}}, {gvk: {group: example.com, version: v1, kind: Tap}}]}}
  - fires: needs `tap.v1.0.0`, which requires the package `well`
    at: metadata/dependencies.yaml#/dependencies/0
    args: *args
    files: *first
    package:
      .catalog/stable.json: *stable
      .catalog/1.json:
        {schema: olm.bundle, package: tap, name: tap.v1.0.0, properties: [*version, {type: olm.package.required, value: {packageName: well, versionRange: ">0.0.0"}}]}
upgrade-dependency-added:
  - {passes: the catalog has it, before: [{}], args: *args, files: *first, package: *plain}
dependencies-not-offered:
  - fires: no channel offers
    at: metadata/dependencies.yaml#/dependencies/0
    args: *args
    files: *first
    package: &skipping
      .catalog/stable.json: {schema: olm.channel, package: tap, name: stable, entries: [{name: tap.v1.0.0}, {name: tap.v2.0.0, skips: [tap.v1.0.0]}]}
      .catalog/1.json: *one
      .catalog/2.json: &two {schema: olm.bundle, package: tap, name: tap.v2.0.0, properties: [{type: olm.package, value: {packageName: tap, version: 2.0.0}}]}
  - {passes: the head is in range, args: *args, files: *second, package: *skipping}
dependencies-conflict:
  - fires: both it and `tap.v1.0.0` provide `Kettle`
    at: metadata/dependencies.yaml#/dependencies/0
    args: *args
    files: *first
    package:
      .catalog/stable.json: *stable
      .catalog/1.json: {schema: olm.bundle, package: tap, name: tap.v1.0.0, properties: [*version, {type: olm.gvk, value: {group: kettle.example.com, version: v1, kind: Kettle}}]}
  - fires: cannot be installed beside the rest
    at: metadata/dependencies.yaml#/dependencies/0
    args: *args
    csv: &required {/spec/customresourcedefinitions/required: [{name: taps.example.com, version: v1, kind: Tap}]}
    files: *second
    package: &chain
      .catalog/stable.json: {schema: olm.channel, package: tap, name: stable, entries: [{name: tap.v1.0.0}, {name: tap.v2.0.0, replaces: tap.v1.0.0}]}
      .catalog/1.json: *one
      .catalog/2.json: *two
  - passes: the head lacks the API, so the resolver goes back to the release before it
    args: *args
    package: *chain
    files:
      metadata/dependencies.yaml:
        dependencies: [{type: olm.package, value: {packageName: tap, version: ">=1.0.0"}}, *api]
dependencies-install-mode:
  - {fires: supports `OwnNamespace`, at: metadata/dependencies.yaml#/dependencies/0, args: *args, files: *first, package: *plain, csv: {/spec/installModes: [{type: OwnNamespace, supported: true}]}}
  - {fires: supports `OwnNamespace`, at: metadata/dependencies.yaml#/dependencies/0, severity: warning, args: *args, files: *first, package: *plain, csv: {/spec/installModes/0/supported: true}}
  - {passes: the modes agree, args: *args, files: *first, package: *plain}
dependencies-crd-mismatch:
  - fires: has that kind in `taps.example.com`
    at: csv/spec/customresourcedefinitions/required/0
    args: *args
    package: *plain
    csv: {/spec/customresourcedefinitions/required: [{name: tap.example.com, version: v1, kind: Tap}]}
  - {passes: the name is right, args: *args, package: *plain, csv: *required}
dependencies-deployment-clash:
  - fires: both have a Deployment `kettle`
    at: metadata/dependencies.yaml#/dependencies/0
    args: [--catalog, kettle/.tap]
    files: *first
    package: &folder
      .tap/1.0.0/metadata/annotations.yaml:
        annotations: {operators.operatorframework.io.bundle.package.v1: tap, operators.operatorframework.io.bundle.channels.v1: stable}
      .tap/1.0.0/manifests/csv.yaml:
        {kind: ClusterServiceVersion, metadata: {name: tap.v1.0.0}, spec: {version: 1.0.0, install: {spec: {deployments: [{name: kettle}]}}}}
  - {passes: the names differ, args: [--catalog, kettle/.tap], files: *first, package: *folder, deployment: {/name: boiler}}
dependencies-upgrade-withheld:
  - fires: the channel `stable` does not offer
    at: metadata/dependencies.yaml#/dependencies/0
    args: *args
    before: [{files: *first}]
    files: *second
    package:
      .catalog/package.json: *package
      .catalog/stable.json: *stable
      .catalog/fast.json: {schema: olm.channel, package: tap, name: fast, entries: [{name: tap.v2.0.0}]}
      .catalog/1.json: *one
      .catalog/2.json: *two
  - {passes: it is ahead in the same channel, args: *args, before: [{files: *first}], files: *second, package: *chain}
