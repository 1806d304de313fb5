annotations-missing:
  - {fires: no file, at: metadata/annotations.yaml, files: {metadata/annotations.yaml: {labels: {a: b}}}}
  - {fires: never read, at: "metadata/annotations.yaml:2", fix: safe, files: {metadata/annotations.yaml: "# Licence\n---\nannotations: {a: b}\n"}}
  - {passes: opm goes by content, files: {metadata/annotations.yaml: null, metadata/a.yml: {annotations: {a: b}}}}
annotations-unparsable:
  - {fires: does not parse, at: "metadata/annotations.yaml:1", files: {metadata/annotations.yaml: "annotations: {a"}}
  - {fires: "is a list, not a map", at: annotations, files: {metadata/annotations.yaml: {annotations: [a]}}}
  - {fires: "is a list, not a string", at: annotations/operators.operatorframework.io.bundle.channels.v1, annotations: {/operators.operatorframework.io.bundle.channels.v1: [stable]}}
  - {passes: any scalar will do, annotations: {/certified: false}}
annotations-key-missing:
  - {fires: package.v1, at: annotations, annotations: {/operators.operatorframework.io.bundle.package.v1: ~remove}}
  - {fires: metadata.v1, at: annotations, fix: safe, severity: warning, annotations: {/operators.operatorframework.io.bundle.metadata.v1: ~remove}}
  - {passes: it is optional, annotations: {/operators.operatorframework.io.bundle.channel.default.v1: ~remove}}
annotations-key-misspelt:
  - {fires: has no meaning, at: annotations/com.redhat.openshift.version, fix: safe, annotations: {/com.redhat.openshift.versions: ~remove, /com.redhat.openshift.version: v4.14}}
  - {passes: other keys are free, annotations: {/operators.operatorframework.io.test.mediatype.v1: scorecard+v1}}
annotations-media-type:
  - {fires: is `plain`, at: annotations/operators.operatorframework.io.bundle.mediatype.v1, fix: safe, annotations: {/operators.operatorframework.io.bundle.mediatype.v1: plain}}
  - {passes: it is right}
annotations-folder:
  - {fires: OLM reads `manifests/`, at: annotations/operators.operatorframework.io.bundle.manifests.v1, fix: safe, annotations: {/operators.operatorframework.io.bundle.manifests.v1: objects/}}
  - {passes: the slash is optional, annotations: {/operators.operatorframework.io.bundle.manifests.v1: manifests}}
annotations-package-invalid:
  - {fires: Kettle, at: annotations/operators.operatorframework.io.bundle.package.v1, annotations: {/operators.operatorframework.io.bundle.package.v1: Kettle}}
  - {passes: it may start with a digit, annotations: {/operators.operatorframework.io.bundle.package.v1: 3kettles}}
annotations-channels-empty:
  - {fires: no channel, at: annotations/operators.operatorframework.io.bundle.channels.v1, annotations: {/operators.operatorframework.io.bundle.channels.v1: ""}}
  - {passes: a number is a name, annotations: {/operators.operatorframework.io.bundle.channels.v1: 1.5}}
annotations-channel-padded:
  - {fires: '" fast"', at: annotations/operators.operatorframework.io.bundle.channels.v1, fix: safe, annotations: {/operators.operatorframework.io.bundle.channels.v1: "stable, fast"}}
  - {passes: no spaces, annotations: {/operators.operatorframework.io.bundle.channels.v1: "stable,fast"}}
annotations-default-channel-empty:
  - {fires: is empty, at: annotations/operators.operatorframework.io.bundle.channel.default.v1, fix: safe, annotations: {/operators.operatorframework.io.bundle.channel.default.v1: ""}}
  - {passes: it need not be among the channels, annotations: {/operators.operatorframework.io.bundle.channel.default.v1: fast}}
annotations-openshift-versions:
  - {fires: cannot be read, at: annotations/com.redhat.openshift.versions, annotations: {/com.redhat.openshift.versions: ">=4.12"}}
  - {fires: a bare number, at: annotations/com.redhat.openshift.versions, annotations: {/com.redhat.openshift.versions: 4.10}}
  - {passes: the v is optional, annotations: {/com.redhat.openshift.versions: 4.10-4.12}}
bundle-dockerfile-label:
  - fires: is `fast`, but the annotation is `stable`
    at: "bundle.Dockerfile:1"
    fix: safe
    files: {bundle.Dockerfile: LABEL operators.operatorframework.io.bundle.channels.v1=fast}
  - {fires: has no label, at: bundle.Dockerfile, fix: safe, files: {bundle.Dockerfile: FROM scratch}}
  - passes: quotes, continued lines and build arguments
    files:
      bundle.Dockerfile: |
        LABEL operators.operatorframework.io.bundle.mediatype.v1="registry+v1" \
          operators.operatorframework.io.bundle.manifests.v1=manifests/ \
          operators.operatorframework.io.bundle.metadata.v1=metadata/
        LABEL operators.operatorframework.io.bundle.package.v1 kettle
        LABEL operators.operatorframework.io.bundle.channels.v1=${CHANNELS}
        LABEL operators.operatorframework.io.bundle.channel.default.v1=stable
dependencies-unparsable:
  - fires: are ignored
    at: "metadata/dependencies.yaml:1"
    files: {metadata/dependencies.yaml: "dependencies: ["}
  - fires: has no list
    at: metadata/dependencies.yaml#
    files: {metadata/dependencies.yaml: [{type: olm.gvk}]}
  - passes: there are none
    files: {metadata/dependencies.yaml: {dependencies: []}}
dependencies-entry-unparsable:
  - fires: not a type of dependency
    at: metadata/dependencies.yaml#/dependencies/0/type
    files: {metadata/dependencies.yaml: {dependencies: [{type: olm.pakage, value: {}}]}}
  - fires: not a type of dependency
    at: metadata/dependencies.yaml#/dependencies/0/type
    severity: warning
    files: {metadata/dependencies.yaml: {dependencies: [{type: olm.gvk.required, value: {}}]}}
  - fires: is a number
    at: metadata/dependencies.yaml#/dependencies/0/value/version
    files: {metadata/dependencies.yaml: {dependencies: [{type: olm.package, value: {packageName: tap, version: 1.5}}]}}
  - passes: well formed
    files: &tap {metadata/dependencies.yaml: {dependencies: [{type: olm.package, value: {packageName: tap, version: ">=1.0.0 <2.0.0"}}]}}
dependencies-gvk-incomplete:
  - fires: no `kind`
    at: metadata/dependencies.yaml#/dependencies/0/value
    files: {metadata/dependencies.yaml: {dependencies: [{type: olm.gvk, value: {group: example.com, version: v1}}]}}
  - passes: complete
    files: {metadata/dependencies.yaml: {dependencies: [{type: olm.gvk, value: {group: example.com, version: v1, kind: Tap}}]}}
dependencies-package-incomplete:
  - fires: no `version`
    at: metadata/dependencies.yaml#/dependencies/0/value
    files: {metadata/dependencies.yaml: {dependencies: [{type: olm.package, value: {packageName: tap}}]}}
  - fires: no `versionRange`
    at: metadata/properties.yaml#/properties/0/value
    files: {metadata/properties.yaml: {properties: [{type: olm.package.required, value: {packageName: tap, version: 1.0.0}}]}}
  - passes: complete
    files: *tap
dependencies-version-range:
  - fires: not a range
    at: metadata/dependencies.yaml#/dependencies/0/value/version
    files: {metadata/dependencies.yaml: {dependencies: [{type: olm.package, value: {packageName: tap, version: ^1.0.0}}]}}
  - passes: a range
    files: *tap
dependencies-label-empty:
  - fires: no `label`
    at: metadata/dependencies.yaml#/dependencies/0/value
    files: {metadata/dependencies.yaml: {dependencies: [{type: olm.label, value: {}}]}}
  - passes: it has one
    files: {metadata/dependencies.yaml: {dependencies: [{type: olm.label, value: {label: tap}}]}}
dependencies-cel-missing:
  - fires: nor any other form
    at: metadata/dependencies.yaml#/dependencies/0/value
    files: {metadata/dependencies.yaml: {dependencies: [{type: olm.constraint, value: {failureMessage: needs a tap}}]}}
  - fires: the hubs' validator does
    at: metadata/dependencies.yaml#/dependencies/0/value
    severity: warning
    files: &any {metadata/dependencies.yaml: {dependencies: [{type: olm.constraint, value: {any: {constraints: [{package: {packageName: tap, versionRange: 1.x}}]}}}]}}
  - passes: it has a rule
    files: &cel {metadata/dependencies.yaml: {dependencies: [{type: olm.constraint, value: {cel: {rule: 'properties.exists(p, p.type == "a" && semver_compare(p.value, "1.0.0") > 0)'}}}]}}
dependencies-cel-invalid:
  - fires: does not parse
    at: metadata/dependencies.yaml#/dependencies/0/value/cel/rule
    files: {metadata/dependencies.yaml: {dependencies: [{type: olm.constraint, value: {cel: {rule: "properties.exists(p,"}}}]}}
  - fires: names `props`
    at: metadata/dependencies.yaml#/dependencies/0/value/cel/rule
    files: {metadata/dependencies.yaml: {dependencies: [{type: olm.constraint, value: {cel: {rule: "props.all(p, true)"}}}]}}
  - fires: does not yield a boolean
    at: metadata/dependencies.yaml#/dependencies/0/value/cel/rule
    files: {metadata/dependencies.yaml: {dependencies: [{type: olm.constraint, value: {cel: {rule: size(properties)}}}]}}
  - passes: it compiles
    files: *cel
dependencies-constraint-invalid:
  - fires: no field `version`
    at: metadata/dependencies.yaml#/dependencies/0/value/all/constraints/0/package/version
    files: {metadata/dependencies.yaml: {dependencies: [{type: olm.constraint, value: {all: {constraints: [{package: {packageName: tap, version: 1.x}}]}}}]}}
  - fires: follows only one
    at: metadata/dependencies.yaml#/dependencies/0/value
    files: {metadata/dependencies.yaml: {dependencies: [{type: olm.constraint, value: {cel: {rule: "true"}, not: {constraints: []}}}]}}
  - passes: forms may nest
    files: *any
properties-unparsable:
  - fires: no JSON list
    at: csv/metadata/annotations/olm.properties
    csv: {/metadata/annotations/olm.properties: "[{type: a}]"}
  - passes: a list
    csv: {/metadata/annotations/olm.properties: '[{"type": "a", "value": 1}]'}
properties-entry-invalid:
  - fires: no `value`
    at: metadata/properties.yaml#/properties/0
    files: {metadata/properties.yaml: {properties: [{type: a}]}}
  - fires: does not name the package
    at: csv/metadata/annotations/olm.properties
    csv: {/metadata/annotations/olm.properties: '[{"type": "olm.package", "value": {"packageName": "pot"}}]'}
  - passes: any type and value will do
    files: {metadata/properties.yaml: {properties: [{type: a, value: [1]}]}}
