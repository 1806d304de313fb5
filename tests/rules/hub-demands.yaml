hub-categories-missing:
  - {fires: no `categories`, at: csv/metadata/annotations, csv: {/metadata/annotations/categories: ~remove}}
  - {passes: it has one}
hub-container-image:
  - {fires: has no `containerImage`, at: csv/metadata/annotations, csv: {/metadata/annotations/containerImage: ~remove}}
  - {fires: no other line, at: csv/metadata/annotations/containerImage, csv: {/metadata/annotations/containerImage: "example.com/kettle/operator:0.9.0"}}
  - {passes: a related image will do, container: {/image: "example.com/other:1"}}
hub-semver-mode-edges:
  - {fires: which `ci.yaml` names, at: csv/spec/replaces, before: [{}], package: {ci.yaml: &semver {updateGraph: semver-mode}}}
  - {fires: "`skips` in `semver-mode`, its default", at: csv/spec/skips, csv: {/spec/skips: []}, package: {ci.yaml: {reviewers: [kettle]}}}
  - {fires: its default, at: csv/spec/replaces, severity: warning, before: [{}]}
  - {fires: refuses `replaces`, at: csv/spec/replaces, severity: note, before: [{}], package: {ci.yaml: *semver, olmkit.yaml: {package: kettle}}}
  - {passes: it follows them, before: [{}], package: &replaces {ci.yaml: {updateGraph: replaces-mode}}}
  - {passes: this mode takes them, before: [{}], package: {ci.yaml: {updateGraph: semver-skippatch}}}
hub-replaces-missing:
  - {fires: kettle.v0.9.0, at: csv/spec/replaces, csv: {/spec/replaces: kettle.v0.9.0}, package: *replaces}
  - {passes: it is there, before: [{}], package: *replaces}
hub-folder-mismatch:
  - {fires: the folder is `1.0.0`, at: csv/spec/version, csv: {/spec/version: v1.0.0}}
  - {fires: the package is `pot`, at: "1.0.0 annotations/operators.operatorframework.io.bundle.package.v1", before: [{annotations: {/operators.operatorframework.io.bundle.package.v1: pot}}]}
  - {passes: submit names the folder, annotations: {/operators.operatorframework.io.bundle.package.v1: pot}}
submit-csv-file-name:
  - {fires: a.clusterserviceversion.yml, at: manifests/a.clusterserviceversion.yml, files: {manifests: null, manifests/a.clusterserviceversion.yml: {kind: ClusterServiceVersion}}}
  - {passes: any start will do, files: {manifests: null, manifests/a.clusterserviceversion.yaml: {kind: ClusterServiceVersion}}}
hub-annotations-unusable:
  - {fires: a line break, at: annotations/note, annotations: {/note: "a\nb"}}
  - {fires: a lone ', at: annotations/note, args: [--suite, community], annotations: {/note: it's}}
  - {fires: looks for the annotations, at: metadata/labels.yaml#/annotations, files: {metadata: null, metadata/labels.yaml: {annotations: {a: b}}}}
  - {passes: OperatorHub.io uses the other quotes, annotations: {/note: it's}}
hub-feature-unknown:
  - {fires: fips, at: csv/metadata/annotations/features.operators.openshift.io~1fips, csv: {/metadata/annotations/features.operators.openshift.io~1fips: "true"}}
  - {fires: feature.operators, at: csv/metadata/annotations/feature.operators.openshift.io~1cni, csv: {/metadata/annotations/feature.operators.openshift.io~1cni: "true"}}
  - {passes: an optional one, csv: {/metadata/annotations/features.operators.openshift.io~1cni: "true"}}
hub-feature-value:
  - {fires: '"True"', at: csv/metadata/annotations/features.operators.openshift.io~1cni, csv: &capital {/metadata/annotations/features.operators.openshift.io~1cni: "True"}}
  - {fires: '"True"', at: csv/metadata/annotations/features.operators.openshift.io~1cni, severity: error, args: [--suite, certified], csv: *capital}
  - {passes: a denial, csv: {/metadata/annotations/features.operators.openshift.io~1cni: "false"}}
hub-disconnected-images:
  - {fires: no digest for, at: container/image, csv: &claim {/metadata/annotations/features.operators.openshift.io~1disconnected: "true"}}
  - {fires: no digest for, at: container/image, csv: {/metadata/annotations/operators.openshift.io~1infrastructure-features: '["Disconnected"]'}}
  - fires: "`relatedImages` lacks `example.com/tea:1`"
    at: container/env/0/value
    csv: *claim
    container: {/env: [{name: RELATED_IMAGE_TEA, value: "example.com/tea:1"}]}
  - passes: pinned and listed
    container: &pinned_container
      /image: &pinned example.com/kettle@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
    csv: &pinned_csv
      /metadata/annotations/features.operators.openshift.io~1disconnected: "true"
      /metadata/annotations/containerImage: *pinned
      /spec/relatedImages/0/image: *pinned
  - {passes: nothing is claimed}
certified-features-missing:
  - {fires: features `fips-compliant`, at: csv/metadata/annotations, csv: *claim}
  - passes: each is answered
    csv:
      /metadata/annotations/features.operators.openshift.io~1disconnected: "false"
      /metadata/annotations/features.operators.openshift.io~1fips-compliant: "false"
      /metadata/annotations/features.operators.openshift.io~1proxy-aware: "true"
      /metadata/annotations/features.operators.openshift.io~1tls-profiles: "false"
      /metadata/annotations/features.operators.openshift.io~1token-auth-aws: "false"
      /metadata/annotations/features.operators.openshift.io~1token-auth-azure: "false"
      /metadata/annotations/features.operators.openshift.io~1token-auth-gcp: "false"
certified-images-unpinned:
  - {fires: no digest for, at: container/image}
  - {fires: "`relatedImages` lacks", at: container/image, container: *pinned_container}
  - {passes: pinned and listed, container: *pinned_container, csv: *pinned_csv}
certified-openshift-versions-missing:
  - {fires: no OpenShift versions, at: annotations, annotations: {/com.redhat.openshift.versions: ~remove}}
  - {passes: it names one}
certified-project-missing:
  - {fires: cert_project_id, at: ci.yaml, package: *replaces}
  - {passes: it is named, package: {ci.yaml: {cert_project_id: abc}}}
certified-graph-pruned:
  - {fires: leave the catalog, at: csv/metadata/annotations/olm.skipRange, before: [{}], csv: {/spec/replaces: ~remove, /metadata/annotations/olm.skipRange: <1.1.0}}
  - {passes: it also replaces, before: [{}], csv: {/metadata/annotations/olm.skipRange: <1.1.0}}
certified-marketplace-link:
  - {fires: kettle/support, at: csv/metadata/annotations, csv: {/metadata/annotations/marketplace.openshift.io~1remote-workflow: "https://example.com"}}
  - {passes: it is not for the marketplace}
pipeline-yaml-style:
  - {fires: trailing spaces, at: "tests/a.yaml:1", fix: safe, files: {tests/a.yaml: "a: b \n"}}
  - {fires: no line break, at: "tests/a.yml:1", fix: safe, files: {tests/a.yml: "a: b"}}
  - {fires: no line break, at: "tests/a.yaml:2", fix: safe, files: {tests/a.yaml: "a: |\n  b"}}
  - {fires: no line break, at: "tests/a.yaml:2", fix: safe, files: {tests/a.yaml: "a: >-\n  b"}}
  - {fires: CRLF, at: "tests/a.yaml:1", fix: safe, files: {tests/a.yaml: "a: b\r\n"}}
  - {fires: blank line at the start, at: "tests/a.yaml:1", fix: safe, files: {tests/a.yaml: "\na: b\n"}}
  - {fires: blank line at the end, at: "tests/a.yaml:2", fix: safe, files: {tests/a.yaml: "a: b\n\n"}}
  - {fires: more than two blank lines, at: "tests/a.yaml:5", fix: safe, files: {tests/a.yaml: "a: |\n  b\n\n\n\n  c\n"}}
  - {fires: "a space after `[`", at: "tests/a.yaml:1", fix: safe, files: {tests/a.yaml: "a: [ b]\n"}}
  - {fires: "a space before `}`", at: "tests/a.yaml:1", fix: safe, files: {tests/a.yaml: "a: {b: c }\n"}}
  - {fires: "no space after `,`", at: "tests/a.yaml:1", fix: safe, files: {tests/a.yaml: "a: [b,c]\n"}}
  - {fires: "more than one space after `:`", at: "tests/a.yaml:1", fix: safe, files: {tests/a.yaml: "a:  b\n"}}
  - {fires: "more than one space after `-`", at: "tests/a.yaml:1", fix: safe, files: {tests/a.yaml: "-  b\n"}}
  - {fires: indentation of 4 where 2, at: "tests/a.yaml:4", fix: safe, files: {tests/a.yaml: "a:\n  b: c\nd:\n    e: f\n"}}
  - {fires: "`a` a second time", at: "tests/a.yaml:2", fix: unsafe, files: {tests/a.yaml: "a: b\n'a': c\n"}}
  - {fires: without an anchor, at: "tests/a.yaml:1", files: {tests/a.yaml: "a: *b\n"}}
  - {fires: a tab, at: "tests/a.yaml:1", fix: safe, files: {tests/a.yaml: "a:\tb\n"}}
  - {fires: syntax, at: "tests/a.yaml:2", files: {tests/a.yaml: "a: [!b, c\n"}}
  - {fires: trailing spaces, at: "tests/a.yaml:4", fix: safe, files: {tests/a.yaml: "# yamllint disable\na:  b\n# yamllint enable\nc: d \n"}}
  - {fires: syntax, at: "tests/a.yaml:1", files: {tests/a.yaml: "a: ['b'!c, d]\n"}}
  - {passes: these are no tags, files: {tests/a.yaml: "a: ['!', \"b !c\", d!, e]\n"}}
  - {passes: lists may be level or not, files: {tests/a.yaml: "a:\n- b\nc:\n    - d\n\n\ne: yes #f\n"}}
  - {passes: a comment turns it off, files: {tests/a.yaml: "# yamllint disable-line rule:colons\na:  b\n"}}
  - {passes: it is not named as YAML, files: {tests/a.json: "{ }"}}
hub-yaml-unreadable:
  - {fires: second document, at: "manifests/a.yaml:2", fix: safe, args: &openshift [--suite, community], files: {manifests/a.yaml: "kind: Secret\n---\n"}}
  - {fires: unquoted `=`, at: "manifests/a.yaml:2", fix: safe, args: *openshift, files: {manifests/a.yaml: "kind: Secret\na: [=]\n"}}
  - {fires: does not exist, at: "manifests/a.yaml:2", fix: safe, args: *openshift, files: {manifests/a.yaml: "kind: Secret\na: 2026-02-30\n"}}
  - {fires: without digits, at: "manifests/a.yaml:2", fix: safe, args: *openshift, files: {manifests/a.yaml: "kind: Secret\na: 0x_\n"}}
  - {fires: anchor `b`, at: "manifests/a.yaml:2", fix: safe, args: *openshift, files: {manifests/a.yaml: "kind: Secret\na: [&b c, &b d]\n"}}
  - {fires: "`ci.yaml`, which has a tab", at: "ci.yaml:1", fix: safe, package: {ci.yaml: "updateGraph:\treplaces-mode\n"}}
  - {passes: it is a key or starts the file, args: *openshift, files: {manifests/a.yaml: "---\nkind: Secret\n=: '='\n"}}
  - {passes: OperatorHub.io does not read it so, files: {manifests/a.yaml: "kind: Secret\n---\n"}}
bundle-number-loses-digits:
  - {fires: read as `4.2`, at: "metadata/properties.yaml:1", fix: safe, files: {metadata/properties.yaml: "properties: [{type: olm.maxOpenShiftVersion, value: 4.20}]\n"}}
  - fires: the channel `1.10`
    at: "metadata/annotations.yaml:1"
    fix: safe
    severity: warning
    files: {metadata/annotations.yaml: "annotations: {operators.operatorframework.io.bundle.channels.v1: 1.10}\n"}
  - fires: range `4.20`
    at: "metadata/annotations.yaml:1"
    fix: safe
    args: *openshift
    files: {metadata/annotations.yaml: "annotations: {com.redhat.openshift.versions: 4.20}\n"}
  - fires: "`4.20` is a bare number"
    at: csv/metadata/annotations/olm.properties
    fix: safe
    severity: warning
    csv: {/metadata/annotations/olm.properties: '[{"type": "olm.maxOpenShiftVersion", "value": 4.20}]'}
  - {passes: nothing is lost, files: {metadata/properties.yaml: "properties: [{type: olm.maxOpenShiftVersion, value: 4.19}]\n"}}
graph-default-channel-missing:
  - fires: which of `fast` and `stable`
    at: annotations/operators.operatorframework.io.bundle.channels.v1
    annotations: &undecided
      /operators.operatorframework.io.bundle.channels.v1: stable,fast
      /operators.operatorframework.io.bundle.channel.default.v1: ~remove
  - {fires: is the default, at: annotations/operators.operatorframework.io.bundle.channels.v1, severity: error, args: [--suite, operatorhub], annotations: *undecided, package: *replaces}
  - {fires: default channel `stable`, at: annotations/operators.operatorframework.io.bundle.channel.default.v1, annotations: &fast {/operators.operatorframework.io.bundle.channels.v1: fast}}
  - {passes: an earlier release names it, before: [{}], annotations: *undecided}
graph-default-channel-left:
  - fires: 1.1.0 is not in `stable`
    at: annotations/operators.operatorframework.io.bundle.channels.v1
    before: [{}]
    annotations:
      /operators.operatorframework.io.bundle.channels.v1: stable-1.1
      /operators.operatorframework.io.bundle.channel.default.v1: stable-1.1
  - {fires: now ends at 1.0.0, at: annotations/operators.operatorframework.io.bundle.channels.v1, severity: note, before: [{}], annotations: *fast}
  - {passes: it is in both, before: [{}], annotations: {/operators.operatorframework.io.bundle.channels.v1: "fast,stable"}}
graph-suffix-sorts-below:
  - {fires: sorts below 1.0.0, at: "1.0.0-hotfix1 csv/spec/version", before: [{}], version: 1.0.0-hotfix1, package: *replaces}
  - {passes: a candidate comes first, before: [{version: 1.1.0-rc.1}]}
