resources: [timer.yaml]
