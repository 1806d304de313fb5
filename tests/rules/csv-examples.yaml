csv-api-without-example:
  - passes: the API is internal
    csv: &internal
      /metadata/annotations/alm-examples: "[]"
      /metadata/annotations/operators.operatorframework.io~1internal-objects: '["kettles.kettle.example.com"]'
  - {fires: "`Kettle` of `kettle.example.com/v1`", at: csv/spec/customresourcedefinitions/owned/0/kind, csv: *internal, args: [--suite, operatorhub]}
  - passes: the kind has an example at another version
    csv: &second {/spec/customresourcedefinitions/owned/-: {name: kettles.kettle.example.com, version: v2, kind: Kettle}}
  - {fires: "`Kettle` of `kettle.example.com/v2`", at: csv/spec/customresourcedefinitions/owned/1/kind, csv: *second, args: [--suite, community]}
