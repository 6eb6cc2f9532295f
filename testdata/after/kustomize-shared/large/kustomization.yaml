resources:
- ../bases/large
components:
- ../components/motd
patches:
- path: ../patches/verbose.yaml
  target:
    group: bootstrap.cluster.x-k8s.io
    kind: KubeadmConfigTemplate
    name: workers
- path: ../patches/pods.yaml
# Completes the shared patch above for this base.
- target:
    group: bootstrap.cluster.x-k8s.io
    kind: KubeadmConfigTemplate
    name: workers
  patch: |-
    - op: add
      path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/1
      value:
        name: eviction-hard
        value: memory.available<1Gi
    - op: add
      path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/3
      value:
        name: node-labels
        value: size=large
