resources:
- ../bases/large
components:
- ../components/gates
patches:
- target: {kind: KubeadmConfigTemplate}
  patch: |-
    - op: remove
      path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/cloud-provider
