package: cloudnative-pg
namespace: cnpg-system
source:
  url: https://github.com/cloudnative-pg/cloudnative-pg/releases/download/v{{ version }}/cnpg-{{ version }}.yaml
channels: [stable]
csv:
  displayName: CloudNativePG
  description: CloudNativePG runs PostgreSQL clusters on Kubernetes, with replication, failover, backups and connection pooling.
  icon: {file: icon.svg}
  keywords: [postgresql, database]
  provider: {name: CloudNativePG project, url: "https://cloudnative-pg.io"}
  links: [{name: Source, url: "https://github.com/cloudnative-pg/cloudnative-pg"}]
  annotations: {capabilities: Auto Pilot, categories: Database}
patches:
  # With this variable the operator reads OLM's certificate instead of making its own.
  - target: {kind: Deployment}
    patch:
      spec:
        template:
          spec:
            containers:
              - name: manager
                env: [{name: WEBHOOK_CERT_DIR, value: /apiserver.local.config/certificates}]
