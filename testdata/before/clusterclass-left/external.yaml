apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata:
  name: external
  namespace: fleet
spec:
  infrastructure:
    ref:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleClusterTemplate
      name: external
  controlPlane:
    ref:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta1
      kind: KubeadmControlPlaneTemplate
      name: external
  patches:
  - name: tuning
    external:
      generateExtension: generate.tuning
