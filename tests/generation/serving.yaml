generate-webhook-unservable:
  - passes: followed through the Service, with OLM's certificate in the place of cert-manager's
    add:
      - &validating
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata: {name: kettle}
        webhooks: &webhooks
          - name: check.kettle.example.com
            clientConfig: {service: &service {name: kettle, namespace: kettle-system, port: 80, path: /check}, caBundle: Q0E=}
            rules: &rules [{apiGroups: [kettle.example.com], apiVersions: [v1], operations: [CREATE], resources: [kettles]}]
            sideEffects: None
            admissionReviewVersions: [v1]
            namespaceSelector: {}
      - {apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: serving}, spec: {secretName: serving}}
      - {apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: self}}
    edit:
      Deployment:
        /spec/template/spec/volumes: [{name: cert, secret: {secretName: serving}}]
        /spec/template/spec/containers/0/volumeMounts: [{name: cert, mountPath: /tmp/k8s-webhook-server/serving-certs}]
    expect:
      /csv/spec/webhookdefinitions:
        - type: ValidatingAdmissionWebhook
          generateName: check.kettle.example.com
          deploymentName: kettle
          containerPort: 80
          targetPort: http
          webhookPath: /check
          rules: *rules
          sideEffects: None
          admissionReviewVersions: [v1]
      /pod/volumes: null
      /container/volumeMounts: null
      /fates/Certificate.serving: replaced
      /fates/Issuer.self: replaced
  - fires: selects no Deployment
    at: in.yaml#ValidatingWebhookConfiguration/webhooks/0/clientConfig
    add: [*validating]
    edit: {Service: {/spec/selector/app: toaster}}
    expect: {/csv/spec/webhookdefinitions: null, /fates/ValidatingWebhookConfiguration.kettle: dropped}
  - fires: names no Service
    at: in.yaml#ValidatingWebhookConfiguration/webhooks/0/clientConfig
    add: [*validating]
    edit: {ValidatingWebhookConfiguration: {/webhooks/0/clientConfig: {url: "https://example.com"}}}
  - fires: all API groups
    at: in.yaml#ValidatingWebhookConfiguration/webhooks/0/clientConfig
    fix: unsafe
    add: [*validating]
    edit: {ValidatingWebhookConfiguration: {/webhooks/0/rules/0/apiGroups: ["*"]}}
    expect:
      /csv/spec/webhookdefinitions/0/rules/0/apiGroups/8: kettle.example.com
      /config/wildcardGroups/breaks: objects of any other API group pass the webhooks unchecked
  - fires: on webhook configurations
    at: in.yaml#ValidatingWebhookConfiguration/webhooks/0/clientConfig
    add: [*validating]
    edit: {ValidatingWebhookConfiguration: {/webhooks/0/rules/0/apiGroups: [admissionregistration.k8s.io], /webhooks/0/rules/0/resources: ["*"]}}
  - passes: OLM does not refuse the plural name
    add: [*validating]
    edit: {ValidatingWebhookConfiguration: {/webhooks/0/rules/0/apiGroups: [admissionregistration.k8s.io], /webhooks/0/rules/0/resources: [mutatingwebhookconfigurations]}}
  - fires: the webhook `conversion`
    at: in.yaml#CustomResourceDefinition/spec/conversion/webhook/clientConfig
    edit:
      Service: {/spec/ports/0/port: 81}
      CustomResourceDefinition: &converted
        /metadata/annotations/cert-manager.io~1inject-ca-from: kettle-system/serving
        /spec/conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: *service, caBundle: Q0E=}}}
    expect: {/files/CustomResourceDefinition.kettles.kettle.example.com/spec/conversion: {strategy: None}}
generate-conversion-service:
  - fires: names Service `kettle`
    at: in.yaml#CustomResourceDefinition/spec/conversion
    edit: {CustomResourceDefinition: *converted}
  - passes: nothing is converted
    add: [*validating]
generate-webhook-scope-lost:
  - fires: would lose its `namespaceSelector`
    at: in.yaml#ValidatingWebhookConfiguration/webhooks/0/namespaceSelector
    fix: unsafe
    add: [*validating]
    edit: {ValidatingWebhookConfiguration: {/webhooks/0/namespaceSelector/matchLabels/checked: "true"}}
    expect: {/csv/spec/webhookdefinitions/0/rules: *rules, /config/adapt: [ownKindWebhooks]}
  - fires: would lose its `namespaceSelector`
    at: in.yaml#ValidatingWebhookConfiguration/webhooks/0/namespaceSelector
    add: [*validating]
    edit: {ValidatingWebhookConfiguration: {/webhooks/0/namespaceSelector: {matchLabels: {checked: "yes"}}, /webhooks/0/rules: []}}
    expect: {/config/adapt: null}
  - fires: would lose its `namespaceSelector`
    at: in.yaml#ValidatingWebhookConfiguration/webhooks/0/namespaceSelector
    fix: unsafe
    add: [*validating]
    edit:
      ValidatingWebhookConfiguration: &on-pods
        /webhooks/0/namespaceSelector: &sparing {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [kettle-system]}]}
        /webhooks/0/rules: &pods [{apiGroups: ["", apps], apiVersions: [v1], operations: [CREATE], resources: [pods, deployments]}]
        /webhooks/0/objectSelector: {matchExpressions: [&unmarked {key: skip, operator: DoesNotExist}]}
    expect:
      /config/adapt: [spareOwnPods]
      /csv/spec/webhookdefinitions/0/objectSelector/matchExpressions: [*unmarked, {key: app, operator: NotIn, values: [kettle]}]
      /install/deployments/0/label/app: kettle
  - fires: would lose its `namespaceSelector`
    at: in.yaml#ValidatingWebhookConfiguration/webhooks/0/namespaceSelector
    fix: unsafe
    add: [*validating]
    edit: {ValidatingWebhookConfiguration: {/webhooks/0/namespaceSelector: *sparing, /webhooks/0/rules: *pods, /webhooks/0/failurePolicy: Ignore}}
    expect: {/config/adapt: [widerWebhooks], /csv/spec/webhookdefinitions/0/rules: *pods, /csv/spec/webhookdefinitions/0/objectSelector: null}
  - fires: would lose its `namespaceSelector`
    at: in.yaml#ValidatingWebhookConfiguration/webhooks/0/namespaceSelector
    add: [*validating]
    edit: {ValidatingWebhookConfiguration: {/webhooks/0/namespaceSelector/matchLabels/inject: "true", /webhooks/0/rules: *pods}}
    expect: &lost {/csv/spec/webhookdefinitions: null, /config/exclude/0/breaks: the webhook check.kettle.example.com is never called}
  - fires: would lose its `namespaceSelector`
    at: in.yaml#ValidatingWebhookConfiguration/webhooks/0/namespaceSelector
    add: [*validating]
    edit: {ValidatingWebhookConfiguration: {/webhooks/0/namespaceSelector: *sparing, /webhooks/0/rules: [{apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [secrets]}]}}
    expect: *lost
  - fires: would lose its `matchConditions`
    at: in.yaml#ValidatingWebhookConfiguration/webhooks/0/matchConditions
    add: [*validating]
    edit: {ValidatingWebhookConfiguration: {/webhooks/0/matchConditions: [{name: some, expression: "true"}]}}
    expect: *lost
  - passes: an empty selector loses nothing
    add: [*validating]
generate-adapted:
  - fires: will spare the operator's pods
    at: in.yaml#ValidatingWebhookConfiguration/webhooks/0/namespaceSelector
    severity: warning
    add: [*validating]
    edit: {ValidatingWebhookConfiguration: *on-pods}
    config: {adapt: [spareOwnPods]}
  - passes: a selector that already spares the operator stays as it is
    add: [*validating]
    edit: {ValidatingWebhookConfiguration: {/webhooks/0/rules: *pods, /webhooks/0/objectSelector: &chosen {matchLabels: {brew: tea}}}}
    config: {adapt: [spareOwnPods]}
    expect: {/csv/spec/webhookdefinitions/0/objectSelector: *chosen}
generate-webhook-renamed:
  - fires: becomes `check.kettle-2.example.com`
    at: in.yaml#MutatingWebhookConfiguration/webhooks/0/name
    add: [*validating, {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: kettle}, webhooks: *webhooks}]
  - passes: the name is free
    add: [*validating]
generate-service-taken:
  - fires: over Service `kettle-service`
    at: in.yaml#Service/metadata/name
    add: [*validating, &taken {apiVersion: v1, kind: Service, metadata: {name: kettle-service}, spec: {ports: [{port: 1}]}}]
  - passes: OLM makes none for a Deployment that serves nothing
    add: [*taken]
generate-api-service-unnamed:
  - fires: the resource and the kind
    at: in.yaml#APIService/metadata/name
    add: &api
      - apiVersion: apiregistration.k8s.io/v1
        kind: APIService
        metadata: {name: v1.steam.example.com}
        spec: {group: steam.example.com, version: v1, service: *service}
    expect: {/config/exclude/0/breaks: the API steam.example.com/v1 is not served}
  - fires: the resource and the kind
    at: in.yaml#APIService/metadata/name
    fix: unsafe
    add: *api
    edit: {APIService: {/spec/group: external.metrics.k8s.io}}
    expect: {/csv/spec/apiservicedefinitions/owned/0/kind: ExternalMetricValueList}
  - passes: named, it is served on the pod's port
    add: *api
    config: {apiServices: [{group: steam.example.com, name: puffs, kind: Puff}]}
    expect:
      /csv/spec/apiservicedefinitions/owned:
        - {group: steam.example.com, version: v1, name: puffs, kind: Puff, deploymentName: kettle, containerPort: 8080}
generate-conversion-install-modes:
  - fires: the only install mode
    at: in.yaml#CustomResourceDefinition/spec/conversion
    fix: unsafe
    edit: {CustomResourceDefinition: *converted}
    config: {installModes: [OwnNamespace, AllNamespaces]}
  - passes: the CRD keeps its conversion, without the CA and its injection
    edit: {CustomResourceDefinition: *converted}
    expect:
      /csv/spec/webhookdefinitions/0/conversionCRDs: [kettles.kettle.example.com]
      /csv/spec/webhookdefinitions/0/admissionReviewVersions: [v1]
      /files/CustomResourceDefinition.kettles.kettle.example.com/spec/conversion/webhook/clientConfig: {service: *service}
      /files/CustomResourceDefinition.kettles.kettle.example.com/metadata/annotations: null
