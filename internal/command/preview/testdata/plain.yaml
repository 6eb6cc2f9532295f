apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: plain}
spec:
  controlPlaneRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, name: plain}
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestCluster, name: plain}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: TestCluster
metadata: {name: plain}
spec: {region: west, bastion: true}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: TestMachineTemplate
metadata: {name: plain}
spec: {template: {spec: {cpus: 2}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata: {name: plain}
spec:
  replicas: 3
  version: v1.33.0
  machineTemplate:
    nodeDrainTimeout: 2m
    infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestMachineTemplate, name: plain}
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs: {v: "2", profiling: "false"}
      scheduler:
        extraArgs: {bind-address: 0.0.0.0}
    files:
      - {path: /etc/motd, content: first-greeting}
    preKubeadmCommands: [modprobe overlay]
    postKubeadmCommands: [sync]
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: plain}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs: {max-pods: "100"}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: {name: plain}
spec:
  clusterName: plain
  replicas: 4
  selector: {matchLabels: {pool: plain}}
  template:
    metadata: {labels: {pool: plain, rack: one}}
    spec:
      clusterName: plain
      version: v1.33.0
      failureDomain: west-1
      bootstrap:
        configRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: plain}
      infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestMachineTemplate, name: plain}
