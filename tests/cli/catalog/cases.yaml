# Edits of the healthy catalog, as JSON pointers into its list of objects. `fires` is part of the message, and
# `passes` says why the edit is a near miss. `in` is the catalog's folder, beside a hub's config.yaml.
healthy:
  - {schema: olm.package, name: kettle, defaultChannel: stable}
  - schema: olm.channel
    package: kettle
    name: stable
    entries: [{name: a}, {name: b, replaces: a}, {name: c, replaces: b}]
  - &bundle
    schema: olm.bundle
    package: kettle
    name: a
    image: example.com/kettle:1.0.0
    properties: [{type: olm.package, value: {packageName: kettle, version: 1.0.0}}]
  - {schema: olm.bundle, package: kettle, name: b, image: "example.com/kettle:1.1.0",
     properties: [{type: olm.package, value: {packageName: kettle, version: 1.1.0}}]}
  - {schema: olm.bundle, package: kettle, name: c, image: "example.com/kettle:1.2.0",
     properties: [{type: olm.package, value: {packageName: kettle, version: 1.2.0}}]}
  - schema: olm.deprecations
    package: kettle
    entries: [&notice {reference: {schema: olm.bundle, name: a}, message: Too old.}]

catalog-parse:
  - {fires: "is a string, not an object", at: "catalog/kettle/catalog.yaml:89", /-: Read me.}
  - {fires: "`skips` has a string where a list belongs", at: catalog/kettle/catalog.yaml#stable/entries/2/skips, /1/entries/2/skips: a}
  - {fires: "`defaultChannel` has a number", at: catalog/kettle/catalog.yaml#kettle/defaultChannel, /0/defaultChannel: 4.1}
  - {fires: "`base64data` is not base64", at: catalog/kettle/catalog.yaml#kettle/icon/base64data, /0/icon: {base64data: "<svg/>"}}
  - {passes: unknown fields and schemas pass, /0/colour: 1, /-: {schema: example.notes, entries: 2}}
catalog-schema-missing:
  - {fires: has no `schema`, at: catalog/kettle/catalog.yaml#kettle, /-: {name: kettle}}
  - {passes: keys match in any case, /0/schema: ~remove, /0/Schema: olm.package}
catalog-duplicate-key:
  - {fires: "`Name` and `name`", at: catalog/kettle/catalog.yaml#kettle/name, /0/Name: kettle}
  - {passes: only top-level keys count, /0/more: {a: 1, A: 2}}
catalog-package-name:
  - {fires: "`Tea.pot`", at: catalog/kettle/catalog.yaml#Tea.pot/name, /-: {schema: olm.package, name: Tea.pot}}
  - {passes: it may start with a digit, /-: {schema: olm.package, name: 3-pots}}
catalog-package-duplicate:
  - {fires: declared twice, at: catalog/kettle/catalog.yaml#kettle/name, /-: {schema: olm.package, name: kettle}}
  - {passes: another name, /-: {schema: olm.package, name: kettles}}
catalog-package-unknown:
  - {fires: the undeclared package `pot`, at: catalog/kettle/catalog.yaml#stable/package, /1/package: pot}
  - {fires: names no package, at: catalog/kettle/catalog.yaml#, /5/package: ~remove}
  - {passes: other schemas are free, /-: {schema: example.notes, package: pot}}
catalog-package-no-channels:
  - {fires: has no channel, at: catalog/kettle/catalog.yaml#kettle/name, /1: ~remove}
  - {passes: an empty channel is another fault, /1/entries: []}
catalog-default-channel:
  - {fires: has no default channel, at: catalog/kettle/catalog.yaml#kettle, /0/defaultChannel: ~remove}
  - {fires: "`fast` of `kettle` does not exist", at: catalog/kettle/catalog.yaml#kettle/defaultChannel, /0/defaultChannel: fast}
  - {passes: it exists, /0/defaultChannel: fast, /1/name: fast}
catalog-channel-name:
  - {fires: has no name, at: catalog/kettle/catalog.yaml#/name, /1/name: ""}
  - {passes: any text will do, /1/name: Long Term}
catalog-channel-duplicate:
  - {fires: "`stable` is defined twice", at: catalog/kettle/catalog.yaml#stable/name, /-: {schema: olm.channel, package: kettle, name: stable, entries: [{name: a}]}}
  - {passes: another package's, /-: {schema: olm.channel, package: pot, name: stable}}
catalog-channel-empty:
  - {fires: "`fast` has no entries", at: catalog/kettle/catalog.yaml#fast/name, /-: {schema: olm.channel, package: kettle, name: fast}}
  - {passes: one entry, /-: &fast {schema: olm.channel, package: kettle, name: fast, entries: [{name: c}]}}
catalog-entry-duplicate:
  - {fires: lists `a` twice, at: catalog/kettle/catalog.yaml#stable/entries/3/name, /1/entries/-: {name: a}}
  - {passes: a bundle may be in two channels, /-: *fast}
catalog-entry-no-bundle:
  - {fires: lists `b`, at: catalog/kettle/catalog.yaml#stable/entries/1/name, /3: ~remove}
  - {passes: edges may name absent bundles, /1/entries/0: {name: a, replaces: z, skips: [x]}}
catalog-channel-head:
  - {fires: "has 2 heads: `b` and `c`", at: catalog/kettle/catalog.yaml#stable/entries/2/name, /1/entries/2: {name: c, skipRange: <1.2.0}}
  - {fires: has no head, at: catalog/kettle/catalog.yaml#stable/name, /1/entries/0/replaces: c}
  - {passes: a skip is an edge, /1/entries/2: {name: c, skips: [b]}}
catalog-replaces-cycle:
  - {fires: through `b` and `a`, at: catalog/kettle/catalog.yaml#stable/entries/0/name, /1/entries/0/replaces: b}
  - {passes: the walk stops before a skipped entry, /1/entries/0/replaces: b, /1/entries/2/skips: [a]}
catalog-bundle-stranded:
  - {fires: strands `a`, at: catalog/kettle/catalog.yaml#stable/entries/0/name, /1/entries/2/skips: [b]}
  - {passes: it is skipped too, /1/entries/2/skips: [a, b]}
catalog-skips-empty:
  - {fires: skips an empty name, at: catalog/kettle/catalog.yaml#stable/entries/2/skips/0, /1/entries/2/skips: [""]}
  - {passes: an empty list, /1/entries/2/skips: []}
catalog-skip-range:
  - {fires: "`^1.0` of `c`", at: catalog/kettle/catalog.yaml#stable/entries/2/skipRange, /1/entries/2/skipRange: ^1.0}
  - {passes: OLM's grammar, /1/entries/2/skipRange: ">=1.0.x <1.2.0"}
catalog-bundle-name:
  - {fires: has no name, at: catalog/kettle/catalog.yaml#, /2/name: ~remove}
  - {fires: must be `kettle-v1.0.0-2`, at: catalog/kettle/catalog.yaml#a/name, /2/properties/0/value/release: "2"}
  - {passes: named for its release, /2/properties/0/value/release: "2", /2/name: kettle-v1.0.0-2}
catalog-bundle-duplicate:
  - {fires: "`a` is defined twice", at: catalog/kettle/catalog.yaml#a/name, /-: *bundle}
  - {passes: another package's, /-: {schema: olm.bundle, package: pot, name: a}}
catalog-bundle-no-channel:
  - {fires: "`a` is in no channel", at: catalog/kettle/catalog.yaml#a/name, /1/entries/0: ~remove}
  - {passes: it is in another, /1/entries/2: ~remove, /-: *fast}
catalog-bundle-no-image:
  - {fires: neither an image nor objects, at: catalog/kettle/catalog.yaml#a/image, /2/image: ""}
  - {passes: it has objects, /2/image: "", /2/properties/-: {type: olm.bundle.object, value: {data: e30=}}}
catalog-image-reference:
  - {fires: "`example.com/Kettle`", at: catalog/kettle/catalog.yaml#a/image, /2/image: example.com/Kettle}
  - {fires: "`kettle:1+2`", at: catalog/kettle/catalog.yaml#a/relatedImages/0/image, /2/relatedImages: [{image: "kettle:1+2"}]}
  - {passes: short or empty, /2/relatedImages: [{image: kettle}, {image: ""}]}
catalog-property-value:
  - {fires: "`version` has a number", at: catalog/kettle/catalog.yaml#a/properties/1/value/version, /2/properties/-: {type: olm.gvk, value: {version: 1}}}
  - {fires: neither JSON nor YAML, at: catalog/kettle/catalog.yaml#a/properties/1/value/data, /2/properties/-: {type: olm.bundle.object, value: {data: ew==}}}
  - {fires: "`certified` has a boolean", at: catalog/kettle/catalog.yaml#a/properties/1/value/annotations/certified, /2/properties/-: {type: olm.csv.metadata, value: {annotations: {certified: false}}}}
  - {fires: it has no `value`, at: catalog/kettle/catalog.yaml#a/properties/1, /2/properties/-: {type: example.flag}}
  - {passes: ranges are not parsed, /2/properties/-: {type: olm.package.required, value: {versionRange: any}}}
catalog-package-property:
  - {fires: has 0 values, at: catalog/kettle/catalog.yaml#a/properties, /2/properties: []}
  - {fires: its property says `pot`, at: catalog/kettle/catalog.yaml#a/properties/0/value/packageName, /2/properties/0/value/packageName: pot}
  - {passes: a dependency is another type, /2/properties/-: {type: olm.package.required, value: {packageName: pot}}}
catalog-version:
  - {fires: "`v1.0.0`", at: catalog/kettle/catalog.yaml#a/properties/0/value/version, /2/properties/0/value/version: v1.0.0}
  - {passes: pre-release and build, /2/properties/0/value/version: 1.0.0-rc.1+5}
catalog-version-duplicate:
  - {fires: "`a` and `b` both have the version 1.1.0", at: catalog/kettle/catalog.yaml#b/name, /2/properties/0/value/version: 1.1.0}
  - {passes: they are compared as text, /2/properties/0/value/version: 1.1.0+1}
catalog-release:
  - {fires: "`01` cannot be", at: catalog/kettle/catalog.yaml#a/properties/0/value/release, /2/properties/0/value/release: "01"}
  - {fires: cannot be, at: catalog/kettle/catalog.yaml#a/properties/0/value/release, /2/properties/0/value/release: twenty-one.characters}
  - {fires: and build metadata, at: catalog/kettle/catalog.yaml#a/properties/0/value/release, /2/properties/0/value/release: "1", /2/properties/0/value/version: 1.0.0+1}
  - {passes: it fits, /2/properties/0/value/release: twenty.characters.ok}
catalog-deprecation-duplicate:
  - {fires: a second `olm.deprecations`, at: catalog/kettle/catalog.yaml#/schema, /-: {schema: olm.deprecations, package: kettle}}
  - {fires: deprecated twice, at: catalog/kettle/catalog.yaml#/entries/1/reference, /5/entries/-: *notice}
  - {passes: another bundle, /5/entries/-: {reference: {schema: olm.bundle, name: b}, message: Old.}}
catalog-deprecation-reference:
  - {fires: bundle `z` does not exist, at: catalog/kettle/catalog.yaml#/entries/0/reference, /5/entries/0/reference/name: z}
  - {fires: channel `a` does not exist, at: catalog/kettle/catalog.yaml#/entries/0/reference, /5/entries/0/reference/schema: olm.channel}
  - {fires: takes no name, at: catalog/kettle/catalog.yaml#/entries/0/reference, /5/entries/0/reference/schema: olm.package}
  - {fires: cannot be deprecated, at: catalog/kettle/catalog.yaml#/entries/0/reference, /5/entries/0/reference/schema: olm.gvk}
  - {passes: the package itself, /5/entries/0/reference: {schema: olm.package}}
catalog-deprecation-message:
  - {fires: has no message, at: catalog/kettle/catalog.yaml#/entries/0/message, /5/entries/0/message: ""}
  - {passes: any text will do, /5/entries/0/message: "-"}
graph-no-upgrade-path:
  - {fires: no upgrade from 1.0.0, at: catalog/kettle/catalog.yaml#stable/entries/2/name, /1/entries/1: {name: b, skips: [a]}, /1/entries/2: {name: c, skips: [b]}}
graph-downgrade:
  - {fires: which is not lower, at: catalog/kettle/catalog.yaml#stable/entries/1/skipRange, /1/entries/1/skipRange: ">=1.0.0"}
graph-skip-range-empty:
  - {fires: matches no release, at: catalog/kettle/catalog.yaml#stable/entries/2/skipRange, /1/entries/2/skipRange: <0.1.0}
graph-channel-gap:
  - {fires: "`fast`", at: catalog/kettle/catalog.yaml#fast/entries/0/name, /1/entries/2: ~remove, /-: *fast}
graph-deprecated-property:
  - {fires: "`c` is `olm.deprecated`", at: catalog/kettle/catalog.yaml#c/name, /4/properties/-: {type: olm.deprecated, value: {}}}
catalog-bundle-format:
  - {fires: "1 bundle with `olm.bundle.object`", at: catalogs/v4.17/kettle/catalog.yaml#a/name, in: catalogs/v4.17, /2/properties/-: &object {type: olm.bundle.object, value: {data: e30=}}}
  - {passes: older releases need the objects, in: catalogs/v4.16, /2/properties/-: *object}
  - {passes: that is no OpenShift release, in: catalogs/v1.20, /2/properties/-: *object}
catalog-bundle-registry:
  - {fires: "no bundle image `example.org/kettle:1`", at: catalogs/v4.16/kettle/catalog.yaml#a/image, in: catalogs/v4.16, /2/image: "example.org/kettle:1"}
  - {passes: the registry is allowed, in: catalogs/v4.16}
  - {passes: this is no hub's catalog, /2/image: "example.org/kettle:1"}
