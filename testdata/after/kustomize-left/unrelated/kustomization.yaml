resources: [https://127.0.0.1:1/apps.git, ../unrelated, absent.yaml]
patches:
- target: {kind: Cluster, version: v1beta1}
  patch: '[{"op": "remove", "path": "/spec/topology/class"}]'
