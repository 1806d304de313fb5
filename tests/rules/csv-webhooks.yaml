webhook-name-duplicate:
  - fires: two webhooks are named `check.kettle.example.com`
    at: csv/spec/webhookdefinitions/1/generateName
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
  - {fires: at least three parts, at: csv/spec/webhookdefinitions/0/generateName, csv: {/spec/webhookdefinitions: [{generateName: kettle.example}]}}
  - {fires: is required, at: csv/spec/webhookdefinitions/0, csv: {/spec/webhookdefinitions: [{type: MutatingAdmissionWebhook}]}}
  - {passes: a conversion webhook's name is free, csv: *healthy}
webhook-rule-forbidden:
  - {fires: all API groups, at: csv/spec/webhookdefinitions/0/rules/0/apiGroups/0, csv: {/spec/webhookdefinitions: [{rules: [{apiGroups: ["*"]}]}]}}
  - {fires: operators.coreos.com, at: csv/spec/webhookdefinitions/0/rules/0/apiGroups/0, csv: {/spec/webhookdefinitions: [{rules: [{apiGroups: [operators.coreos.com]}]}]}}
  - {fires: webhook configurations, at: csv/spec/webhookdefinitions/0/rules/0/apiGroups/0, csv: {/spec/webhookdefinitions: [{rules: [{apiGroups: [admissionregistration.k8s.io], resources: ["*"]}]}]}}
  - {passes: all resources of its own group, csv: *healthy}
webhook-deployment-missing:
  - {fires: "`ketle`", at: csv/spec/webhookdefinitions/0/deploymentName, csv: {/spec/webhookdefinitions: [{deploymentName: ketle}]}}
  - {fires: "`tap`", at: csv/spec/apiservicedefinitions/owned/0/deploymentName, csv: {/spec/apiservicedefinitions/owned: [{deploymentName: tap}]}}
  - {passes: it exists, csv: *healthy}
webhook-service-invalid:
  - {fires: Service `a.b-service`, at: deployment/name, deployment: {/name: a.b}, csv: {/spec/webhookdefinitions: [{deploymentName: a.b}]}}
  - {fires: selects no pod, at: deployment/spec/selector, deployment: {/spec/selector: {matchExpressions: [{key: app, operator: Exists}]}}, csv: *healthy}
  - {fires: both `443` and `9443`, at: csv/spec/webhookdefinitions/1/targetPort, csv: {/spec/webhookdefinitions: [*hook, {deploymentName: kettle, targetPort: 9443}]}}
  - {fires: a port named `https`, at: csv/spec/webhookdefinitions/0/targetPort, csv: &named {/spec/webhookdefinitions: [{deploymentName: kettle, targetPort: https}]}}
  - {passes: the port has that name, csv: *named, container: {/ports: [{name: https, containerPort: 9443}]}}
  - {passes: both lead to the default port, csv: *healthy}
webhook-service-overwritten:
  - {fires: Service `kettle-service`, at: manifests/s.yaml#/metadata/name, csv: *healthy, files: &service {manifests/s.yaml: {kind: Service, metadata: {name: kettle-service}}}}
  - {passes: there is no webhook, files: *service}
webhook-conversion-invalid:
  - {fires: lists no CRD, at: csv/spec/webhookdefinitions/0, csv: {/spec/webhookdefinitions: [{type: ConversionWebhook}]}}
  - {fires: does not own, at: csv/spec/webhookdefinitions/0/conversionCRDs/0, csv: {/spec/webhookdefinitions: [{type: ConversionWebhook, conversionCRDs: [kettles]}]}}
  - {fires: preserveUnknownFields, at: csv/spec/webhookdefinitions/1/conversionCRDs/0, csv: *healthy, crd: {/spec/preserveUnknownFields: true}}
  - fires: as another does
    at: csv/spec/webhookdefinitions/1/conversionCRDs/0
    severity: warning
    csv:
      /spec/webhookdefinitions:
        - {type: ConversionWebhook, generateName: a, conversionCRDs: *kettles}
        - {type: ConversionWebhook, generateName: b, conversionCRDs: *kettles}
  - {passes: it is owned, csv: *healthy}
webhook-invalid:
  - {fires: "`sideEffects` is `Unknown`", at: csv/spec/webhookdefinitions/0/sideEffects, csv: {/spec/webhookdefinitions: [{sideEffects: Unknown}]}}
  - {fires: "`containerPort` is `70000`", at: csv/spec/webhookdefinitions/0/containerPort, csv: {/spec/webhookdefinitions: [{containerPort: 70000}]}}
  - {fires: "`timeoutSeconds` is `31`", at: csv/spec/webhookdefinitions/0/timeoutSeconds, csv: {/spec/webhookdefinitions: [{timeoutSeconds: 31}]}}
  - {fires: did you mean `Fail`, at: csv/spec/webhookdefinitions/0/failurePolicy, csv: {/spec/webhookdefinitions: [{failurePolicy: fail}]}}
  - {fires: "`webhookPath` is `/Check`", at: csv/spec/webhookdefinitions/0/webhookPath, csv: {/spec/webhookdefinitions: [{webhookPath: /Check}]}}
  - {fires: must include `v1`, at: csv/spec/webhookdefinitions/0/admissionReviewVersions, csv: {/spec/webhookdefinitions: [{admissionReviewVersions: [v2]}]}}
  - {fires: nothing else beside `*`, at: csv/spec/webhookdefinitions/0/rules/0/operations, csv: {/spec/webhookdefinitions: [{rules: [{operations: ["*", CREATE]}]}]}}
  - {fires: already covers, at: csv/spec/webhookdefinitions/0/rules/0/resources, csv: {/spec/webhookdefinitions: [{rules: [{resources: ["*", pods]}]}]}}
  - {fires: objectSelector, at: csv/spec/webhookdefinitions/0/objectSelector/matchLabels/a, csv: {/spec/webhookdefinitions: [{objectSelector: {matchLabels: {a: "b c"}}}]}}
  - {passes: a conversion webhook's side effects are not read, csv: *healthy}
