apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata:
  name: standard
spec:
  infrastructure:
    ref:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleClusterTemplate
      name: standard
  controlPlane:
    ref:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta1
      kind: KubeadmControlPlaneTemplate
      name: standard
  variables:
  - name: issuer
    required: false
    schema:
      openAPIV3Schema:
        type: string
  patches:
  - name: oidc
    enabledIf: '{{ if .issuer }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/oidc-issuer-url
        valueFrom:
          variable: issuer
