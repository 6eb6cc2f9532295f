apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata:
  name: burst
spec:
  clusterName: harbor
  template:
    spec:
      clusterName: harbor
      bootstrap:
        dataSecretName: ""
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: DockerMachinePool
        name: burst
      minReadySeconds: 10
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDrainRule
metadata:
  name: skip-agents
spec:
  drain:
    behavior: Skip
---
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSet
metadata:
  name: network
spec:
  clusterSelector:
    matchLabels: {cni: default}
  resources:
  - {kind: ConfigMap, name: network}
---
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSetBinding
metadata:
  name: harbor
spec:
  clusterName: harbor
  bindings:
  - clusterResourceSetName: network
    resources:
    - {kind: ConfigMap, name: network, applied: false}
---
apiVersion: runtime.cluster.x-k8s.io/v1beta2
kind: ExtensionConfig
metadata:
  name: sizing
spec:
  clientConfig:
    service: {name: sizing, namespace: extensions}
  namespaceSelector: {}
---
apiVersion: ipam.cluster.x-k8s.io/v1beta2
kind: IPAddressClaim
metadata:
  name: first
  labels:
    cluster.x-k8s.io/cluster-name: harbor
spec:
  poolRef: {apiGroup: ipam.example.com, kind: Pool, name: nodes}
  clusterName: harbor
---
apiVersion: ipam.cluster.x-k8s.io/v1beta2
kind: IPAddressClaim
metadata:
  name: second
spec:
  poolRef: {apiGroup: ipam.example.com, kind: Pool, name: nodes}
---
apiVersion: ipam.cluster.x-k8s.io/v1beta2
kind: IPAddress
metadata:
  name: first
spec:
  address: 192.0.2.10
  prefix: 24
  claimRef: {name: first}
  poolRef: {apiGroup: ipam.example.com, kind: Pool, name: nodes}
---
apiVersion: ipam.cluster.x-k8s.io/v1beta2
kind: IPAddress
metadata:
  name: second
spec:
  address: 192.0.2.11
  prefix: 24
  claimRef: {name: second}
  poolRef: {apiGroup: ipam.example.com, kind: Pool, name: nodes}
