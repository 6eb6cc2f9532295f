resources: [workers.yaml]
