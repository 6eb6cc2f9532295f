# A healthy fleet, as a GitOps tool applies it before the upgrade.
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: prod, namespace: fleet}
spec:
  controlPlaneRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, name: prod}
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestCluster, name: prod}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: TestCluster
metadata: {name: prod, namespace: fleet}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata: {name: prod, namespace: fleet}
spec:
  replicas: 3
  version: v1.33.0
  rolloutStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}
  machineTemplate:
    infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestMachineTemplate, name: prod}
  kubeadmConfigSpec:
    clusterConfiguration:
      networking: {podSubnet: 10.9.0.0/16}
      apiServer:
        extraArgs: {v: "2"}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: worker, namespace: fleet}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs: {max-pods: "100"}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Machine
metadata:
  name: standalone
  namespace: fleet
  labels: {cluster.x-k8s.io/cluster-name: prod}
  ownerReferences:
    - {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: prod, uid: 00000000-0000-0000-0000-000000000001}
spec:
  clusterName: prod
  nodeDeletionTimeout: 10s
  bootstrap: {dataSecretName: data}
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestMachine, name: standalone}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDrainRule
metadata: {name: skip, namespace: fleet}
spec:
  drain: {behavior: Skip}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: {name: standard, namespace: fleet}
spec:
  infrastructure:
    ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestClusterTemplate, name: standard}
  controlPlane:
    ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: standard}
---
apiVersion: v1
kind: Secret
metadata:
  name: prod-ca
  namespace: fleet
  labels: {cluster.x-k8s.io/cluster-name: prod}
  ownerReferences:
    - {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: prod, uid: 00000000-0000-0000-0000-000000000001}
stringData: {key: not-for-the-audit}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: prod-lock
  namespace: fleet
  ownerReferences:
    - {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: prod, uid: 00000000-0000-0000-0000-000000000001}
