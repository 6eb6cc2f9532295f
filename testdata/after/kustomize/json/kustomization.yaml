resources:
  - ../base
namePrefix: test-
patches:
  - target:
      version: v1beta1|v1beta2
      name: workers
    patch: |-
      - op: add
        path: /metadata/labels
        value: {tier: workers}
  - target:
      kind: MachineDeployment
    path: workers.json
patchesJson6902:
  - target:
      group: controlplane.cluster.x-k8s.io
      version: v1beta2
      kind: KubeadmControlPlane
      name: .*-control-plane
    path: control-plane.yaml
