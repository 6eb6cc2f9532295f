# v1.10 stores each of these, and none is valid as v1beta2.
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: empty-cidrs, namespace: invalid}
spec:
  clusterNetwork: {pods: {cidrBlocks: []}}
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestCluster, name: a}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: empty-spec, namespace: invalid}
spec: {}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: upper-case, namespace: invalid}
spec:
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestCluster, name: Upper}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineSet
metadata: {name: no-version, namespace: invalid}
spec:
  clusterName: a
  selector: {matchLabels: {a: b}}
  template:
    metadata: {labels: {a: b}}
    spec:
      clusterName: a
      bootstrap: {dataSecretName: data}
      infrastructureRef: {kind: TestMachineTemplate, name: a}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Machine
metadata: {name: empty-reference, namespace: invalid}
spec:
  clusterName: a
  bootstrap: {dataSecretName: data}
  infrastructureRef: {}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Machine
metadata: {name: negative-timeout, namespace: invalid}
spec:
  clusterName: a
  nodeDrainTimeout: -5s
  bootstrap: {dataSecretName: data}
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestMachine, name: a}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata: {name: empty-mount, namespace: invalid}
spec:
  mounts: [[]]
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata: {name: long-argument, namespace: invalid}
spec:
  joinConfiguration: {nodeRegistration: {kubeletExtraArgs: {a: LONG_VALUE}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata: {name: many-arguments, namespace: invalid}
spec:
  joinConfiguration: {nodeRegistration: {kubeletExtraArgs: {MANY_ARGUMENTS}}}
