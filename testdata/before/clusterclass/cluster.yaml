# Only the variables of a Cluster show that the owner may be empty.
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata:
  name: owner
  namespace: fleet
spec:
  infrastructure:
    ref:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleClusterTemplate
      name: owner
  controlPlane:
    ref:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta1
      kind: KubeadmControlPlaneTemplate
      name: owner
  variables:
  - name: owner
    required: true
    schema:
      openAPIV3Schema: {type: string, default: root}
  patches:
  - name: owner
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/files/-
        valueFrom:
          template: |
            path: /etc/motd
            owner: "{{ .owner }}"
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata:
  name: owner
  namespace: fleet
spec:
  template:
    spec:
      kubeadmConfigSpec:
        files:
        - {path: /etc/issue, content: hello}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: ownerless
  namespace: fleet
spec:
  topology:
    class: owner
    version: v1.33.1
    variables:
    - {name: owner, value: ""}
