resources:
- ../bases/large
components:
- ../components/gates
patches:
- target: {kind: KubeadmConfigTemplate}
  patch: |-
    - op: test
      path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/0/name
      value: cloud-provider
    - op: remove
      path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/0
