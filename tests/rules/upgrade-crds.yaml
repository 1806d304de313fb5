upgrade-stored-version-removed:
  - fires: drops the version `v1beta1`, which 1.0.0 stored
    at: crd/spec/versions
    before:
      - &stores-beta
        crd: {/spec/versions/0/name: v1beta1}
  - fires: which 1.0.0 stored
    at: crd/spec/versions
    before:
      - *stores-beta
      - &serves-beta
        crd: {/spec/versions/-: {name: v1beta1, served: true, storage: false, schema: &open {openAPIV3Schema: {type: object}}}}
      - &lists-beta
        crd: &unserved-beta {/spec/versions/-: {name: v1beta1, served: false, storage: false, schema: *open}}
  - fires: which 1.0.0 stored
    at: crd/spec/versions
    before: [*stores-beta, &no-crd {files: {manifests/kettle.example.com_kettles.yaml: null}}]
  - fires: which 1.0.0 stored
    at: crd/spec/versions
    before: [*stores-beta]
    annotations: {/operators.operatorframework.io.bundle.channels.v1: fast}
  - fires: which 1.0.0 stored
    at: crd/spec/versions
    before: [*stores-beta, *lists-beta]
    csv: {/spec/replaces: ~remove}
    package:
      catalog-templates/basic.yaml:
        schema: olm.template.basic
        entries: [{schema: olm.channel, name: stable, entries: [{name: kettle.v1.0.0}, {name: kettle.v1.1.0, replaces: kettle.v1.0.0}]}]
  - fires: which 1.0.0 stored
    at: crd/spec/versions
    before: [*stores-beta, *lists-beta]
    csv: {/metadata/annotations/olm.skipRange: "<1.2.0"}
    package: &migrated
      olmkit.yaml: {upgrade: {migrations: [{release: 1.1.0, crd: kettles.kettle.example.com, versions: [v1beta1]}]}}
  - passes: every path goes through the migrating release
    before: [*stores-beta, *lists-beta]
    package: *migrated
  - passes: listed is enough
    before: [*stores-beta]
    crd: *unserved-beta
  - passes: it was served and never stored
    before: [{}, *serves-beta]
  - passes: no edge leads here from the release that stored it
    before: [*stores-beta]
    csv: {/spec/replaces: ~remove}
    annotations: {/operators.operatorframework.io.bundle.channels.v1: fast}
    package: {ci.yaml: {updateGraph: semver-mode}}
upgrade-possibly-stored-version-removed:
  - fires: older than 1.0.0 may have stored
    at: crd/spec/versions
    before: [*serves-beta]
  - passes: the whole life of the version is known
    before: [{}, *serves-beta]
upgrade-migration-invalid:
  - fires: "`v1beta1` is still its storage version"
    at: olmkit.yaml#/upgrade/migrations/0
    before: [*stores-beta, *stores-beta]
    package: *migrated
  - fires: no such release
    at: olmkit.yaml#/upgrade/migrations/0
    before: [{}]
    version: 1.2.0
    package: *migrated
  - passes: the release is yet to come
    package: *migrated
upgrade-storage-version-changed:
  - fires: from `v1beta1` to `v1`
    at: crd/spec/versions/0/name
    before: [*stores-beta]
    crd: *unserved-beta
  - passes: the new version is not the stored one
    before: [{}]
    crd: *unserved-beta
upgrade-served-version-dropped:
  - fires: no longer serves `v1beta1`
    at: crd/spec/versions/1/served
    before: [*serves-beta]
    crd: *unserved-beta
  - fires: no longer serves `v1beta1`
    at: crd/spec/versions
    severity: note
    before: [{crd: {/spec/versions/-: {name: v1beta1, served: true, storage: false, deprecated: true, schema: *open}}}]
  - passes: it was not served
    before: [*lists-beta]
upgrade-owned-api-dropped:
  - fires: "`kettle.example.com/v1beta1` Kettle"
    at: csv/spec/customresourcedefinitions/owned
    before: [*lists-beta]
  - passes: an unserved version still counts as provided
    before: [*serves-beta]
    crd: *unserved-beta
upgrade-crd-scope-changed:
  - fires: from `Namespaced` to `Cluster`
    at: crd/spec/scope
    before: [{}]
    crd: {/spec/scope: Cluster}
  - fires: compared with 1.0.0
    at: crd/spec/scope
    before: [{}, *no-crd]
    crd: {/spec/scope: Cluster}
  - passes: v1beta1 defaults to Namespaced
    before: [{crd: {/apiVersion: apiextensions.k8s.io/v1beta1, /spec/scope: ~remove}}]
upgrade-crd-kind-changed:
  - fires: from `Kettle` to `Urn`
    at: crd/spec/names/kind
    before: [{}]
    crd: {/spec/names/kind: Urn}
  - passes: short names may change
    before: [{}]
    crd: {/spec/names/shortNames: [kt]}
upgrade-crd-preserve-unknown:
  - fires: spec.preserveUnknownFields
    at: crd/spec/preserveUnknownFields
    before: [{}]
    crd: {/spec/preserveUnknownFields: true}
  - passes: v1beta1 had it on already
    before: [{crd: {/apiVersion: apiextensions.k8s.io/v1beta1}}]
    crd: {/spec/preserveUnknownFields: true}
upgrade-crd-renamed:
  - fires: takes the kind `Kettle`, which CRD `kettles.kettle.example.com` from 1.0.0 still holds
    at: crd/spec/names/kind
    before: [{}]
    crd: &pots {/metadata/name: pots.kettle.example.com, /spec/names/plural: pots}
  - fires: still holds
    at: crd/spec/names/kind
    before: [{}, *no-crd]
    crd: *pots
  - fires: takes the name `kt`
    at: crd/spec/names/shortNames/0
    before: [{crd: {/spec/names/shortNames: [kt]}}]
    crd: {/metadata/name: pots.kettle.example.com, /spec/names: {kind: Pot, plural: pots, shortNames: [kt]}}
  - fires: existing objects stay in the old one
    at: crd/metadata/name
    severity: warning
    before: [{}]
    crd: {/metadata/name: kettles.tea.example.com, /spec/group: tea.example.com}
  - passes: the new CRD has names of its own
    before: [{}]
    crd: &other-crd {/metadata/name: pots.kettle.example.com, /spec/names: {kind: Pot, plural: pots}}
upgrade-crd-removed:
  - fires: no longer ships CRD `kettles.kettle.example.com`
    at: csv/spec/customresourcedefinitions/owned
    before: [{}]
    crd: *other-crd
  - passes: a CRD may arrive
    before: [*no-crd]
upgrade-conversion-removed:
  - fires: while `v1beta1` and `v1` differ
    at: crd/spec
    before:
      - crd: &converts
          /spec/conversion/strategy: Webhook
          /spec/versions/-: &beta {name: v1beta1, served: true, storage: false, schema: *open}
    crd: &two-versions {/spec/versions/-: *beta}
  - passes: the other version is neither served nor stored
    before: [{crd: *converts}]
    crd: *unserved-beta
upgrade-conversion-not-in-crd:
  - fires: does not declare the conversion webhook
    at: crd/spec
    before: [{}]
    crd: *two-versions
    csv: &hook
      /spec/webhookdefinitions: &hooks [{type: ConversionWebhook, conversionCRDs: [kettles.kettle.example.com]}]
  - passes: the CRD declares it too
    before: [{}]
    crd: *converts
    csv: *hook
upgrade-conversion-install-modes:
  - fires: unlike 1.0.0
    at: csv/spec/webhookdefinitions/0/type
    before: [{}]
    csv: {/spec/webhookdefinitions: *hooks, /spec/installModes/0/supported: true}
  - passes: AllNamespaces is the only mode
    before: [{}]
    csv: *hook
upgrade-served-versions-differ:
  - fires: from `v1beta1` to `v1`
    at: crd/spec/versions/0/schema/openAPIV3Schema/properties
    before: [{}]
    crd: &clashing
      /spec/versions/-: &with-colour
        {name: v1beta1, served: true, storage: false, schema: {openAPIV3Schema: {type: object, properties: {colour: {type: string}}}}}
  - passes: the old CRD differed in the same way
    before: [{crd: *clashing}]
    crd: {/spec/versions/-: *with-colour, /spec/names/shortNames: [kt]}
  - passes: a webhook converts
    before: [{}]
    crd: {/spec/versions/-: *with-colour, /spec/conversion/strategy: Webhook}
  - passes: the higher version only adds fields
    before: [{}]
    crd: *two-versions
