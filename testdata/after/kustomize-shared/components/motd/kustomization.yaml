apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- target: {kind: KubeadmConfigTemplate}
  patch: |-
    - op: add
      path: /spec/template/spec/files/-
      value: {path: /etc/motd, content: hello}
