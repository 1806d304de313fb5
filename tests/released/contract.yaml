# What olmkit 0.1.0 offered to programs. Later releases may add to it, and this file never changes.
commands:
  ? ''
  : [-V, --version]
  init: [--from, --from-bundle, --package, -n, --namespace, --accept-losses, --format, --also-write, -v, --verbose, --fail-on,
    text, json, sarif, github, markdown, error, warning, note]
  generate: [--from, -n, --namespace, --target, --out, --check, --allow-command, --format, --also-write, -v, --verbose,
    --fail-on, text, json, sarif, github, markdown, error, warning, note]
  release: [--from, -n, --namespace, --target, --suite, --format, --also-write, -v, --verbose, --fail-on, default, operatorhub,
    community, good-practices, deprecated-apis, olm-v1, multiarch, all, text, json, sarif, github, markdown, error, warning,
    note]
  validate: [--suite, -n, --namespace, --previous, --kubernetes-version, --k8s-version, --openshift-version, --format,
    --also-write, -v, --verbose, --fail-on, default, operatorhub, community, good-practices, deprecated-apis, olm-v1,
    multiarch, all, text, json, sarif, github, markdown, error, warning, note]
  diff: [--base, --live, --kubeconfig, --context, -n, --namespace, --suite, --previous, --ignore, --show-ignored, --fail-on,
    --format, --also-write, -v, --verbose, default, operatorhub, community, good-practices, deprecated-apis, olm-v1, multiarch,
    all, breaking, privilege, notable, cosmetic, error, warning, note, text, json, sarif, github, markdown]
  graph: [--from, --channel, --previous, --format, text, mermaid, dot, json]
  image: []
  image build: [-o, --out, --format, text, json]
  image push: [--plain-http, --format, text, json]
  catalog: []
  catalog render: [--image-template, --bundle-format, --template, -o, --out, --into, --format, object, csv-metadata, yaml,
    json]
  catalog validate: [--format, --also-write, -v, --verbose, --fail-on, text, json, sarif, github, markdown, error, warning,
    note]
  catalog build: [-o, --out, --push, --base, --plain-http, --format, text, json]
  submit: [--repo, --hub, --base, --branch, --dry-run, --push, --pr, --remote, --format, operatorhub, openshift, text,
    json]
  subscription: [-n, --namespace, --channel, --target-namespace, --manual, --openshift, --source, --source-namespace,
    --catalog-image, --scratch]
  preflight: [-n, --namespace, --kubeconfig, --context, --format, --also-write, -v, --verbose, --fail-on, text, json,
    sarif, github, markdown, error, warning, note]
  migrate: [--kubeconfig, --context, -y, --yes, --dry-run, --backup, --rate, --settle, --allow-field-loss, --format, --also-write,
    -v, --verbose, text, json, sarif, github, markdown]
  rules: [--format, text, json, markdown]
  explain: []
  schema: []
  completions: [bash, elvish, fish, powershell, zsh]
runs:
- args: validate teapot
  exit: 0
  keys: [allowed, allowed.bundle, allowed.column, allowed.file, allowed.help, allowed.line, allowed.message, allowed.reason,
    allowed.rule, allowed.severity, findings, findings.bundle, findings.column, findings.file, findings.help, findings.line,
    findings.message, findings.related, findings.related.column, findings.related.file, findings.related.line, findings.related.message,
    findings.rule, findings.severity, notChecked, summary, summary.bundles, summary.errors, summary.notes, summary.warnings]
- args: validate teapot --suite all
  exit: 1
  keys: [allowed, allowed.bundle, allowed.column, allowed.file, allowed.help, allowed.line, allowed.message, allowed.reason,
    allowed.rule, allowed.severity, findings, findings.bundle, findings.column, findings.file, findings.help, findings.line,
    findings.message, findings.related, findings.related.column, findings.related.file, findings.related.line, findings.related.message,
    findings.rule, findings.severity, notChecked, summary, summary.bundles, summary.errors, summary.notes, summary.warnings]
- args: validate teapot/1.0.0 --previous for-openshift --suite operatorhub
  exit: 0
  keys: [allowed, allowed.bundle, allowed.column, allowed.file, allowed.help, allowed.line, allowed.message, allowed.reason,
    allowed.rule, allowed.severity, findings, findings.bundle, findings.column, findings.file, findings.help, findings.line,
    findings.message, findings.rule, findings.severity, notChecked, notChecked.what, notChecked.why, summary, summary.bundles,
    summary.errors, summary.notes, summary.warnings]
- args: validate nothing
  exit: 2
  keys: []
- args: diff teapot/1.0.0 teapot/1.1.0 --show-ignored
  exit: 0
  keys: [allowed, allowed.bundle, allowed.column, allowed.file, allowed.help, allowed.line, allowed.message, allowed.reason,
    allowed.rule, allowed.severity, changes, changes.bundle, changes.class, changes.column, changes.file, changes.kind,
    changes.line, changes.message, changes.name, changes.new, changes.old, changes.path, compared, compared.against, compared.bundle,
    findings, findings.bundle, findings.column, findings.file, findings.help, findings.line, findings.message, findings.related,
    findings.related.column, findings.related.file, findings.related.line, findings.related.message, findings.rule, findings.severity,
    ignored, notChecked, summary, summary.bundles, summary.changes, summary.changes.breaking, summary.changes.cosmetic,
    summary.changes.notable, summary.changes.privilege, summary.errors, summary.ignored, summary.notes, summary.warnings]
- args: diff teapot/1.0.0 teapot/1.1.0 --fail-on privilege
  exit: 1
  keys: [allowed, allowed.bundle, allowed.column, allowed.file, allowed.help, allowed.line, allowed.message, allowed.reason,
    allowed.rule, allowed.severity, changes, changes.bundle, changes.class, changes.column, changes.file, changes.kind,
    changes.line, changes.message, changes.name, changes.new, changes.old, changes.path, compared, compared.against, compared.bundle,
    findings, findings.bundle, findings.column, findings.file, findings.help, findings.line, findings.message, findings.related,
    findings.related.column, findings.related.file, findings.related.line, findings.related.message, findings.rule, findings.severity,
    notChecked, summary, summary.bundles, summary.changes, summary.changes.breaking, summary.changes.cosmetic, summary.changes.notable,
    summary.changes.privilege, summary.errors, summary.ignored, summary.notes, summary.warnings]
- args: generate teapot 1.1.0 --out again
  exit: 0
  keys: [actions, allowed, allowed.bundle, allowed.column, allowed.file, allowed.help, allowed.line, allowed.message,
    allowed.reason, allowed.rule, allowed.severity, findings, findings.bundle, findings.column, findings.file, findings.help,
    findings.line, findings.message, findings.notes, findings.related, findings.related.column, findings.related.file,
    findings.related.line, findings.related.message, findings.rule, findings.severity, notChecked, objects, objects.column,
    objects.fate, objects.file, objects.kind, objects.line, objects.name, objects.reason, summary, summary.bundles, summary.errors,
    summary.notes, summary.warnings]
- args: generate teapot --check
  exit: 0
  keys: [actions, allowed, allowed.bundle, allowed.column, allowed.file, allowed.help, allowed.line, allowed.message,
    allowed.reason, allowed.rule, allowed.severity, findings, findings.bundle, findings.column, findings.file, findings.help,
    findings.line, findings.message, findings.notes, findings.related, findings.related.column, findings.related.file,
    findings.related.line, findings.related.message, findings.rule, findings.severity, notChecked, objects, objects.column,
    objects.fate, objects.file, objects.kind, objects.line, objects.name, objects.reason, summary, summary.bundles, summary.errors,
    summary.notes, summary.warnings]
- args: release teapot 1.1.0
  exit: 0
  keys: [actions, allowed, allowed.bundle, allowed.column, allowed.file, allowed.help, allowed.line, allowed.message,
    allowed.reason, allowed.rule, allowed.severity, changes, changes.bundle, changes.class, changes.column, changes.file,
    changes.kind, changes.line, changes.message, changes.name, changes.new, changes.old, changes.path, compared, compared.against,
    compared.bundle, findings, findings.bundle, findings.column, findings.file, findings.help, findings.line, findings.message,
    findings.notes, findings.related, findings.related.column, findings.related.file, findings.related.line, findings.related.message,
    findings.rule, findings.severity, notChecked, objects, objects.column, objects.fate, objects.file, objects.kind, objects.line,
    objects.name, objects.reason, summary, summary.bundles, summary.changes, summary.changes.breaking, summary.changes.cosmetic,
    summary.changes.notable, summary.changes.privilege, summary.errors, summary.ignored, summary.notes, summary.warnings]
- args: init fresh --from teapot/upstream/1.0.0.yaml --package fresh
  exit: 0
  keys: [actions, findings, findings.bundle, findings.column, findings.file, findings.help, findings.line, findings.message,
    findings.notes, findings.rule, findings.severity, notChecked, objects, objects.column, objects.fate, objects.file,
    objects.kind, objects.line, objects.name, objects.reason, summary, summary.bundles, summary.errors, summary.notes,
    summary.warnings]
- args: graph teapot
  exit: 0
  keys: [channels, channels.entries, channels.heads, channels.name, edges, edges.blocked, edges.from, edges.reasons, edges.to,
    edges.via, faults, mode, notChecked, package, releases, releases.bundle, releases.name, releases.version]
- args: graph teapot --from 1.0.0
  exit: 0
  keys: [channels, channels.entries, channels.heads, channels.name, edges, edges.blocked, edges.from, edges.reasons, edges.to,
    edges.via, faults, mode, notChecked, package, releases, releases.bundle, releases.name, releases.version, route, route.channel,
    route.from, route.reaches, route.steps, route.steps.blocked, route.steps.blockedForOthers, route.steps.from, route.steps.reasons,
    route.steps.to, route.steps.via, route.stuck]
- args: rules
  exit: 0
  keys: [help, id, severity, suite, summary, why]
rules: [annotations-channel-padded, annotations-channels-empty, annotations-default-channel-empty, annotations-folder,
  annotations-key-missing, annotations-key-misspelt, annotations-media-type, annotations-missing, annotations-openshift-versions,
  annotations-package-invalid, annotations-unparsable, api-removed-1-16, api-removed-1-22, api-removed-1-25, api-removed-1-26,
  api-removed-1-27, api-removed-1-29, api-removed-1-32, bundle-crd-duplicate, bundle-crd-names-clash, bundle-crd-not-owned,
  bundle-csv-missing, bundle-csv-multiple, bundle-dockerfile-label, bundle-file-unreadable, bundle-hidden-file, bundle-key-coerced,
  bundle-key-repeated, bundle-kind-external, bundle-kind-wrong-group, bundle-manifest-unparsable, bundle-manifests-dir-missing,
  bundle-manifests-empty, bundle-manifests-subdirectory, bundle-metadata-dir-missing, bundle-multiple-documents, bundle-object-duplicate,
  bundle-owned-crd-missing, bundle-related-image-empty, bundle-related-image-invalid, bundle-release-name, bundle-service-account-duplicate,
  bundle-size-exceeded, bundle-size-near-limit, bundle-unsupported-kind, config-allow-unused, config-unusable, crd-api-approval,
  crd-api-version-unsupported, crd-conversion, crd-defaults-need-pruning, crd-deprecation-warning, crd-group, crd-metadata,
  crd-name, crd-names, crd-per-version-fields, crd-preserve-unknown-fields, crd-printer-column, crd-scale-status-path,
  crd-scale-subresource, crd-schema-cel, crd-schema-default, crd-schema-keyword, crd-schema-list-type, crd-schema-missing,
  crd-schema-structural, crd-scope, crd-selectable-fields, crd-storage-version, crd-unparsable, crd-version-duplicate,
  crd-version-mismatch, crd-version-name, csv-account-name-invalid, csv-annotation-case, csv-annotation-misspelt, csv-annotations-missing,
  csv-api-version-missing, csv-api-version-unknown, csv-api-without-example, csv-conversion-install-mode, csv-example-invalid,
  csv-example-not-provided, csv-example-unknown-field, csv-examples-both, csv-examples-invalid-json, csv-examples-missing,
  csv-examples-undecodable, csv-install-mode-unknown, csv-install-modes-duplicate, csv-install-modes-missing, csv-install-modes-none,
  csv-install-strategy, csv-marked-as-copy, csv-metadata-invalid, csv-min-kube-version-invalid, csv-min-kube-version-missing,
  csv-min-kube-version-too-high, csv-name-invalid, csv-owned-crd-name, csv-properties-annotation, csv-replaces-invalid,
  csv-required-field, csv-self-reference, csv-skips-invalid, csv-unknown-field, csv-unparsable, csv-version-invalid, dependencies-cel-invalid,
  dependencies-cel-missing, dependencies-constraint-invalid, dependencies-entry-unparsable, dependencies-gvk-incomplete,
  dependencies-label-empty, dependencies-package-incomplete, dependencies-unparsable, dependencies-unsatisfiable, dependencies-version-range,
  deployment-account-missing, deployment-image-invalid, deployment-invalid, deployment-key-missing, deployment-name-duplicate,
  deployment-pod-obstacle, deployment-repeated-key, graph-channel-gap, graph-channel-removed, graph-cycle, graph-deprecated-property,
  graph-downgrade, graph-multiple-heads, graph-no-head, graph-no-upgrade-path, graph-replaces-missing, graph-skip-range-empty,
  graph-skip-range-invalid, graph-source-invalid, graph-stranded, graph-version-duplicate, object-invalid, object-metadata-invalid,
  object-name-invalid, object-name-missing, object-namespace-set, object-unknown-field, object-unparsable, openshift-fixed-id,
  openshift-seccomp, openshift-target-excluded, opm-crd-name-unsplittable, opm-owned-crd-missing, opm-release-build, opm-release-substitutes,
  properties-entry-invalid, properties-unparsable, rbac-binding-invalid, rbac-role-invalid, rbac-subject-namespace, rbac-subject-pinned,
  reference-account-missing, reference-config-map-missing, reference-dependency, reference-native-api, reference-priority-class-missing,
  reference-role-missing, reference-runtime-class-missing, reference-secret-missing, reference-service-missing, service-address-pinned,
  service-invalid, upgrade-config-overwritten, upgrade-conversion-install-modes, upgrade-conversion-not-in-crd, upgrade-conversion-removed,
  upgrade-crd-kind-changed, upgrade-crd-preserve-unknown, upgrade-crd-removed, upgrade-crd-renamed, upgrade-crd-scope-changed,
  upgrade-csv-name-reused, upgrade-default-changed, upgrade-dependency-added, upgrade-deployment-renamed, upgrade-deployment-selector-changed,
  upgrade-enum-narrowed, upgrade-field-removed, upgrade-immutable-data-changed, upgrade-install-mode-dropped, upgrade-max-openshift-version,
  upgrade-maximum-lowered, upgrade-migration-invalid, upgrade-min-kube-version-raised, upgrade-minimum-raised, upgrade-nullable-changed,
  upgrade-object-removed, upgrade-owned-api-dropped, upgrade-owned-version-not-served, upgrade-package-renamed, upgrade-pattern-changed,
  upgrade-permissions-widened, upgrade-possibly-stored-version-removed, upgrade-priority-class-immutable, upgrade-required-added,
  upgrade-role-ref-changed, upgrade-schema-unclassified, upgrade-secret-type-changed, upgrade-served-version-dropped,
  upgrade-service-immutable, upgrade-storage-version-changed, upgrade-stored-version-removed, upgrade-type-changed, webhook-conversion-invalid,
  webhook-deployment-missing, webhook-invalid, webhook-name-duplicate, webhook-name-invalid, webhook-rule-forbidden, webhook-service-invalid,
  webhook-service-overwritten, hub-capabilities, hub-category, hub-icon-count, hub-icon-incomplete, hub-icon-media-type,
  hub-icon-missing, hub-link-incomplete, hub-link-url, hub-maintainer-email, hub-maintainer-incomplete, hub-provider-missing,
  hub-version-missing, pipeline-capabilities, pipeline-categories, pipeline-container-image, pipeline-created-at, pipeline-csv-name-unsplittable,
  pipeline-dangling-bundle, pipeline-description, pipeline-display-name, pipeline-icon, pipeline-keywords, pipeline-links,
  pipeline-maintainers, pipeline-min-kube-version-invalid, pipeline-name-inconsistent, pipeline-network-policy, pipeline-not-fbc,
  pipeline-openshift-kube-conflict, pipeline-openshift-versions-invalid, pipeline-openshift-versions-list, pipeline-openshift-versions-missing,
  pipeline-package-csv-mismatch, pipeline-package-directory-mismatch, pipeline-package-missing, pipeline-provider, pipeline-release-config-mapping,
  pipeline-release-config-schema, pipeline-replaces-missing, pipeline-replaces-openshift-range, pipeline-replaces-self,
  pipeline-repository, pipeline-short-description, pipeline-support, pipeline-version, pipeline-version-directory, csv-descriptor-path-unknown,
  csv-field-implied, object-pdb-max-unavailable, object-pdb-min-available, object-priority-class-default, object-rbac-pdb,
  object-rbac-scc, practice-channel-name, practice-crd-description, practice-crd-permissions, practice-image-digest, practice-name-format,
  practice-name-mismatch, practice-name-version, practice-no-deployment, practice-related-images, practice-resource-requests,
  practice-service-selector, practice-wildcard-group, api-min-kube-version-unusable, api-removed-1-25-rbac, api-removed-mention,
  openshift-max-version-invalid, openshift-max-version-missing, openshift-max-version-too-high, openshift-max-version-truncated,
  openshift-versions-label, upgrade-description-changed, upgrade-enum-widened, upgrade-served-versions-differ, upgrade-v1-unsupported,
  v1-api-services, v1-conversion-crd-not-owned, v1-conversion-crd-shared, v1-conversion-install-mode, v1-conversion-preserve-unknown-fields,
  v1-crd-duplicate, v1-dependencies, v1-deployment-duplicate, v1-deployment-name, v1-install-mode, v1-load, v1-owned-crd-missing,
  v1-package-missing, v1-properties-unparsable, v1-unsupported-kind, v1-webhook-deployment, v1-webhook-duplicate, v1-webhook-name,
  v1-webhook-rule, v1-webhooks-disabled, multiarch-affinity-extra, multiarch-affinity-missing, multiarch-affinity-narrow,
  multiarch-arch-label-missing, multiarch-image-arch-missing, multiarch-image-os-missing, multiarch-inspect-failed, multiarch-os-label-missing,
  multiarch-platform-unsupported, config-entry-unused, config-patch-failed, generate-aggregation-frozen, generate-api-service-unnamed,
  generate-authentication-reader, generate-binding-kept, generate-certificate-path, generate-certificate-unsure, generate-cluster-admin,
  generate-conversion-install-modes, generate-crd-v1beta1, generate-default-account, generate-drift, generate-example-not-created,
  generate-example-unserved, generate-field-lost, generate-fixed-ids, generate-foreign-namespace, generate-grant-omitted,
  generate-image-floating, generate-image-hidden, generate-install-modes-unread, generate-kind-unsupported, generate-label-selected,
  generate-loss-accepted, generate-namespace-fixed, generate-namespace-rewritten, generate-object-dropped, generate-permissions-promoted,
  generate-pod-security, generate-reference-dropped, generate-repeat-removed, generate-role-bound-by-name, generate-role-unknown,
  generate-secret-data, generate-service-taken, generate-subject-broad, generate-webhook-renamed, generate-webhook-scope-lost,
  generate-webhook-unservable, input-key-misread, input-no-deployment, input-not-an-object, input-object-conflict, input-preamble-skipped,
  input-separator-missing, input-unparsable, input-value-not-string, release-version-differs, upgrade-migration-skipped,
  upgrade-stored-version-kept, diff-published-version-changed, diff-published-version-removed, catalog-bundle-duplicate,
  catalog-bundle-name, catalog-bundle-no-channel, catalog-bundle-no-image, catalog-bundle-stranded, catalog-channel-duplicate,
  catalog-channel-empty, catalog-channel-head, catalog-channel-name, catalog-default-channel, catalog-deprecation-duplicate,
  catalog-deprecation-message, catalog-deprecation-reference, catalog-duplicate-key, catalog-entry-duplicate, catalog-entry-no-bundle,
  catalog-image-reference, catalog-package-duplicate, catalog-package-name, catalog-package-no-channels, catalog-package-property,
  catalog-package-unknown, catalog-parse, catalog-property-value, catalog-release, catalog-replaces-cycle, catalog-schema-missing,
  catalog-skip-range, catalog-skips-empty, catalog-version, catalog-version-duplicate, submit-ci-invalid, submit-csv-file-name,
  submit-no-catalog, submit-second-head, submit-version-published, migrate-crd-changed, migrate-fields-lost, migrate-write-failed,
  preflight-operator-group, upgrade-cr-list-failed, upgrade-existing-cr-invalid, upgrade-kind-not-served, upgrade-native-api-missing,
  upgrade-not-upgradeable, upgrade-owned-api-conflict]
