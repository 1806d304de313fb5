package: kettle
namespace: kettle-system
source:
  paths: ["upstream/{{ version }}.yaml"]
channels: [stable]
openshiftVersions: v4.16
csv:
  displayName: Kettle
  description: Kettle keeps water at the temperature that each Kettle resource asks for. It is an example, and has no image.
  icon: {file: icon.svg}
  keywords: [example, tea]
  provider: {name: olmkit}
  maintainers: [{name: Kettle project, email: kettle@example.com}]
  links: [{name: Home, url: "https://example.com/kettle"}]
  minKubeVersion: 1.29.0
  annotations:
    capabilities: Basic Install
    categories: Developer Tools
    description: Heats water on request.
    repository: https://example.com/kettle
    support: Kettle project
examples: [examples.yaml]
