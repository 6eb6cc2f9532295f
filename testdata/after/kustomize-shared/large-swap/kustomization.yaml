resources:
- ../bases/large
components:
- ../components/gates
patches:
# Completes the components for this base.
- target:
    group: bootstrap.cluster.x-k8s.io
    kind: KubeadmConfigTemplate
    name: workers
  patch: |-
    - op: test
      path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/3/name
      value: feature-gates
    - op: move
      path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/2
      from: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/3
- target: {kind: KubeadmConfigTemplate}
  patch: |-
    - op: test
      path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/0/name
      value: cloud-provider
    - op: remove
      path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/0
