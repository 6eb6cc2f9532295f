resources:
- ../bases/small
components:
- ../components/motd/empty-fields
- ../components/motd
patches:
- path: ../patches/verbose.yaml
  target:
    group: bootstrap.cluster.x-k8s.io
    kind: KubeadmConfigTemplate
    name: workers
- path: ../patches/pods.yaml
