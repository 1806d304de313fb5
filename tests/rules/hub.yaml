hub-provider-missing:
  - {fires: no provider, csv: {/spec/provider/name: " "}}
  - {passes: it needs no URL}
hub-maintainer-incomplete:
  - {fires: no `email`, csv: {/spec/maintainers/0/email: ~remove}}
  - {passes: there are none, csv: {/spec/maintainers: ~remove}}
hub-maintainer-email:
  - {fires: not one email address, csv: {/spec/maintainers/0/email: "a@example.com, b@example.com"}}
  - {passes: it has a name, csv: {/spec/maintainers/0/email: Kettle <a@example>}}
hub-link-incomplete:
  - {fires: no `name`, csv: {/spec/links/0/name: ""}}
  - {passes: there are none, csv: {/spec/links: ~remove}}
hub-link-url:
  - {fires: not a whole URL, csv: {/spec/links/0/url: www.example.com}}
  - {passes: any scheme will do, csv: {/spec/links/0/url: "mailto:a@example.com"}}
hub-version-missing:
  - {fires: 0.0.0, version: 0.0.0}
  - {passes: a pre-release of it, version: 0.0.0-1}
hub-icon-missing:
  - {fires: no icon, csv: {/spec/icon: null}}
  - {passes: a list is present, csv: {/spec/icon: []}}
hub-icon-count:
  - {fires: 2 icons, csv: {/spec/icon/-: {}}}
  - {fires: 0 icons, csv: {/spec/icon: []}}
  - {passes: there is no list, csv: {/spec/icon: null}}
hub-icon-incomplete:
  - {fires: no `base64data`, csv: {/spec/icon/0/base64data: ""}}
  - {passes: the data is not decoded, csv: {/spec/icon/0/base64data: "?"}}
hub-icon-media-type:
  - {fires: image/svg, csv: {/spec/icon/0/mediatype: image/svg}}
  - {passes: on the list, csv: {/spec/icon/0/mediatype: image/gif}}
hub-capabilities:
  - {fires: basic install, csv: {/metadata/annotations/capabilities: basic install}}
  - {passes: it is optional, csv: {/metadata/annotations/capabilities: ~remove}}
hub-category:
  - {fires: "`Databases`", csv: {/metadata/annotations/categories: "Storage, Databases"}}
  - {fires: "`Drivers and plugins`", args: [--suite, community], csv: &drivers {/metadata/annotations/categories: Drivers and plugins}}
  - {passes: OperatorHub.io has a list of its own, csv: *drivers}
  - {passes: items are trimmed, csv: {/metadata/annotations/categories: "Storage, Observability"}}
pipeline-capabilities:
  - {fires: has no, csv: {/metadata/annotations/capabilities: ~remove}}
  - {passes: a level, csv: {/metadata/annotations/capabilities: Auto Pilot}}
pipeline-categories:
  - {fires: must be, csv: {/metadata/annotations/categories: Observability}}
  - {passes: on its own list, csv: {/metadata/annotations/categories: Drivers and plugins}}
pipeline-container-image:
  - {fires: must be, csv: {/metadata/annotations/containerImage: example.com/kettle}}
  - {passes: a digest, csv: {/metadata/annotations/containerImage: "example.com/kettle@sha256:0"}}
pipeline-created-at:
  - {fires: must be, csv: {/metadata/annotations/createdAt: 3 February 2026}}
  - {passes: a date alone, csv: {/metadata/annotations/createdAt: "2026-02-03"}}
pipeline-repository:
  - {fires: must be, csv: {/metadata/annotations/repository: example.com/kettle}}
  - {passes: plain HTTP, csv: {/metadata/annotations/repository: "http://example.com"}}
pipeline-support:
  - {fires: at least 3, csv: {/metadata/annotations/support: us}}
  - {passes: three, csv: {/metadata/annotations/support: tea}}
pipeline-short-description:
  - {fires: at least 10, csv: {/metadata/annotations/description: Boils tea}}
  - {passes: ten, csv: {/metadata/annotations/description: Boils tea.}}
pipeline-display-name:
  - {fires: at least 3, csv: {/spec/displayName: K8}}
  - {passes: three, csv: {/spec/displayName: Tea}}
pipeline-description:
  - {fires: at least 20, csv: {/spec/description: Boils water for tea}}
  - {passes: twenty, csv: {/spec/description: Boils water for tea.}}
pipeline-icon:
  - {fires: padded base64, csv: {/spec/icon/0/base64data: AAAAAA}}
  - {passes: spaces do not count, csv: {/spec/icon/0/base64data: AAAA AA==}}
pipeline-version:
  - {fires: semantic version, csv: {/spec/version: v1.0.0}}
  - {passes: a pre-release, version: 1.0.0-rc.1}
pipeline-maintainers:
  - {fires: must be a list, csv: {/spec/maintainers: []}}
  - {passes: any string will do, csv: {/spec/maintainers/0/email: ""}}
pipeline-provider:
  - {fires: at least 3, csv: {/spec/provider/name: HP}}
  - {passes: three, csv: {/spec/provider/name: Tea}}
pipeline-links:
  - {fires: has no `spec.links`, csv: {/spec/links: ~remove}}
  - {passes: any string will do, csv: {/spec/links/0/url: here}}
pipeline-keywords:
  - {fires: must be a list, csv: {/spec/keywords: []}}
  - {passes: one is enough}
pipeline-package-missing:
  - {fires: no package, annotations: {/operators.operatorframework.io.bundle.package.v1: ""}}
  - {passes: it names one, annotations: &pot {/operators.operatorframework.io.bundle.package.v1: pot}}
pipeline-csv-name-unsplittable:
  - {fires: has no dot, csv: {/metadata/name: kettle}}
  - {fires: no CSV is in a file named, files: {manifests: null, manifests/csv.yaml: {kind: ClusterServiceVersion}}}
  - {passes: it needs no v, csv: {/metadata/name: kettle.1.0.0}}
pipeline-package-csv-mismatch:
  - {fires: named for `kettle`, annotations: *pot}
  - {fires: named for `kettle`, severity: warning, before: [{}], annotations: *pot}
  - {passes: they agree}
pipeline-package-directory-mismatch:
  - {fires: its folder is `kettle`, annotations: *pot}
  - {passes: they agree}
pipeline-version-directory:
  - {fires: the folder is `1.0.0`, csv: {/spec/version: 1.0.1}}
  - {passes: they agree, version: 1.0.1}
pipeline-network-policy:
  - {fires: NetworkPolicy, files: {manifests/n.yaml: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy}}}
  - {passes: another project's kind, files: {manifests/n.yaml: {apiVersion: example.com/v1, kind: NetworkPolicy}}}
pipeline-not-fbc:
  - {fires: does not use file-based catalogs}
  - {passes: it does, package: &fbc {ci.yaml: {fbc: {enabled: true, catalog_mapping: [{template_name: a.yaml, type: olm.semver}]}}}}
pipeline-min-kube-version-invalid:
  - {fires: v1.27.0, csv: {/spec/minKubeVersion: v1.27.0}}
  - {passes: the patch is optional, csv: {/spec/minKubeVersion: "1.27"}}
pipeline-openshift-versions-missing:
  - {fires: no OpenShift versions, annotations: &all {/com.redhat.openshift.versions: ~remove}}
  - {passes: file-based catalogs need none, annotations: *all, package: *fbc}
pipeline-openshift-versions-invalid:
  - {fires: cannot read, annotations: {/com.redhat.openshift.versions: v4.14+}}
  - {fires: not in quotes, annotations: {/com.redhat.openshift.versions: 4.14}}
  - {passes: one release alone, annotations: &alone {/com.redhat.openshift.versions: =v4.14}}
pipeline-openshift-versions-list:
  - {fires: 4.14 and all later, annotations: {/com.redhat.openshift.versions: "v4.15,v4.14"}}
  - {passes: the one list that was customary, annotations: {/com.redhat.openshift.versions: "v4.5,v4.6"}}
pipeline-openshift-kube-conflict:
  - {fires: selects OpenShift 4.13, annotations: &wider {/com.redhat.openshift.versions: v4.13}}
  - {fires: selects OpenShift 4.14, csv: {/spec/minKubeVersion: 1.27.1}}
  - {fires: selects OpenShift 4.17, csv: &late {/spec/minKubeVersion: 1.31.0}, annotations: {/com.redhat.openshift.versions: =v4.18}}
  - {passes: a range is not rounded, csv: *late, annotations: {/com.redhat.openshift.versions: v4.18-v4.18}}
  - {passes: it starts at that release}
pipeline-name-inconsistent:
  - {fires: is named `pot` here, before: [{}, {}], annotations: *pot}
  - {fires: is named `kettle` here, severity: warning, before: [{}, {}], annotations: *pot}
  - {fires: operator is named `kettle` here, before: [{csv: {/metadata/name: pot.v1.0.0}}, {}, {}]}
  - {passes: all agree, before: [{}]}
pipeline-replaces-self:
  - {fires: own version, csv: {/spec/replaces: pot.v1.0.0}}
  - {passes: an earlier one, before: [{}]}
pipeline-replaces-missing:
  - {fires: no release `0.9.0`, csv: &lost {/spec/replaces: kettle.v0.9.0}}
  - {passes: the templates have the edges, csv: *lost, package: *fbc}
pipeline-replaces-openshift-range:
  - {fires: OpenShift 4.13, before: [{}], annotations: *wider}
  - {fires: OpenShift 4.15, before: [{annotations: *alone}]}
  - {passes: it is narrower, before: [{}], annotations: *alone}
pipeline-dangling-bundle:
  - {fires: nothing replaces or skips 1.1.0, before: [{}, {}], csv: {/spec/replaces: kettle.v1.0.0}}
  - {fires: nothing replaces or skips 1.0.0, before: [{}], csv: &loose {/spec/replaces: ~remove}, package: {ci.yaml: {}}}
  - {fires: nothing replaces or skips 1.0.0, severity: warning, before: [{}], csv: *loose}
  - {fires: skips 1.1.0, before: [{}, {}], csv: {/spec/replaces: kettle.v1.0.0, /metadata/annotations/olm.skipRange: "< 1.2.0"}}
  - {passes: npm reads it too, before: [{}, {}], csv: {/spec/replaces: kettle.v1.0.0, /metadata/annotations/olm.skipRange: "<1.2.0"}}
  - {passes: ordered by version, before: [{}], csv: *loose, package: {ci.yaml: {updateGraph: semver-mode}}}
  - {passes: it is skipped, before: [{}, {}], csv: {/spec/replaces: kettle.v1.0.0, /spec/skips: [kettle.v1.1.0]}}
pipeline-release-config-schema:
  - {fires: is required, files: {release-config.yaml: {catalog_templates: [{template_name: a.yaml}]}}}
  - {fires: the key `templates`, files: {release-config.yaml: {templates: []}}}
  - {fires: not among, files: {release-config.yaml: {catalog_templates: [{template_name: a.yaml, channels: [a], defaultChannel: b}]}}}
  - {fires: skipRange, files: {release-config.yaml: {catalog_templates: [{template_name: a.yaml, channels: [a], skipRange: ^1.0.0}]}}}
  - {fires: "is a number, not a string", files: {release-config.yaml: {catalog_templates: [{template_name: a.yaml, channels: [4.20]}]}}}
  - {fires: the key `replace`, severity: warning, files: {release-config.yaml: {catalog_templates: [{template_name: a.yaml, channels: [a], replace: b}]}}}
  - {passes: well formed, files: &config {release-config.yaml: {catalog_templates: [{template_name: a.yaml, channels: [Fast]}]}}}
pipeline-release-config-mapping:
  - {fires: fbc.enabled, files: *config}
  - {fires: did you mean `Fast`, package: *fbc, files: {release-config.yaml: {catalog_templates: [{template_name: a.yaml, channels: [fast]}]}}}
  - {fires: is `b.yaml`, package: *fbc, files: {release-config.yaml: {catalog_templates: [{template_name: b.yaml}]}}}
  - {passes: it is mapped, package: *fbc, files: *config}
pipeline-graph-unreadable:
  - {fires: has no dot, csv: {/spec/replaces: ""}}
  - {fires: "`skips` is null", csv: {/spec/skips: null}}
  - {fires: channels is a number, annotations: {/operators.operatorframework.io.bundle.channels.v1: 4.1}}
  - {fires: does not end in a version, before: [{csv: {/metadata/name: kettle.v1.0}}], csv: {/metadata/annotations/olm.skipRange: <1.1.0}}
  - {passes: edges are not read, csv: {/spec/replaces: ""}, package: {ci.yaml: {updateGraph: semver-mode}}}
pipeline-graph-loop:
  - {fires: 1.0.0 comes after itself, csv: {/metadata/annotations/olm.skipRange: <=1.0.0}}
  - {fires: 1.0.0 comes after itself, before: [{csv: {/spec/skips: [kettle.v1.1.0]}}]}
  - {passes: it ends below, csv: {/metadata/annotations/olm.skipRange: <1.0.0}}
  - {passes: npm cannot read it, csv: {/metadata/annotations/olm.skipRange: <= 1.0.0}}
submit-ci-invalid:
  - {fires: has no settings, package: {ci.yaml: "# None.\n"}}
  - {fires: "`reviewers` in `ci.yaml` cannot be empty", package: {ci.yaml: {reviewers: []}}}
  - {fires: "is a string, not a boolean", package: {ci.yaml: {merge: "true"}}}
  - {fires: semver-skippatch, package: {ci.yaml: {updateGraph: semver-skippatch}}}
  - {fires: the key `catalogs`, package: {ci.yaml: {fbc: {catalogs: []}}}}
  - {fires: lacks `catalog_names`, package: *fbc}
  - {fires: cannot stand beside, package: {ci.yaml: {updateGraph: semver-mode, fbc: {enabled: true}}}}
  - {fires: mapped twice, package: {ci.yaml: {fbc: {catalog_mapping: [{template_name: a, type: olm.semver, catalog_names: [v4.20, v4.20]}]}}}}
  - {passes: other keys are tolerated, package: {ci.yaml: {addReviewers: true}}}
