# Adds the empty fields that the next component fills, which a v1beta2 base may not hold.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- target:
    group: bootstrap.cluster.x-k8s.io
    kind: KubeadmConfigTemplate
    name: workers
  patch: |-
    - op: add
      path: /spec/template/spec/files
      value: []
