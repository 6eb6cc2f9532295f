apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: TestClusterTemplate
metadata: {name: standard}
spec: {template: {spec: {region: east}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: TestMachineTemplate
metadata: {name: standard}
spec: {template: {spec: {cpus: 2}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata: {name: standard}
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          apiServer:
            extraArgs: {v: "2", profiling: "false"}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: standard}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs: {max-pods: "100", v: "1"}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: {name: standard}
spec:
  infrastructure:
    ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestClusterTemplate, name: standard}
  controlPlane:
    ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: standard}
    machineInfrastructure:
      ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestMachineTemplate, name: standard}
  workers:
    machineDeployments:
      - class: worker
        template:
          bootstrap:
            ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: standard}
          infrastructure:
            ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestMachineTemplate, name: standard}
  variables:
    - name: disk
      required: false
      schema: {openAPIV3Schema: {type: integer, default: 20}}
    - name: team
      required: false
      schema: {openAPIV3Schema: {type: string}}
  patches:
    - name: disk
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: TestMachineTemplate
            matchResources: {machineDeploymentClass: {names: [worker]}}
          jsonPatches:
            - {op: add, path: /spec/template/spec/disk, valueFrom: {variable: disk}}
