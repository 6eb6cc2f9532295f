# Two Machines of a provider, applied at its first version. The second is the dependent of the first.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OldMachine
metadata: {name: a, namespace: fleet}
spec: {size: small}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OldMachine
metadata:
  name: b
  namespace: other
  ownerReferences:
    - {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: OldMachine, name: a, uid: "1"}
spec: {size: small}
---
# Its webhook puts a "v" before the version on any write.
apiVersion: cluster.x-k8s.io/v1beta1
kind: Machine
metadata:
  name: defaulted
  namespace: hazard
  ownerReferences:
    - {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: a, uid: "2"}
spec:
  clusterName: a
  version: 1.33.0
  bootstrap: {dataSecretName: data}
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestMachine, name: a}
---
# A provider's kind in one of Cluster API's groups keeps its version.
apiVersion: v1
kind: Secret
metadata:
  name: addon
  namespace: fleet
  ownerReferences:
    - {apiVersion: addons.cluster.x-k8s.io/v1beta1, kind: ProvidersAddon, name: cni, uid: "3"}
    - {apiVersion: addons.cluster.x-k8s.io/v1beta1, kind: ClusterResourceSet, name: cni, uid: "4"}
    - {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: a, uid: "2"}
type: addons.cluster.x-k8s.io/resource-set
stringData: {key: not-for-the-audit}
