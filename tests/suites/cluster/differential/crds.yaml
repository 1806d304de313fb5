apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ovens.bakery.example.com
  labels: {app.kubernetes.io/part-of: bakery}
  annotations: {example.com/generator: by hand}
spec:
  group: bakery.example.com
  scope: Namespaced
  names: {kind: Oven, listKind: OvenList, plural: ovens, singular: oven, shortNames: [ov], categories: [bakery]}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1, v1beta1]
      clientConfig: {service: {name: bakery, namespace: bakery, path: /convert, port: 9443}}
  versions:
    - name: v1beta1
      served: true
      storage: false
      deprecated: true
      deprecationWarning: Use v1
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.racks, statusReplicasPath: .status.racks, labelSelectorPath: .status.selector}
      additionalPrinterColumns:
        - {name: Racks, type: integer, format: int32, jsonPath: .spec.racks, priority: 1}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      selectableFields: [{jsonPath: .spec.fuel}, {jsonPath: .spec.racks}]
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object, properties: {name: {type: string, maxLength: 40}}}
            spec:
              type: object
              description: What to bake.
              required: [fuel]
              oneOf: [{required: [door]}, {required: [hatch]}]
              properties:
                fuel: {type: string, enum: [wood, gas], default: gas}
                racks: {type: integer, format: int32, minimum: 1, maximum: 12, default: 2}
                heat: {type: number, minimum: 0, exclusiveMinimum: true, multipleOf: 5, default: 180}
                door: {type: boolean, nullable: true}
                hatch: {type: string, pattern: '^[a-z]{2,8}(-\d+)?$', minLength: 2, default: top-1}
                serial: {type: string, pattern: '^(?:[[:upper:]]|\p{Greek})+\.[^\s/]*\x41?$', not: {enum: [A.]}}
                since: {type: string, format: date-time, default: "2030-01-02T03:04:05Z"}
                size: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], default: 1Gi}
                tags: {type: array, x-kubernetes-list-type: set, maxItems: 3, items: {type: string}, default: [hot]}
                trays:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name, level]
                  default: [{name: first, level: 1}]
                  items:
                    type: object
                    required: [name]
                    properties: {name: {type: string}, level: {type: integer, default: 0}}
                notes: {type: object, x-kubernetes-map-type: atomic, additionalProperties: {type: string}, default: {a: b}}
                template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
                anything: {x-kubernetes-preserve-unknown-fields: true}
            status: {type: object, properties: {racks: {type: integer}, selector: {type: string}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: recipes.bakery.k8s.io
  annotations: {api-approved.kubernetes.io: "https://example.com/approval"}
spec:
  group: bakery.k8s.io
  scope: Cluster
  names: {kind: Recipe, plural: recipes}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          anyOf: [{required: [spec]}, {properties: {spec: {minProperties: 1}}}]
          x-kubernetes-validations:
            - rule: self.metadata.name.startsWith('r') || self.kind == 'Recipe'
          properties:
            spec:
              type: object
              x-kubernetes-validations:
                - {rule: self.least <= self.most, message: out of order, reason: FieldValueForbidden, fieldPath: .least}
                - {rule: '!has(self.title) || size(self.title) > 2', messageExpression: "'short: ' + self.title"}
                - {rule: has(oldSelf.title) == has(self.title) && self.least + 1 != self.most * 2 % 3}
                - {rule: "self.steps.all(a, self.steps.exists_one(b, a.name == b.name))"}
                - {rule: "self.steps.filter(s, s.minutes > 5).map(s, s.name).size() < 9"}
                - {rule: "self.steps.map(s, s.minutes).sum() <= 600 && self.steps[0].name in ['mix', 'knead']"}
                - {rule: "self.amounts.exists(k, k.matches('^[a-z]+$') && self.amounts[k] > 0.5)", fieldPath: ".amounts['a.b']"}
                - {rule: "'salt' in self.amounts ? self.amounts.salt < 2.0 : self.vegan"}
                - {rule: "self.rest > duration('5m') && self.due - self.rest > timestamp('2020-01-01T00:00:00Z')"}
                - {rule: "type(self.batch) == int ? self.batch > 0 : self.batch.endsWith('%')"}
                - {rule: "self.?title.orValue('') != 'x' && self.?steps[?0].hasValue()"}
                - {rule: "self.title.lowerAscii().split(' ').all(w, w.trim().size() != 1)"}
                - {rule: "isURL(self.title) && url(self.title).getScheme() == 'https' || isIP(self.title)"}
                - {rule: "quantity(self.title).isLessThan(quantity('1Gi')) || cidr('10.0.0.0/8').containsIP(self.title)"}
                - {rule: "self.oven__dash__name != self.__namespace__ && self.due.getFullYear() > int(self.title)"}
                - {rule: "sets.contains(self.words, ['a']) && self.words.join('-').contains('b') && self.words.isSorted()"}
                - {rule: "self.amounts.all(k, v, v >= 0.0) && !format.dns1123Label().validate(self.title).hasValue()"}
                - {rule: "self.title.replace('a', 'bb').substring(1).indexOf('c') < self.most", messageExpression: "'%d is low'.format([self.most])"}
              properties:
                title: {type: string, maxLength: 60}
                least: {type: integer}
                most:
                  type: integer
                  default: 10
                  x-kubernetes-validations: [{rule: self >= oldSelf && self < 100}]
                vegan:
                  type: boolean
                  x-kubernetes-validations: [{rule: oldSelf.orValue(false) || self, optionalOldSelf: true}]
                rest: {type: string, format: duration, default: 1h}
                due: {type: string, format: date-time}
                batch: {x-kubernetes-int-or-string: true}
                oven-name: {type: string, enum: [left, right]}
                namespace: {type: string, maxLength: 63}
                words: {type: array, maxItems: 100, items: {type: string, maxLength: 200}}
                amounts: {type: object, maxProperties: 50, additionalProperties: {type: number}}
                steps:
                  type: array
                  maxItems: 64
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    x-kubernetes-validations: [{rule: self.minutes >= oldSelf.minutes}]
                    properties:
                      name:
                        type: string
                        maxLength: 253
                        x-kubernetes-validations: [{rule: "self.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$') || self == '*'"}]
                      minutes: {type: integer}
                      tools:
                        type: array
                        items: {type: string, maxLength: 16}
                        maxItems: 20
                        x-kubernetes-validations: [{rule: "self.all(t, t != '' && !t.contains('knife'))"}]
---
# Parts from the rest of OpenAPI and of the CRD API.
schemas:
  - {type: array, uniqueItems: true, additionalItems: false, minItems: 2, items: [{type: string}]}
  - {type: object, $ref: "#/definitions/a", id: a, $schema: "https://example.com/schema", title: A, example: 1}
  - {type: object, patternProperties: {a: {type: string}}, definitions: {a: {type: string}}, dependencies: {a: [b]}}
  - {type: object, additionalProperties: false, maxProperties: 1, allOf: [{properties: {other: {minimum: 1}}}]}
  - {type: object, additionalProperties: true, externalDocs: {url: "https://example.com"}, x-kubernetes-map-type: granular}
  - {type: "null", x-kubernetes-list-type: atomic, x-kubernetes-preserve-unknown-fields: false, default: {}}
  - {type: string, format: byte, pattern: "^(?!a)b"}
  - {type: string, format: uri, pattern: '(a)\1'}
  - {type: string, format: ipv4, pattern: "a{1,1001}"}
  - {type: string, format: date, pattern: '[\w-.]{,2}\Qa\E'}
others:
  - {scope: Cluster, preserveUnknownFields: true, conversion: {strategy: None}}
  - {service: null, url: "https://example.com/convert", caBundle: YQ==}
