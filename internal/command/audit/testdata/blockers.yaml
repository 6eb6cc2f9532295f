# v1.10 stores each of these, and each is trouble for the migrator.
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: refused, namespace: blockers}
spec:
  clusterNetwork: {serviceDomain: cluster.local}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: no-crd, namespace: blockers}
spec:
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: UninstalledCluster, name: a}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineSet
metadata: {name: unconvertible, namespace: blockers}
spec:
  clusterName: a
  selector: {matchLabels: {a: b}}
  template:
    metadata: {labels: {a: b}}
    spec:
      clusterName: a
      bootstrap: {dataSecretName: data}
      infrastructureRef: {apiVersion: a/b/c, kind: TestMachineTemplate, name: a}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Machine
metadata: {name: defaulted, namespace: blockers}
spec:
  clusterName: a
  version: 1.33.0
  bootstrap: {dataSecretName: data}
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestMachine, name: a}
