crd-unparsable:
  - {fires: "`spec.versions[0].served` must be a boolean, but is a string", at: crd/spec/versions/0/served, fix: safe, crd: {/spec/versions/0/served: "true"}}
  - {fires: "`spec.litres.required` must be a list of strings", at: schema/properties/litres/required, schema: {/properties/litres/required: true}}
  - {fires: "`spec.litres` must be a schema", at: schema/properties/litres, schema: {/properties/litres: integer}}
  - {passes: null is unset, schema: {/properties/litres/required: null}}
crd-api-version-unsupported:
  - {fires: "`apiextensions.k8s.io/v2`", at: crd/apiVersion, crd: {/apiVersion: apiextensions.k8s.io/v2}}
  - {passes: v1beta1 is removed but known, crd: &old {/apiVersion: apiextensions.k8s.io/v1beta1}}
crd-name:
  - {fires: "must be `kettles.kettle.example.com`", at: crd/metadata/name, crd: {/metadata/name: kettle.kettle.example.com}}
  - {passes: the name follows the plural, crd: {/metadata/name: pots.kettle.example.com, /spec/names/plural: pots}}
crd-metadata:
  - {fires: "`metadata.labels.version` is `1.0+a`", at: crd/metadata/labels/version, crd: {/metadata/labels/version: 1.0+a}}
  - {fires: has a namespace, at: crd/metadata/namespace, severity: warning, crd: {/metadata/namespace: kitchen}}
  - {fires: the hubs' validator, at: crd/metadata/namespace, args: [--suite, operatorhub], crd: {/metadata/namespace: kitchen}}
  - {passes: an annotation may hold anything, crd: {/metadata/annotations/version: 1.0+a}}
crd-api-approval:
  - {fires: protected group, at: crd/spec/group, crd: {/spec/group: kettle.k8s.io}}
  - {fires: the hubs' validator, at: crd/spec/group, severity: warning, crd: {/spec/group: k8s.io, /apiVersion: apiextensions.k8s.io/v1beta1}}
  - passes: it says that it is unapproved
    crd: {/spec/group: kettle.k8s.io, /metadata/annotations/api-approved.kubernetes.io: "unapproved, a trial"}
  - {passes: only subdomains are protected, crd: {/spec/group: kettle.x-k8s.io}}
crd-group:
  - {fires: at least one dot, at: crd/spec/group, crd: {/spec/group: kettle}}
  - {passes: two parts will do, crd: {/spec/group: kettle.io}}
crd-scope:
  - {fires: "did you mean `Namespaced`?", at: crd/spec/scope, crd: {/spec/scope: Namespace}}
  - {passes: v1beta1 has a default, crd: {/spec/scope: ~remove, /apiVersion: apiextensions.k8s.io/v1beta1}}
crd-names:
  - {fires: "`spec.names.shortNames[0]` is `K`", at: crd/spec/names/shortNames/0, crd: {/spec/names/shortNames: [K]}}
  - {fires: different from `kind`, at: crd/spec/names/listKind, crd: {/spec/names/listKind: Kettle}}
  - {passes: a kind may have capitals, crd: {/spec/names/listKind: KettleList}}
crd-preserve-unknown-fields:
  - {fires: "`preserveUnknownFields: true`", at: crd/spec/preserveUnknownFields, crd: {/spec/preserveUnknownFields: true}}
  - {fires: by default, at: crd/spec, severity: warning, crd: *old}
  - {passes: it is turned off, crd: {/spec/preserveUnknownFields: false, /apiVersion: apiextensions.k8s.io/v1beta1}}
crd-defaults-need-pruning:
  - {fires: has a default, at: schema/properties/litres/default, crd: *old, schema: {/properties/litres/default: 1}}
  - {passes: v1 prunes, schema: {/properties/litres/default: 1}}
crd-version-name:
  - {fires: "is `1.0`", at: crd/spec/versions/0/name, crd: {/spec/versions/0/name: "1.0"}}
  - {passes: any label will do, crd: {/spec/versions/0/name: first}}
crd-version-duplicate:
  - fires: repeats `v1`
    at: crd/spec/versions/1/name
    crd: {/spec/versions/-: {name: v1, served: true, storage: false, schema: &any {openAPIV3Schema: {type: object}}}}
  - {passes: the names differ, crd: &second {/spec/versions/-: {name: v2, served: true, storage: false, schema: *any}}}
crd-storage-version:
  - {fires: has 2 with, at: crd/spec/versions, crd: {/spec/versions/-: {name: v2, served: true, storage: true, schema: *any}}}
  - {fires: has 0 with, at: crd/spec/versions, crd: {/spec/versions: []}}
  - {passes: one of two is stored, crd: *second}
crd-version-mismatch:
  - {fires: the first of `versions`, at: crd/spec/version, crd: {/apiVersion: apiextensions.k8s.io/v1beta1, /spec/version: v2}}
  - {passes: they agree, crd: {/apiVersion: apiextensions.k8s.io/v1beta1, /spec/version: v1}}
crd-per-version-fields:
  - {fires: the same in every version, at: crd/spec/versions/0/schema, crd: *old}
  - {fires: also set for all versions, at: crd/spec/versions/0/schema, crd: {/apiVersion: apiextensions.k8s.io/v1beta1, /spec/validation: *any}}
  - passes: the schema is shared
    crd: {/apiVersion: apiextensions.k8s.io/v1beta1, /spec/validation: *any, /spec/versions/0/schema: ~remove}
crd-deprecation-warning:
  - {fires: "without `deprecated: true`", at: crd/spec/versions/0/deprecationWarning, crd: {/spec/versions/0/deprecationWarning: old}}
  - {passes: it is deprecated, crd: {/spec/versions/0/deprecationWarning: old, /spec/versions/0/deprecated: true}}
crd-printer-column:
  - {fires: starts with a dot, at: crd/spec/versions/0/additionalPrinterColumns/0/jsonPath, crd: {/spec/versions/0/additionalPrinterColumns/-: {name: A, type: string, jsonPath: spec.blend}}}
  - passes: OLM reads the older spelling too
    crd: {/spec/versions/0/additionalPrinterColumns/-: {name: A, type: string, JSONPath: .spec.blend}}
crd-scale-subresource:
  - {fires: under `.spec`, at: crd/spec/versions/0/subresources/scale/specReplicasPath, crd: &crossed {/spec/versions/0/subresources/scale: {specReplicasPath: .status.a, statusReplicasPath: .spec.a}}}
  - {passes: each is in its place, crd: &scale {/spec/versions/0/subresources/scale: {specReplicasPath: .spec.a, statusReplicasPath: .status.a}}}
crd-scale-status-path:
  - {fires: under `.status`, at: crd/spec/versions/0/subresources/scale/statusReplicasPath, crd: *crossed}
  - {passes: each is in its place, crd: *scale}
crd-selectable-fields:
  - {fires: "is `.spec`", at: crd/spec/versions/0/selectableFields/0/jsonPath, crd: {/spec/versions/0/selectableFields/-: {jsonPath: .spec}}}
  - {passes: it is a string, crd: {/spec/versions/0/selectableFields/-: {jsonPath: .spec.blend}}}
crd-conversion:
  - {fires: "clientConfig` is required", at: crd/spec/conversion/webhook, crd: {/spec/conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1]}}}}
  - passes: it is complete
    crd: {/spec/conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: b}}}}}
crd-schema-missing:
  - {fires: "at `v1` has no", at: crd/spec/versions/0, crd: {/spec/versions/0/schema: ~remove}}
  - {passes: v1beta1 needs none, crd: {/spec/versions/0/schema: ~remove, /apiVersion: apiextensions.k8s.io/v1beta1}}
crd-schema-structural:
  - {fires: "`spec.litres` has no `type`", at: schema/properties/litres, schema: {/properties/litres: {minimum: 1}}}
  - {fires: array without `items`, at: schema/properties/cups, schema: {/properties/cups: {type: array}}}
  - {fires: "`description` inside", at: schema/anyOf/0/description, schema: {/anyOf: [{description: a}]}}
  - {fires: may only constrain, at: crd/spec/versions/0/schema/openAPIV3Schema/properties/metadata/description, crd: {/spec/versions/0/schema/openAPIV3Schema/properties/metadata: {type: object, description: a}}}
  - {passes: an integer or a string, schema: {/properties/litres: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}}}
  - {passes: only the root's combinations must name declared fields, schema: {/anyOf: [{properties: {other: {minimum: 1}}}]}}
crd-schema-keyword:
  - {fires: "`uniqueItems`", at: schema/properties/cups/uniqueItems, schema: {/properties/cups: {type: array, items: {type: string}, uniqueItems: true}}}
  - {fires: no lookahead, at: schema/properties/blend/pattern, schema: {/properties/blend/pattern: "^(?!x)"}}
  - {fires: the status subresource, at: crd/spec/versions/0/schema/openAPIV3Schema/minProperties, crd: {/spec/versions/0/subresources/status: {}, /spec/versions/0/schema/openAPIV3Schema/minProperties: 1}}
  - {passes: false is unset, schema: {/properties/cups: {type: array, items: {type: string}, uniqueItems: false}}}
  - {passes: Go takes this, schema: {/properties/blend/pattern: '^[\w-.]{,3}\Q(\E'}}
crd-schema-list-type:
  - fires: neither required nor has a default
    at: schema/properties/cups/x-kubernetes-list-map-keys/0
    schema: {/properties/cups: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a], items: {type: object, properties: {a: {type: string}}}}}
  - passes: the key has a default
    schema: {/properties/cups: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a], items: {type: object, properties: {a: {type: string, default: b}}}}}
crd-schema-default:
  - {fires: must be an integer, at: schema/properties/litres/default, schema: {/properties/litres/default: "1"}}
  - {fires: "a default with `cups`", at: schema/default/cups, schema: {/default: {cups: 1}}}
  - {fires: breaks the rule, at: schema/properties/litres/default, schema: {/properties/litres: {type: integer, default: 0, x-kubernetes-validations: [{rule: self > 0}]}}}
  - {passes: it fits, schema: {/properties/litres: {type: integer, default: 1, x-kubernetes-validations: [{rule: self > 0}]}}}
  - {passes: a size counts characters, schema: {/properties/blend: {type: string, default: thé, x-kubernetes-validations: [{rule: size(self) == 3}]}}}
  - fires: breaks the rule
    at: schema/properties/litres/default
    schema: {/properties/litres: {type: integer, default: 0, x-kubernetes-validations: [{rule: self+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1 < 0}]}}
crd-schema-cel:
  - {fires: syntax error, at: schema/x-kubernetes-validations/0/rule, schema: {/x-kubernetes-validations/-: {rule: self.litres >}}}
  - {fires: "no field `liters`; did you mean `litres`?", at: schema/x-kubernetes-validations/0/rule, schema: {/x-kubernetes-validations/-: {rule: self.liters > 0}}}
  - {fires: "`==` cannot be applied to (int, string)", at: schema/x-kubernetes-validations/0/rule, schema: {/x-kubernetes-validations/-: {rule: self.litres == self.blend}}}
  - {fires: "it gives int, not bool", at: schema/x-kubernetes-validations/0/rule, schema: {/x-kubernetes-validations/-: {rule: self.litres}}}
  - {fires: "did you mean `startsWith`?", at: schema/x-kubernetes-validations/0/rule, schema: {/x-kubernetes-validations/-: {rule: self.blend.startswith('a')}}}
  - {fires: "`messageExpression` that does not compile", at: schema/x-kubernetes-validations/0/messageExpression, schema: {/x-kubernetes-validations/-: {rule: "true", messageExpression: self.litres}}}
  - fires: uses `oldSelf` below a list
    at: schema/properties/cups/items/x-kubernetes-validations/0/rule
    schema: {/properties/cups: {type: array, items: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}}}
  - fires: times the budget
    at: schema/properties/cups/x-kubernetes-validations/0/rule
    schema: {/properties/cups: {type: array, items: {type: string}, x-kubernetes-validations: &each [{rule: "self.all(a, a.contains('b'))"}]}}
  - passes: the list and its strings are bounded
    schema: {/properties/cups: {type: array, maxItems: 99, items: {type: string, maxLength: 99}, x-kubernetes-validations: *each}}
  - passes: names are escaped, and the libraries are there
    schema:
      /properties/tea-time: {type: string, format: duration}
      /x-kubernetes-validations/-: {rule: "self.tea__dash__time > duration('1m') && isQuantity(self.blend) && self.?litres.orValue(1) > 0"}
  - {passes: a raw string may hold quotes, schema: {/x-kubernetes-validations/-: {rule: 'self.blend.matches(r"""^["\\]$""")'}}}
csv-example-invalid:
  - {fires: "in the example Kettle `tea`, `spec.litres` must be at most 1", at: csv/metadata/annotations/alm-examples, schema: {/properties/litres/maximum: 1}}
  - {passes: a default fills the required field, schema: {/required: [blend], /properties/blend/default: green}}
csv-example-unknown-field:
  - {fires: "`spec.litres` is not in the schema", at: csv/metadata/annotations/alm-examples, schema: {/properties/litres: ~remove}}
  - {passes: unknown fields are kept, schema: {/properties/litres: ~remove, /x-kubernetes-preserve-unknown-fields: true}}
csv-descriptor-path-unknown:
  - {fires: "`spec.liters`", at: csv/spec/customresourcedefinitions/owned/0/specDescriptors/0/path, csv: {/spec/customresourcedefinitions/owned/0/specDescriptors: [{path: liters}]}}
  - passes: the path goes through a list
    schema: {/properties/cups: {type: array, items: {type: object, properties: {size: {type: integer}}}}}
    csv: {/spec/customresourcedefinitions/owned/0/specDescriptors: [{path: "cups[0].size"}]}
