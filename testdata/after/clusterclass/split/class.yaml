# The templates are in other files.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: split
  namespace: fleet
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: DockerClusterTemplate
      name: split
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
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
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: DockerClusterTemplate
        matchResources:
          infrastructureCluster: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/failureDomains
        value:
        - name: east
          controlPlane: true
        - name: west
          controlPlane: true
  - name: zonesIfSet
    description: Is skipped when its value would be empty, which v1beta2 would refuse or store.
    enabledIf: '{{ if .balancer }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: DockerClusterTemplate
        matchResources:
          infrastructureCluster: true
      jsonPatches:
      # v1beta2 has no empty loadBalancer to write into.
      - op: add
        path: /spec/template/spec/loadBalancer
        value: {}
      - op: add
        path: /spec/template/spec/loadBalancer/imageRepository
        valueFrom:
          variable: balancer
  - name: name
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/controllerManager/extraArgs/0
        valueFrom:
          template: |
            name: cluster-name
            value: {{ .builtin.cluster.name | quote }}
