upgrade-field-removed:
  - fires: "`.spec.blend` is removed since 1.0.0"
    at: schema/properties
    before: [{}]
    schema: &no-blend {/properties/blend: ~remove}
  - fires: is removed
    at: schema/properties
    severity: error
    args: &v1 [--suite, olm-v1]
    before: [{}]
    schema: &kept {/properties/blend: ~remove, /x-kubernetes-preserve-unknown-fields: true}
  - passes: unknown fields are kept
    before: [{}]
    schema: *kept
  - passes: a field may arrive
    args: *v1
    before: [{schema: *no-blend}]
upgrade-type-changed:
  - fires: "`.spec.litres` changes `type` from `integer` to `string`"
    at: schema/properties/litres/type
    before: [{}]
    schema: &string {/properties/litres/type: string}
  - fires: from `integer` to `string` since 1.0.0
    at: schema/properties/litres/type
    before: [{}, {schema: {/properties/litres: ~remove}}]
    csv: {/metadata/annotations/olm.skipRange: "<1.2.0"}
    schema: *string
  - fires: to `number`
    at: schema/properties/litres/type
    severity: error
    args: *v1
    before: [{}]
    schema: &number {/properties/litres/type: number}
  - fires: from `integer` to `string`
    at: schema/properties/litres/type
    severity: error
    before: [{crd: &has-spec {/spec/versions/0/schema/openAPIV3Schema/required: [spec]}, schema: &required {/required: [litres]}}]
    crd: *has-spec
    schema: {<<: [*string, *required]}
  # An object without `spec` fits both.
  - fires: from `integer` to `string`
    at: schema/properties/litres/type
    before: [{schema: *required}]
    schema: {<<: [*string, *required]}
  # So does a whole number.
  - fires: from `number` to `integer`
    at: schema/properties/litres/type
    before: [{crd: *has-spec, schema: {<<: [*number, *required]}}]
    crd: *has-spec
    schema: *required
  - passes: every integer is a number
    before: [{}]
    schema: *number
upgrade-required-added:
  - fires: "`.spec.blend` becomes required"
    at: schema/required/0
    before: [{}]
    schema: {/required: [blend]}
  - fires: becomes required
    at: schema/required/0
    before: [{}]
    schema: &required-with-default {/required: [blend], /properties/blend/default: assam}
  - passes: an earlier default has filled it in
    before: [{schema: &assam {/properties/blend/default: assam}}]
    schema: *required-with-default
  - passes: its parent is new and optional
    before: [{}]
    schema: {/properties/lid: {type: object, required: [size], properties: {size: {type: integer}}}}
upgrade-enum-narrowed:
  - fires: no longer allows `sencha`
    at: schema/properties/blend/enum
    before: [&two {schema: {/properties/blend/enum: [assam, sencha]}}]
    schema: &one {/properties/blend/enum: [assam]}
  - fires: gains an enum
    at: schema/properties/blend/enum
    before: [{}]
    schema: *one
  - fires: loses its `enum`
    at: schema/properties/blend
    severity: error
    args: *v1
    before: [*two]
  - passes: without the enum every value is allowed
    before: [*two]
upgrade-enum-widened:
  - fires: also allows `sencha`
    at: schema/properties/blend/enum
    before: [{schema: *one}]
    schema: &reordered {/properties/blend/enum: [sencha, assam]}
  - passes: order is no change
    before: [*two]
    schema: *reordered
upgrade-default-changed:
  - fires: "gains `default: assam`"
    at: schema/properties/blend/default
    before: [{}]
    schema: *assam
  - fires: "gains `default: 0`"
    at: schema/properties/litres/default
    severity: error
    args: *v1
    before: [{}]
    schema: {/properties/litres/default: 0}
  - passes: the field is new
    before: [{schema: *no-blend}]
    schema: *assam
upgrade-minimum-raised:
  - fires: changes `minimum` from `1` to `2`
    at: schema/properties/litres/minimum
    before: [{schema: &least-1 {/properties/litres/minimum: 1}}]
    schema: &least-2 {/properties/litres/minimum: 2}
  - passes: it falls
    args: *v1
    before: [{schema: *least-2}]
    schema: *least-1
  - passes: no string is shorter than that
    before: [{}]
    schema: {/properties/blend/minLength: 0}
upgrade-maximum-lowered:
  - fires: "gains `maxLength: 9`"
    at: schema/properties/blend/maxLength
    before: [{}]
    schema: &short {/properties/blend/maxLength: 9}
  - fires: "`.spec.lids.*` gains"
    at: schema/properties/lids/additionalProperties/maximum
    before: [{schema: {/properties/lids: {type: object, additionalProperties: {type: integer}}}}]
    schema: {/properties/lids: {type: object, additionalProperties: {type: integer, maximum: 3}}}
  - passes: it goes
    args: *v1
    before: [{schema: *short}]
upgrade-pattern-changed:
  - fires: "gains `pattern: ^a`"
    at: schema/properties/blend/pattern
    before: [{}]
    schema: &pattern {/properties/blend/pattern: ^a}
  - fires: loses its `pattern`
    at: schema/properties/blend
    severity: error
    args: *v1
    before: [{schema: *pattern}]
  - passes: it goes
    before: [{schema: *pattern}]
upgrade-nullable-changed:
  - fires: loses its `nullable`
    at: schema/properties/blend
    before: [{schema: &nullable {/properties/blend/nullable: true}}]
  - passes: it only allows more
    before: [{}]
    schema: *nullable
upgrade-description-changed:
  - fires: changes its `description`
    at: schema/properties/blend/description
    before: [{schema: &leaves {/properties/blend/description: The leaves.}}]
    schema: {/properties/blend/description: The tea.}
  - passes: the new field brings its own
    before: [{schema: *no-blend}]
    schema: *leaves
upgrade-schema-unclassified:
  - fires: gains `x-kubernetes-validations`
    at: schema/x-kubernetes-validations
    before: [{}]
    schema: &rule {/x-kubernetes-validations: [{rule: self.litres > 0}]}
  - fires: loses its `x-kubernetes-preserve-unknown-fields`
    at: schema
    before: [{schema: {/x-kubernetes-preserve-unknown-fields: true}}]
  - fires: loses its `x-kubernetes-validations`
    at: schema
    severity: error
    args: *v1
    before: [{schema: *rule}]
  - fires: "`.spec.lids.*` gains `description`"
    at: schema/properties/lids/additionalProperties/description
    severity: error
    args: *v1
    before: [{schema: {/properties/lids: {type: object, additionalProperties: {type: integer}}}}]
    schema: {/properties/lids: {type: object, additionalProperties: {type: integer, description: In mm.}}}
  - passes: only the rule's message changes
    before: [{schema: *rule}]
    schema: {/x-kubernetes-validations: [{rule: self.litres > 0, message: too dry}]}
