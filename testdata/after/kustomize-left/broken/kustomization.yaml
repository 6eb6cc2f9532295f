resources: [workers.yaml]
patches:
- path: verbose.yaml
- path: renamed.yaml
