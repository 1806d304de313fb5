hub-provider-missing:
  - {fires: no provider, at: csv/spec/provider/name, csv: {/spec/provider/name: " "}}
  - {passes: it needs no URL}
hub-maintainer-incomplete:
  - {fires: no `email`, at: csv/spec/maintainers/0, csv: {/spec/maintainers/0/email: ~remove}}
  - {passes: there are none, csv: {/spec/maintainers: ~remove}}
hub-maintainer-email:
  - {fires: not one email address, at: csv/spec/maintainers/0/email, csv: {/spec/maintainers/0/email: "a@example.com, b@example.com"}}
  - {passes: it has a name, csv: {/spec/maintainers/0/email: Kettle <a@example>}}
hub-link-incomplete:
  - {fires: no `name`, at: csv/spec/links/0, csv: {/spec/links/0/name: ""}}
  - {passes: there are none, csv: {/spec/links: ~remove}}
hub-link-url:
  - {fires: not a whole URL, at: csv/spec/links/0/url, csv: {/spec/links/0/url: www.example.com}}
  - {passes: any scheme will do, csv: {/spec/links/0/url: "mailto:a@example.com"}}
hub-version-missing:
  - {fires: 0.0.0, at: csv/spec/version, version: 0.0.0}
  - {passes: a pre-release of it, version: 0.0.0-1}
hub-icon-missing:
  - {fires: no icon, at: csv/spec/icon, csv: {/spec/icon: null}}
  - {passes: a list is present, csv: {/spec/icon: []}}
hub-icon-count:
  - {fires: 2 icons, at: csv/spec/icon, csv: {/spec/icon/-: {}}}
  - {fires: 0 icons, at: csv/spec/icon, csv: {/spec/icon: []}}
  - {passes: there is no list, csv: {/spec/icon: null}}
hub-icon-incomplete:
  - {fires: no `base64data`, at: csv/spec/icon/0, csv: {/spec/icon/0/base64data: ""}}
  - {passes: the data is not decoded, csv: {/spec/icon/0/base64data: "?"}}
hub-icon-media-type:
  - {fires: image/svg, at: csv/spec/icon/0/mediatype, csv: {/spec/icon/0/mediatype: image/svg}}
  - {passes: on the list, csv: {/spec/icon/0/mediatype: image/gif}}
hub-capabilities:
  - {fires: basic install, at: csv/metadata/annotations/capabilities, fix: safe, csv: {/metadata/annotations/capabilities: basic install}}
  - {passes: it is optional, csv: {/metadata/annotations/capabilities: ~remove}}
hub-category:
  - {fires: "`Databases`", at: csv/metadata/annotations/categories, csv: {/metadata/annotations/categories: "Storage, Databases"}}
  - {fires: "`Drivers and plugins`", at: csv/metadata/annotations/categories, args: [--suite, community], csv: &drivers {/metadata/annotations/categories: Drivers and plugins}}
  - {passes: OperatorHub.io has a list of its own, csv: *drivers}
  - {passes: items are trimmed, csv: {/metadata/annotations/categories: "Storage, Observability"}}
pipeline-capabilities:
  - {fires: has no, at: csv/metadata/annotations, csv: {/metadata/annotations/capabilities: ~remove}}
  - {passes: a level, csv: {/metadata/annotations/capabilities: Auto Pilot}}
pipeline-categories:
  - {fires: must be, at: csv/metadata/annotations/categories, csv: {/metadata/annotations/categories: Observability}}
  - {passes: on its own list, csv: {/metadata/annotations/categories: Drivers and plugins}}
pipeline-container-image:
  - {fires: must be, at: csv/metadata/annotations/containerImage, csv: {/metadata/annotations/containerImage: example.com/kettle}}
  - {passes: a digest, csv: {/metadata/annotations/containerImage: "example.com/kettle@sha256:0"}}
pipeline-created-at:
  - {fires: must be, at: csv/metadata/annotations/createdAt, csv: {/metadata/annotations/createdAt: 3 February 2026}}
  - {passes: a date alone, csv: {/metadata/annotations/createdAt: "2026-02-03"}}
pipeline-repository:
  - {fires: must be, at: csv/metadata/annotations/repository, csv: {/metadata/annotations/repository: example.com/kettle}}
  - {passes: plain HTTP, csv: {/metadata/annotations/repository: "http://example.com"}}
pipeline-support:
  - {fires: at least 3, at: csv/metadata/annotations/support, csv: {/metadata/annotations/support: us}}
  - {passes: three, csv: {/metadata/annotations/support: tea}}
pipeline-short-description:
  - {fires: at least 10, at: csv/metadata/annotations/description, csv: {/metadata/annotations/description: Boils tea}}
  - {passes: ten, csv: {/metadata/annotations/description: Boils tea.}}
pipeline-display-name:
  - {fires: at least 3, at: csv/spec/displayName, csv: {/spec/displayName: K8}}
  - {passes: three, csv: {/spec/displayName: Tea}}
pipeline-description:
  - {fires: at least 20, at: csv/spec/description, csv: {/spec/description: Boils water for tea}}
  - {passes: twenty, csv: {/spec/description: Boils water for tea.}}
pipeline-icon:
  - {fires: padded base64, at: csv/spec/icon, csv: {/spec/icon/0/base64data: AAAAAA}}
  - {passes: spaces do not count, csv: {/spec/icon/0/base64data: AAAA AA==}}
pipeline-version:
  - {fires: semantic version, at: csv/spec/version, csv: {/spec/version: v1.0.0}}
  - {passes: a pre-release, version: 1.0.0-rc.1}
pipeline-maintainers:
  - {fires: must be a list, at: csv/spec/maintainers, csv: {/spec/maintainers: []}}
  - {passes: any string will do, csv: {/spec/maintainers/0/email: ""}}
pipeline-provider:
  - {fires: at least 3, at: csv/spec/provider/name, csv: {/spec/provider/name: HP}}
  - {passes: three, csv: {/spec/provider/name: Tea}}
pipeline-links:
  - {fires: has no `spec.links`, at: csv/spec, csv: {/spec/links: ~remove}}
  - {passes: any string will do, csv: {/spec/links/0/url: here}}
pipeline-keywords:
  - {fires: must be a list, at: csv/spec/keywords, csv: {/spec/keywords: []}}
  - {passes: one is enough}
pipeline-package-missing:
  - {fires: no package, at: annotations/operators.operatorframework.io.bundle.package.v1, annotations: {/operators.operatorframework.io.bundle.package.v1: ""}}
  - {passes: it names one, annotations: &pot {/operators.operatorframework.io.bundle.package.v1: pot}}
pipeline-csv-name-unsplittable:
  - {fires: has no dot, at: csv/metadata/name, csv: {/metadata/name: kettle}}
  - {fires: no CSV is in a file named, at: ".", files: {manifests: null, manifests/csv.yaml: {kind: ClusterServiceVersion}}}
  - {passes: it needs no v, csv: {/metadata/name: kettle.1.0.0}}
pipeline-package-csv-mismatch:
  - {fires: named for `kettle`, at: csv/metadata/name, annotations: *pot}
  - {fires: named for `kettle`, at: csv/metadata/name, severity: warning, before: [{}], annotations: *pot}
  - {passes: they agree}
pipeline-package-directory-mismatch:
  - {fires: its folder is `kettle`, at: annotations/operators.operatorframework.io.bundle.package.v1, annotations: *pot}
  - {passes: they agree}
pipeline-version-directory:
  - {fires: the folder is `1.0.0`, at: csv/spec/version, csv: {/spec/version: 1.0.1}}
  - {passes: they agree, version: 1.0.1}
pipeline-network-policy:
  - {fires: NetworkPolicy, at: manifests/n.yaml#, files: {manifests/n.yaml: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy}}}
  - {passes: another project's kind, files: {manifests/n.yaml: {apiVersion: example.com/v1, kind: NetworkPolicy}}}
pipeline-not-fbc:
  - {fires: does not use file-based catalogs, at: "."}
  - {passes: it does, package: &fbc {ci.yaml: {fbc: {enabled: true, catalog_mapping: [{template_name: a.yaml, type: olm.semver}]}}}}
pipeline-min-kube-version-invalid:
  - {fires: v1.27.0, at: csv/spec/minKubeVersion, csv: {/spec/minKubeVersion: v1.27.0}}
  - {passes: the patch is optional, csv: {/spec/minKubeVersion: "1.27"}}
pipeline-openshift-versions-missing:
  - {fires: no OpenShift versions, at: csv/spec/minKubeVersion, annotations: &all {/com.redhat.openshift.versions: ~remove}}
  - {passes: file-based catalogs need none, annotations: *all, package: *fbc}
pipeline-openshift-versions-invalid:
  - {fires: cannot read, at: annotations/com.redhat.openshift.versions, annotations: {/com.redhat.openshift.versions: v4.14+}}
  - {fires: not in quotes, at: annotations/com.redhat.openshift.versions, annotations: {/com.redhat.openshift.versions: 4.14}}
  - {passes: one release alone, annotations: &alone {/com.redhat.openshift.versions: =v4.14}}
pipeline-openshift-versions-list:
  - {fires: 4.14 and all later, at: annotations/com.redhat.openshift.versions, annotations: {/com.redhat.openshift.versions: "v4.15,v4.14"}}
  - {passes: the one list that was customary, annotations: {/com.redhat.openshift.versions: "v4.5,v4.6"}}
pipeline-openshift-kube-conflict:
  - {fires: selects OpenShift 4.13, at: annotations/com.redhat.openshift.versions, annotations: &wider {/com.redhat.openshift.versions: v4.13}}
  - {fires: selects OpenShift 4.14, at: annotations/com.redhat.openshift.versions, csv: {/spec/minKubeVersion: 1.27.1}}
  - {fires: selects OpenShift 4.17, at: annotations/com.redhat.openshift.versions, csv: &late {/spec/minKubeVersion: 1.31.0}, annotations: {/com.redhat.openshift.versions: =v4.18}}
  - {passes: a range is not rounded, csv: *late, annotations: {/com.redhat.openshift.versions: v4.18-v4.18}}
  - {passes: it starts at that release}
pipeline-name-inconsistent:
  - {fires: is named `pot` here, at: ".", before: [{}, {}], annotations: *pot}
  - {fires: is named `kettle` here, at: "1.0.0 .", severity: warning, before: [{}, {}], annotations: *pot}
  - {fires: operator is named `kettle` here, at: ".", before: [{csv: {/metadata/name: pot.v1.0.0}}, {}, {}]}
  - {passes: all agree, before: [{}]}
pipeline-replaces-self:
  - {fires: own version, at: csv/spec/replaces, csv: {/spec/replaces: pot.v1.0.0}}
  - {passes: an earlier one, before: [{}]}
pipeline-replaces-missing:
  - {fires: no release `0.9.0`, at: csv/spec/replaces, csv: &lost {/spec/replaces: kettle.v0.9.0}}
  - {passes: the templates have the edges, csv: *lost, package: *fbc}
pipeline-replaces-openshift-range:
  - {fires: OpenShift 4.13, at: annotations/com.redhat.openshift.versions, before: [{}], annotations: *wider}
  - {fires: OpenShift 4.15, at: annotations/com.redhat.openshift.versions, before: [{annotations: *alone}]}
  - {fires: no readable range, at: annotations/com.redhat.openshift.versions, before: [{annotations: {/com.redhat.openshift.versions: v4.16-v4.14}}]}
  - {passes: it is narrower, before: [{}], annotations: *alone}
pipeline-dangling-bundle:
  - {fires: nothing replaces or skips 1.1.0, at: ".", before: [{}, {}], csv: {/spec/replaces: kettle.v1.0.0}}
  - {fires: nothing replaces or skips 1.0.0, at: ".", before: [{}], csv: &loose {/spec/replaces: ~remove}, package: {ci.yaml: {}}}
  - {fires: nothing replaces or skips 1.0.0, at: ".", severity: warning, before: [{}], csv: *loose}
  - {fires: skips 1.1.0, at: ".", before: [{}, {}], csv: {/spec/replaces: kettle.v1.0.0, /metadata/annotations/olm.skipRange: "< 1.2.0"}}
  - {passes: npm reads it too, before: [{}, {}], csv: {/spec/replaces: kettle.v1.0.0, /metadata/annotations/olm.skipRange: "<1.2.0"}}
  - {passes: ordered by version, before: [{}], csv: *loose, package: {ci.yaml: {updateGraph: semver-mode}}}
  - {passes: it is skipped, before: [{}, {}], csv: {/spec/replaces: kettle.v1.0.0, /spec/skips: [kettle.v1.1.0]}}
pipeline-release-config-schema:
  - {fires: is required, at: release-config.yaml#/catalog_templates/0, files: {release-config.yaml: {catalog_templates: [{template_name: a.yaml}]}}}
  - {fires: the key `templates`, at: release-config.yaml#/templates, files: {release-config.yaml: {templates: []}}}
  - {fires: not among, at: release-config.yaml#/catalog_templates/0/defaultChannel, files: {release-config.yaml: {catalog_templates: [{template_name: a.yaml, channels: [a], defaultChannel: b}]}}}
  - {fires: skipRange, at: release-config.yaml#/catalog_templates/0/skipRange, files: {release-config.yaml: {catalog_templates: [{template_name: a.yaml, channels: [a], skipRange: ^1.0.0}]}}}
  - {fires: "is a number, not a string", at: release-config.yaml#/catalog_templates/0/channels/0, files: {release-config.yaml: {catalog_templates: [{template_name: a.yaml, channels: [4.20]}]}}}
  - {fires: the key `replace`, at: release-config.yaml#/catalog_templates/0/replace, severity: warning, files: {release-config.yaml: {catalog_templates: [{template_name: a.yaml, channels: [a], replace: b}]}}}
  - {passes: well formed, files: &config {release-config.yaml: {catalog_templates: [{template_name: a.yaml, channels: [Fast]}]}}}
pipeline-release-config-mapping:
  - {fires: fbc.enabled, at: release-config.yaml#, files: *config}
  - {fires: did you mean `Fast`, at: release-config.yaml#/catalog_templates/0/channels/0, package: *fbc, files: {release-config.yaml: {catalog_templates: [{template_name: a.yaml, channels: [fast]}]}}}
  - {fires: is `b.yaml`, at: release-config.yaml#/catalog_templates/0/template_name, package: *fbc, files: {release-config.yaml: {catalog_templates: [{template_name: b.yaml}]}}}
  - {passes: it is mapped, package: *fbc, files: *config}
pipeline-graph-unreadable:
  - {fires: has no dot, at: csv/spec/replaces, csv: {/spec/replaces: ""}}
  - {fires: "`skips` is null", at: csv/spec/skips, csv: {/spec/skips: null}}
  - {fires: channels is a number, at: annotations/operators.operatorframework.io.bundle.channels.v1, annotations: {/operators.operatorframework.io.bundle.channels.v1: 4.1}}
  - {fires: does not end in a version, at: csv/metadata/annotations/olm.skipRange, before: [{csv: {/metadata/name: kettle.v1.0}}], csv: {/metadata/annotations/olm.skipRange: <1.1.0}}
  - {passes: edges are not read, csv: {/spec/replaces: ""}, package: {ci.yaml: {updateGraph: semver-mode}}}
pipeline-graph-loop:
  - {fires: 1.0.0 comes after itself, at: csv/metadata/annotations/olm.skipRange, csv: {/metadata/annotations/olm.skipRange: <=1.0.0}}
  - {fires: 1.0.0 comes after itself, at: "1.0.0 csv/spec/skips/0", before: [{csv: {/spec/skips: [kettle.v1.1.0]}}]}
  - {passes: it ends below, csv: {/metadata/annotations/olm.skipRange: <1.0.0}}
  - {passes: npm cannot read it, csv: {/metadata/annotations/olm.skipRange: <= 1.0.0}}
submit-ci-invalid:
  - {fires: has no settings, at: ci.yaml, package: {ci.yaml: "# None.\n"}}
  - {fires: "`reviewers` in `ci.yaml` cannot be empty", at: ci.yaml#/reviewers, package: {ci.yaml: {reviewers: []}}}
  - {fires: "is a string, not a boolean", at: ci.yaml#/merge, package: {ci.yaml: {merge: "true"}}}
  - {fires: semver-skippatch, at: ci.yaml#/updateGraph, package: {ci.yaml: {updateGraph: semver-skippatch}}}
  - {fires: the key `catalogs`, at: ci.yaml#/fbc/catalogs, package: {ci.yaml: {fbc: {catalogs: []}}}}
  - {fires: lacks `catalog_names`, at: ci.yaml#/fbc/catalog_mapping/0, package: *fbc}
  - {fires: cannot stand beside, at: ci.yaml#/updateGraph, package: {ci.yaml: {updateGraph: semver-mode, fbc: {enabled: true}}}}
  - {fires: mapped twice, at: ci.yaml#/fbc/catalog_mapping/0/catalog_names/1, package: {ci.yaml: {fbc: {catalog_mapping: [{template_name: a, type: olm.semver, catalog_names: [v4.20, v4.20]}]}}}}
  - {fires: "is a string, not a boolean", at: "ci.yaml:1", package: {ci.yaml: "merge: n\n"}}
  - {fires: "is a date, not a string", at: "ci.yaml:1", package: {ci.yaml: "reviewers: [2026-02-03]\n"}}
  - {fires: "is a number, not a string", at: "ci.yaml:1", package: {ci.yaml: "cert_project_id: 12:30\n"}}
  - {passes: PyYAML reads these as they are meant, package: {ci.yaml: "merge: no\nreviewers: [y, '2026-02-03', 12:60]\n"}}
  - {passes: other keys are tolerated, package: {ci.yaml: {addReviewers: true}}}
