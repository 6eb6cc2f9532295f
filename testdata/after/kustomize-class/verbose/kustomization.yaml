resources: [../base]
patches:
- target: {kind: ClusterClass}
  path: verbose.yaml
