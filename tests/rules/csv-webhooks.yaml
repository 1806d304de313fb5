webhook-name-duplicate:
  - fires: two webhooks are named `check.kettle.example.com`
    csv:
      /spec/webhookdefinitions:
        - &hook
          type: ValidatingAdmissionWebhook
          generateName: check.kettle.example.com
          deploymentName: kettle
          sideEffects: None
          admissionReviewVersions: [v1]
          webhookPath: /check-v1/
          rules: [{apiGroups: [kettle.example.com], apiVersions: ["*"], operations: [CREATE], resources: ["*", "*/status"]}]
        - {type: MutatingAdmissionWebhook, generateName: check.kettle.example.com}
  - passes: the names differ
    csv: &healthy
      /spec/webhookdefinitions:
        - *hook
        - type: ConversionWebhook
          generateName: convert
          deploymentName: kettle
          targetPort: 443
          sideEffects: Unknown
          admissionReviewVersions: [v1beta1]
          conversionCRDs: &kettles [kettles.kettle.example.com]
webhook-name-invalid:
  - {fires: at least three parts, csv: {/spec/webhookdefinitions: [{generateName: kettle.example}]}}
  - {fires: is required, csv: {/spec/webhookdefinitions: [{type: MutatingAdmissionWebhook}]}}
  - {passes: a conversion webhook's name is free, csv: *healthy}
webhook-rule-forbidden:
  - {fires: all API groups, csv: {/spec/webhookdefinitions: [{rules: [{apiGroups: ["*"]}]}]}}
  - {fires: operators.coreos.com, csv: {/spec/webhookdefinitions: [{rules: [{apiGroups: [operators.coreos.com]}]}]}}
  - {fires: webhook configurations, csv: {/spec/webhookdefinitions: [{rules: [{apiGroups: [admissionregistration.k8s.io], resources: ["*"]}]}]}}
  - {passes: all resources of its own group, csv: *healthy}
webhook-deployment-missing:
  - {fires: "`ketle`", csv: {/spec/webhookdefinitions: [{deploymentName: ketle}]}}
  - {fires: "`tap`", csv: {/spec/apiservicedefinitions/owned: [{deploymentName: tap}]}}
  - {passes: it exists, csv: *healthy}
webhook-service-invalid:
  - {fires: Service `a.b-service`, deployment: {/name: a.b}, csv: {/spec/webhookdefinitions: [{deploymentName: a.b}]}}
  - {fires: selects no pod, deployment: {/spec/selector: {matchExpressions: [{key: app, operator: Exists}]}}, csv: *healthy}
  - {fires: both `443` and `9443`, csv: {/spec/webhookdefinitions: [*hook, {deploymentName: kettle, targetPort: 9443}]}}
  - {fires: a port named `https`, csv: &named {/spec/webhookdefinitions: [{deploymentName: kettle, targetPort: https}]}}
  - {passes: the port has that name, csv: *named, container: {/ports: [{name: https, containerPort: 9443}]}}
  - {passes: both lead to the default port, csv: *healthy}
webhook-service-overwritten:
  - {fires: Service `kettle-service`, csv: *healthy, files: &service {manifests/s.yaml: {kind: Service, metadata: {name: kettle-service}}}}
  - {passes: there is no webhook, files: *service}
webhook-conversion-invalid:
  - {fires: lists no CRD, csv: {/spec/webhookdefinitions: [{type: ConversionWebhook}]}}
  - {fires: does not own, csv: {/spec/webhookdefinitions: [{type: ConversionWebhook, conversionCRDs: [kettles]}]}}
  - {fires: preserveUnknownFields, csv: *healthy, crd: {/spec/preserveUnknownFields: true}}
  - fires: as another does
    severity: warning
    csv:
      /spec/webhookdefinitions:
        - {type: ConversionWebhook, generateName: a, conversionCRDs: *kettles}
        - {type: ConversionWebhook, generateName: b, conversionCRDs: *kettles}
  - {passes: it is owned, csv: *healthy}
webhook-invalid:
  - {fires: "`sideEffects` is `Unknown`", csv: {/spec/webhookdefinitions: [{sideEffects: Unknown}]}}
  - {fires: "`containerPort` is `70000`", csv: {/spec/webhookdefinitions: [{containerPort: 70000}]}}
  - {fires: "`timeoutSeconds` is `31`", csv: {/spec/webhookdefinitions: [{timeoutSeconds: 31}]}}
  - {fires: did you mean `Fail`, csv: {/spec/webhookdefinitions: [{failurePolicy: fail}]}}
  - {fires: "`webhookPath` is `/Check`", csv: {/spec/webhookdefinitions: [{webhookPath: /Check}]}}
  - {fires: must include `v1`, csv: {/spec/webhookdefinitions: [{admissionReviewVersions: [v2]}]}}
  - {fires: nothing else beside `*`, csv: {/spec/webhookdefinitions: [{rules: [{operations: ["*", CREATE]}]}]}}
  - {fires: already covers, csv: {/spec/webhookdefinitions: [{rules: [{resources: ["*", pods]}]}]}}
  - {fires: objectSelector, csv: {/spec/webhookdefinitions: [{objectSelector: {matchLabels: {a: "b c"}}}]}}
  - {passes: a conversion webhook's side effects are not read, csv: *healthy}
