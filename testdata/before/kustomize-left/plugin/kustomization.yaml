resources: [workers.yaml]
transformers: [tune.yaml]
