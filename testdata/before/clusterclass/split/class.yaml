# The templates are in other files.
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata:
  name: split
  namespace: fleet
spec:
  infrastructure:
    ref:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: DockerClusterTemplate
      name: split
  controlPlane:
    ref:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta1
      kind: KubeadmControlPlaneTemplate
      name: split
  variables:
  - name: balancer
    required: true
    schema:
      openAPIV3Schema: {type: string, default: haproxy}
  patches:
  - name: zones
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: DockerClusterTemplate
        matchResources:
          infrastructureCluster: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/failureDomains
        value:
          west: {controlPlane: true}
          east: {controlPlane: true}
      - op: add
        path: /spec/template/spec/loadBalancer/imageRepository
        valueFrom:
          variable: balancer
  - name: name
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/controllerManager/extraArgs/cluster-name
        valueFrom:
          variable: builtin.cluster.name
