bundle-manifests-dir-missing:
  - {fires: no folder `manifests`, at: ".", files: {manifests: null}}
  - {passes: the folder has only other files, files: {manifests: null, manifests/notes.txt: text}}
bundle-metadata-dir-missing:
  - {fires: no folder `metadata`, at: ".", files: {metadata: null}}
  - {passes: the folder lacks only the annotations, files: {metadata: null, metadata/notes.txt: text}}
bundle-manifests-empty:
  - {fires: no manifest file, at: ".", files: {manifests: null, manifests/more/notes.txt: text}}
  - {passes: the missing folder is the fault, files: {manifests: null}}
  - {passes: there is a file, files: {manifests: null, manifests/notes.txt: text}}
bundle-manifests-subdirectory:
  - {fires: "`manifests/more` is a folder", at: manifests/more, files: {manifests/more/a.yaml: &map {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}}}
  - {fires: "`metadata/more` is a folder", at: metadata/more, files: {metadata/more/a.yaml: *map}}
  - {fires: outside `manifests/`, at: csv.yaml, severity: warning, files: {csv.yaml: {kind: ClusterServiceVersion}}}
  - {passes: tests are not unpacked, files: {tests/scorecard/config.yaml: *map}}
bundle-hidden-file:
  - {fires: hidden file, at: manifests/.keep, fix: safe, files: {manifests/.keep: ""}}
  - {fires: the hubs' validator does, at: manifests/.keep, fix: safe, severity: error, args: [--suite, operatorhub], files: {manifests/.keep: ""}}
  - {passes: it is beside the manifests, files: {.keep: ""}}
bundle-csv-missing:
  - {fires: no manifest is a ClusterServiceVersion, at: ".", csv: {/kind: ClusterService}}
  - fires: is never read
    at: "manifests/kettle.clusterserviceversion.yaml:2"
    fix: safe
    files: {manifests/kettle.clusterserviceversion.yaml: "# Licence\n---\nkind: ClusterServiceVersion\n"}
  - {passes: it is there and does not parse, files: {manifests/kettle.clusterserviceversion.yaml: "["}}
  - {fires: no manifest is a ClusterServiceVersion, at: ".", csv: {/kind: ClusterService}, files: {manifests/other.yaml: "["}}
  - passes: the file's name does not count
    files: {manifests/kettle.clusterserviceversion.yaml: null, manifests/a: &csv {kind: ClusterServiceVersion, metadata: {name: b}}}
bundle-csv-multiple:
  - {fires: CSV `b` is a second CSV, at: manifests/other.yaml#/metadata/name, files: {manifests/other.yaml: *csv}}
  - {passes: it is not a manifest, files: {tests/other.yaml: *csv}}
bundle-manifest-unparsable:
  - {fires: does not parse, at: "manifests/a.yaml:1", files: {manifests/a.yaml: "a: [b"}}
  - {fires: has no `kind`, at: manifests/a.yaml#, fix: safe, files: {manifests/a.yaml: {Kind: Secret}}}
  - {fires: holds a list, at: manifests/a.yaml#, files: {manifests/a.yaml: [*map]}}
  - {fires: holds no object, at: manifests/a.yaml, severity: warning, files: {manifests/a.yaml: "# nothing\n"}}
  - {fires: holds a string, at: "manifests/README.md:1", severity: warning, files: {manifests/README.md: Some words}}
  - {passes: any extension will do, files: {manifests/a.json: *map}}
bundle-multiple-documents:
  - fires: Secret `b` is not the first document
    at: "manifests/a.yaml:4"
    fix: safe
    files: {manifests/a.yaml: "kind: Secret\nmetadata: {name: a}\n---\nkind: Secret\nmetadata: {name: b}\n"}
  - {passes: markers around one object, files: {manifests/a.yaml: "---\nkind: Secret\n---\n# end\n"}}
bundle-key-repeated:
  - {fires: "`a` is repeated", at: "manifests/a.yaml:2", files: {manifests/a.yaml: "kind: Secret\ndata: {a: '', a: ''}\n"}}
  - fires: "`kind` is repeated"
    at: "manifests/a.yaml:3"
    severity: error
    files: {manifests/a.yaml: "kind: Secret\nmetadata: {name: a}\nkind: Secret\nmetadata: {name: b}\n"}
  - {passes: a key overrides a merge, files: {manifests/a.yaml: "kind: Secret\ndata: {<<: {a: ''}, a: ''}\n"}}
bundle-key-coerced:
  - {fires: "`on` is read as `true`", at: "manifests/a.yaml:2", fix: safe, files: {manifests/a.yaml: "kind: ConfigMap\ndata: {on: a}\n"}}
  - {passes: it reads as written, files: {manifests/a.yaml: "kind: ConfigMap\ndata: {80: a, 'on': b}\n"}}
bundle-unsupported-kind:
  - {fires: cannot install DaemonSet `a`, at: manifests/a.yaml#/kind, files: {manifests/a.yaml: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a}}}}
  - {fires: OLM does not object, at: manifests/a.yaml#/kind, severity: warning, files: {manifests/a.yaml: {apiVersion: operators.coreos.com/v1alpha1, kind: Subscription}}}
  - {fires: PodMonitor, at: manifests/a.yaml#/kind, files: {manifests/a.yaml: {apiVersion: monitoring.coreos.com/v1, kind: PodMonitor}}}
  - {fires: is never read, at: "manifests/a.yaml:2", fix: safe, files: {manifests/a.yaml: "# Licence\n---\napiVersion: v1\nkind: Secret\n"}}
  - {passes: the comment is below the marker, files: {manifests/a.yaml: "---\n# Licence\napiVersion: v1\nkind: Secret\n"}}
bundle-kind-wrong-group:
  - {fires: the core group, at: manifests/a.yaml#/apiVersion, files: {manifests/a.yaml: {apiVersion: serving.knative.dev/v1, kind: Service}}}
  - {fires: rbac.authorization.k8s.io, at: manifests/a.yaml#/apiVersion, severity: warning, files: {manifests/a.yaml: {apiVersion: v1, kind: Role}}}
  - {passes: the group is right, files: {manifests/a.yaml: *map}}
object-namespace-set:
  - {fires: "`kitchen`, which is overwritten", at: manifests/a.yaml#/metadata/namespace, fix: safe, files: {manifests/a.yaml: {kind: Secret, metadata: {name: a, namespace: kitchen}}}}
  - {passes: a CSV may have one, csv: {/metadata/namespace: placeholder}}
bundle-object-duplicate:
  - fires: ConfigMap `a` is in the bundle twice
    at: manifests/b.yaml#/metadata/name
    files: {manifests/a.yaml: *map, manifests/b.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}}
  - {fires: twice, at: manifests/b.yaml#/metadata/name, fix: safe, severity: warning, files: {manifests/a.yaml: *map, manifests/b.yaml: *map}}
  - {passes: the kinds differ, files: {manifests/a.yaml: *map, manifests/b.yaml: {kind: Secret, metadata: {name: a}}}}
bundle-crd-duplicate:
  - fires: defines `Kettle` a second time
    at: manifests/other.yaml#/metadata/name
    files:
      manifests/other.yaml:
        kind: CustomResourceDefinition
        metadata: {name: pots.kettle.example.com}
        spec: {group: kettle.example.com, names: {kind: Kettle, plural: pots}, versions: [{name: v1}]}
  - passes: the kind differs
    files: &pots
      manifests/other.yaml:
        kind: CustomResourceDefinition
        metadata: {name: pots.kettle.example.com}
        spec: {group: kettle.example.com, names: {kind: Pot, plural: pots, shortNames: [k]}, versions: [{name: v1}]}
bundle-crd-names-clash:
  - {fires: both claim the name `k`, at: manifests/other.yaml#/spec/names/shortNames/0, crd: {/spec/names/shortNames: [k]}, files: *pots}
  - {passes: the groups differ, crd: {/spec/names/shortNames: [k], /spec/group: other.example.com}, files: *pots}
bundle-crd-not-owned:
  - {fires: CRD `pots.kettle.example.com`, at: manifests/other.yaml#/metadata/name, files: *pots}
  - {passes: one owned version is enough, crd: &unserved {/spec/versions/-: {name: v2, served: false, storage: false}}}
bundle-owned-crd-missing:
  - {fires: at version `v2`, at: csv/spec/customresourcedefinitions/owned/1/name, csv: &owns_v2 {/spec/customresourcedefinitions/owned/-: {name: kettles.kettle.example.com, version: v2, kind: Kettle}}}
  - fires: twice
    at: csv/spec/customresourcedefinitions/owned/1/name
    severity: warning
    csv: {/spec/customresourcedefinitions/owned/-: {name: kettles.kettle.example.com, version: v1, kind: Kettle}}
  - {passes: it need not be served, csv: *owns_v2, crd: *unserved}
opm-owned-crd-missing:
  - {fires: the plural of `Kettle` is `kettles`, at: csv/spec/customresourcedefinitions/owned/0/name, fix: safe, csv: {/spec/customresourcedefinitions/owned/0/name: kettle.kettle.example.com}}
  - {passes: the plural matches, csv: *owns_v2, crd: *unserved}
upgrade-owned-version-not-served:
  - {fires: version `v2`, at: csv/spec/customresourcedefinitions/owned/1/version, csv: *owns_v2, crd: *unserved}
  - passes: only the last entry counts
    csv: *owns_v2
    crd: {/spec/versions/0/served: false, /spec/versions/-: {name: v2, served: true, storage: false}}
bundle-file-unreadable:
  - {fires: cannot be read, at: manifests/a.yaml, files: {manifests/a.yaml: ~link missing.yaml}}
  - {passes: the link stays inside the bundle, files: {manifests/a.yaml: ~link ../a.yaml, a.yaml: *map}}
bundle-size-exceeded:
  - {fires: the largest files are `a.yaml`, at: manifests/a.yaml, files: &over {manifests/a.yaml: ~noise 1100000}}
  - {fires: "`b.yaml`", at: manifests/a.yaml, files: {manifests/a.yaml: ~noise 550000, metadata/b.yaml: ~noise 550000}}
  - {passes: it is only near, files: &near {manifests/a.yaml: ~noise 950000}}
bundle-size-near-limit:
  - {fires: of the limit of 1048576, at: manifests/a.yaml, files: *near}
  - {passes: compressed it is clear, files: {manifests/a.yaml: ~noise 800000}}
