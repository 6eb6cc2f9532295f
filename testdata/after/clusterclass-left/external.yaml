apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: external
  namespace: fleet
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleClusterTemplate
      name: external
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta1
      kind: KubeadmControlPlaneTemplate
      name: external
  patches:
  - name: tuning
    external:
      generatePatchesExtension: generate.tuning
