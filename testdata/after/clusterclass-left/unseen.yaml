# Neither template is here. Appending to a list needs no knowledge of it, and setting an argument does.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: unseen
  namespace: fleet
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleClusterTemplate
      name: unseen
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta1
      kind: KubeadmControlPlaneTemplate
      name: unseen
  workers:
    machineDeployments:
    - class: elsewhere
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: elsewhere}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: ExampleMachineTemplate, name: elsewhere}
  patches:
  - name: verbosity
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/v
        value: "4"
  - name: swap
    enabledIf: '{{ eq (toString .builtin.cluster.network.ipFamily) "IPv4" }}'
    definitions:
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
        kind: KubeadmConfigTemplate
        matchResources:
          machineDeploymentClass:
            names: ["*"]
      jsonPatches:
      - op: add
        path: /spec/template/spec/preKubeadmCommands/-
        value: swapoff -a
