resources: [objects.yaml]
patches:
- path: drain.yaml
