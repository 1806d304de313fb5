dependencies:
- type: olm.package
  value:
    packageName: kettle
    version: ">=0.1.0"
