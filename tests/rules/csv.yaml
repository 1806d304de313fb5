csv-unparsable:
  - {fires: "`spec.version` must be a string, but is a number", at: csv/spec/version, fix: safe, csv: {/spec/version: 1.5}}
  - {fires: "`latest` is not a semantic version", at: csv/spec/version, csv: {/spec/version: latest}}
  - {fires: must be base64 text, at: csv/spec/customresourcedefinitions/owned/0/specDescriptors/0/value, csv: {/spec/customresourcedefinitions/owned/0/specDescriptors: [{path: litres, value: 2}]}}
  - {passes: it is base64, csv: {/spec/customresourcedefinitions/owned/0/specDescriptors: [{path: litres, value: Mg==}]}}
  - {fires: must be a boolean, at: csv/spec/installModes/3/supported, fix: safe, csv: {/spec/installModes/3/supported: "true"}}
  - {fires: "`spec.keywords` must be a list", at: csv/spec/keywords, csv: {/spec/keywords: tea}}
  - {fires: release `01` does not parse, at: csv/spec/release, csv: {/spec/release: "01"}}
  - {passes: null fits every type, csv: {/spec/keywords: null}}
csv-required-field:
  - {fires: no `spec.install.strategy`, at: csv/spec/install/strategy, csv: {/spec/install/strategy: ""}}
  - {fires: "no `spec.install.spec.permissions[0].rules`", at: csv/spec/install/spec/permissions/0, csv: {/spec/install/spec/permissions/0/rules: ~remove}}
  - {fires: "no `spec.install.spec.deployments[0].name`", at: deployment, csv: {/spec/install/spec/deployments/0/name: ~remove}}
  - {fires: no `spec.displayName`, at: csv/spec, severity: warning, csv: {/spec/displayName: ~remove}}
  - {passes: an empty list is a list, csv: {/spec/install/spec/permissions/0/rules: []}}
csv-unknown-field:
  - {fires: did you mean `replaces`, at: csv/spec/replace, fix: safe, csv: {/spec/replace: kettle.v0.9.0}}
  - {fires: is spelt `displayName`, at: csv/spec/customresourcedefinitions/owned/0/displayname, fix: safe, csv: {/spec/customresourcedefinitions/owned/0/displayname: Kettle}}
  - {passes: the status is discarded, csv: {/status/anything: 1}}
csv-field-implied:
  - {fires: "no `spec.relatedImages[0].name`", at: csv/spec/relatedImages/0, csv: {/spec/relatedImages/0/name: ~remove}}
  - {passes: it may be empty, csv: {/spec/relatedImages/0/name: ""}}
csv-name-invalid:
  - {fires: is not a DNS name, at: csv/metadata/name, csv: {/metadata/name: kettle.v1.0.0+build}}
  - {fires: has 64 characters, at: csv/metadata/name, csv: {/metadata/name: kettle-kettle-kettle-kettle-kettle-kettle-kettle-kettle-k.v1.0.0}}
  - {passes: 63 fit, csv: {/metadata/name: kettle-kettle-kettle-kettle-kettle-kettle-kettle-kettles.v1.0.0}}
csv-replaces-invalid:
  - {fires: replaces `Kettle.v0.9.0`, at: csv/spec/replaces, csv: {/spec/replaces: Kettle.v0.9.0}}
  - {passes: empty is unset, csv: {/spec/replaces: ""}}
csv-skips-invalid:
  - {fires: skips `<1.0.0`, at: csv/spec/skips/0, csv: {/spec/skips: [<1.0.0]}}
  - {passes: it need not exist, csv: &skips {/spec/skips: [kettle.v0.9.0]}}
csv-self-reference:
  - {fires: is itself, at: csv/spec/skips/0, csv: {/spec/skips: [kettle.v1.0.0]}}
  - {passes: another release, csv: *skips}
csv-api-version-missing:
  - {fires: no `apiVersion`, at: csv, fix: safe, csv: {/apiVersion: ~remove}}
  - {passes: it has one, csv: &bare {/apiVersion: v1alpha1}}
csv-api-version-unknown:
  - {fires: is of `v1alpha1`, at: csv/apiVersion, fix: safe, csv: *bare}
  - {passes: it is right}
csv-version-invalid:
  - {fires: "`v1.0.0`", at: csv/spec/version, fix: safe, csv: {/spec/version: v1.0.0}}
  - {fires: no `spec.version`, at: csv/spec, csv: {/spec/version: ~remove}}
  - {passes: build metadata is allowed, csv: &build {/spec/version: 1.0.0+7}}
bundle-release-name:
  - {fires: must be named `kettle-v1.0.0-2`, at: csv/metadata/name, csv: {/spec/release: "2"}}
  - {passes: it is so named, csv: &release {/spec/release: "2", /metadata/name: kettle-v1.0.0-2}}
opm-release-substitutes:
  - {fires: both, at: csv/metadata/annotations/olm.substitutesFor, csv: {/spec/release: "2", /metadata/annotations/olm.substitutesFor: kettle.v1.0.0}}
  - {passes: only a release, csv: *release}
opm-release-build:
  - {fires: build metadata, at: csv/spec/release, csv: {/spec/release: "2", /spec/version: 1.0.0+7}}
  - {passes: no release, csv: *build}
opm-crd-name-unsplittable:
  - {fires: "`taps` has no group", at: csv/spec/customresourcedefinitions/required/0/name, csv: &taps {/spec/customresourcedefinitions/required: [{name: taps}]}}
  - {passes: it has one, csv: {/spec/customresourcedefinitions/required: [{name: taps.example.com}]}}
csv-owned-crd-name:
  - {fires: "`kettles` has no group", at: csv/spec/customresourcedefinitions/owned/0/name, csv: {/spec/customresourcedefinitions/owned/0/name: kettles}}
  - {passes: it is not owned, csv: *taps}
csv-annotation-case:
  - {fires: spelt `olm.skipRange`, at: csv/metadata/annotations/olm.skiprange, fix: safe, csv: {/metadata/annotations/olm.skiprange: <1.0.0}}
  - {passes: it is right, csv: &range {/metadata/annotations/olm.skipRange: <1.0.0}}
csv-annotation-misspelt:
  - {fires: "`olm.skip-range` has no meaning", at: csv/metadata/annotations/olm.skip-range, fix: safe, csv: {/metadata/annotations/olm.skip-range: <1.0.0}}
  - {passes: it is right, csv: *range}
csv-properties-annotation:
  - {fires: in an annotation, at: csv/metadata/annotations/olm.properties, csv: {/metadata/annotations/olm.properties: "[]"}}
  - {passes: they are in the file, files: {metadata/properties.yaml: {properties: [{type: a, value: b}]}}}
csv-annotations-missing:
  - {fires: no annotations, at: csv/metadata, csv: {/metadata/annotations: ~remove}}
  - {passes: it has others, csv: &none {/metadata/annotations/alm-examples: ~remove}}
csv-examples-missing:
  - {fires: no annotation `alm-examples`, at: csv/metadata/annotations, csv: *none}
  - {passes: the old key counts, csv: &old {/metadata/annotations/alm-examples: ~remove, /metadata/annotations/olm.examples: "[]"}}
csv-examples-both:
  - {fires: is ignored, at: csv/metadata/annotations/olm.examples, csv: {/metadata/annotations/olm.examples: "[]"}}
  - {passes: only one, csv: *old}
csv-examples-invalid-json:
  - {fires: not JSON, at: csv/metadata/annotations/alm-examples, csv: {/metadata/annotations/alm-examples: '[{"kind": "Kettle"},]'}}
  - {passes: empty means none, csv: &empty {/metadata/annotations/alm-examples: ""}}
csv-examples-undecodable:
  - {fires: not a list of objects, at: csv/metadata/annotations/alm-examples, csv: {/metadata/annotations/alm-examples: '{"kind": "Kettle"}'}}
  - {fires: missing field `kind`, at: csv/metadata/annotations/alm-examples, csv: {/metadata/annotations/alm-examples: "[{}]"}}
  - {passes: a key may repeat, csv: {/metadata/annotations/alm-examples: '[{"kind": "Pot", "kind": "Kettle"}]'}}
  - {passes: null means none, csv: {/metadata/annotations/alm-examples: "null"}}
csv-example-not-provided:
  - {fires: "`Secret` of `v1`", at: csv/metadata/annotations/alm-examples, csv: {/metadata/annotations/alm-examples: '[{"apiVersion": "v1", "kind": "Secret"}]'}}
  - passes: an API service provides it
    csv:
      /metadata/annotations/alm-examples: '[{"apiVersion": "example.com/v1", "kind": "Tap"}]'
      /spec/apiservicedefinitions/owned: [{group: example.com, version: v1, kind: Tap}]
csv-api-without-example:
  - {fires: "`Kettle` of `kettle.example.com/v1`", at: csv/spec/customresourcedefinitions/owned/0/kind, csv: *empty}
  - {passes: a required API needs none, csv: *taps}
csv-install-modes-missing:
  - {fires: no install modes, at: csv/spec/installModes, csv: {/spec/installModes: []}}
  - {passes: one is enough, csv: &one {/spec/installModes: [{type: OwnNamespace, supported: true}]}}
csv-install-modes-duplicate:
  - {fires: listed twice, at: csv/spec/installModes/3/type, csv: {/spec/installModes/0/type: AllNamespaces}}
  - {passes: once each, csv: *one}
csv-install-modes-none:
  - {fires: no install mode is supported, at: csv/spec/installModes, csv: {/spec/installModes/3/supported: false}}
  - {fires: no install mode is supported, at: csv/spec/installModes, csv: &typo {/spec/installModes/3/type: AllNamespace}}
  - {passes: one is, csv: *one}
csv-install-mode-unknown:
  - {fires: "`AllNamespace`", at: csv/spec/installModes/3/type, fix: safe, csv: *typo}
  - {passes: known, csv: *one}
csv-conversion-install-mode:
  - fires: supports `OwnNamespace`
    at: csv/spec/webhookdefinitions/0/conversionCRDs
    csv: {/spec/installModes/0/supported: true, /spec/webhookdefinitions: &convert [{type: ConversionWebhook, conversionCRDs: [a]}]}
  - {passes: only AllNamespaces, csv: {/spec/webhookdefinitions: *convert}}
csv-min-kube-version-missing:
  - {fires: no `minKubeVersion`, at: csv/spec/minKubeVersion, csv: {/spec/minKubeVersion: ""}}
  - {passes: it has one}
csv-min-kube-version-invalid:
  - {fires: cannot compare, at: csv/spec/minKubeVersion, fix: safe, csv: {/spec/minKubeVersion: "1.27"}}
  - {fires: a leading `v`, at: csv/spec/minKubeVersion, fix: safe, severity: warning, csv: {/spec/minKubeVersion: v1.27.0}}
  - {passes: a pre-release, csv: {/spec/minKubeVersion: 1.27.0-0}}
csv-min-kube-version-too-high:
  - {fires: the newest known, at: csv/spec/minKubeVersion, csv: {/spec/minKubeVersion: 4.12.0}}
  - {fires: the target is Kubernetes 1.26, at: csv/spec/minKubeVersion, severity: error, args: [--openshift-version, "4.13"]}
  - {passes: a minor stands for its patches, csv: {/spec/minKubeVersion: 1.27.3}, args: [--kubernetes-version, "1.27"]}
csv-install-strategy:
  - {fires: "`Deployment`", at: csv/spec/install/strategy, fix: safe, csv: {/spec/install/strategy: Deployment}}
  - {passes: it is right}
deployment-name-duplicate:
  - {fires: named `kettle`, at: csv/spec/install/spec/deployments/1/name, csv: {/spec/install/spec/deployments/-: {name: kettle}}}
  - {passes: the names differ, csv: {/spec/install/spec/deployments/-: {name: pot}}}
deployment-image-invalid:
  - {fires: cannot pull, at: container/image, container: {/image: "example.com/kettle:${VERSION}"}}
  - {passes: a short name, container: {/image: kettle}}
bundle-related-image-empty:
  - {fires: no `image`, at: csv/spec/relatedImages/1, csv: {/spec/relatedImages/-: {name: helper}}}
  - {passes: a short name, csv: &short {/spec/relatedImages/-: {name: helper, image: helper}}}
bundle-related-image-invalid:
  - {fires: is malformed, at: csv/spec/relatedImages/1/image, csv: {/spec/relatedImages/-: {name: helper, image: "https://example.com/helper"}}}
  - {passes: a short name, csv: *short}
csv-metadata-invalid:
  - {fires: 1.0.0+7, at: csv/metadata/labels/version, csv: {/metadata/labels/version: 1.0.0+7}}
  - {passes: an annotation may hold any text, csv: {/metadata/annotations/version: 1.0.0+7}}
csv-account-name-invalid:
  - {fires: "`Kettle`", at: csv/spec/install/spec/permissions/0/serviceAccountName, csv: {/spec/install/spec/permissions/0/serviceAccountName: Kettle}}
  - {passes: dots are allowed, csv: {/spec/install/spec/permissions/0/serviceAccountName: kettle.boiler}}
csv-marked-as-copy:
  - {fires: marks the CSV as a copy, at: csv/metadata/labels/olm.copiedFrom, fix: safe, csv: {/metadata/labels/olm.copiedFrom: kitchen}}
  - {fires: "only in `kitchen`, and not in `hall`", at: csv/metadata/annotations/olm.operatorNamespace, fix: safe, csv: &pinned {/metadata/annotations/olm.operatorNamespace: kitchen}, args: [--namespace, hall]}
  - {fires: only in `kitchen`, at: csv/metadata/annotations/olm.operatorNamespace, fix: safe, severity: warning, csv: *pinned, args: [--namespace, kitchen]}
  - {passes: OLM overwrites its other annotations, csv: {/metadata/annotations/olm.targetNamespaces: kitchen}}
