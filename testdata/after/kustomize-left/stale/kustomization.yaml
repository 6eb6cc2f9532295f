resources: [workers.yaml]
patches:
- target: {kind: KubeadmConfigTemplate, version: v1beta1}
  patch: |-
    - {op: add, path: /spec/template/spec/format, value: ignition}
