resources: [class.yaml]
