# After the upgrade. The Cluster "quiet" is healthy, and the only Cluster that blocks the next step, mostly
# through objects that have no conditions. "slow" is not ready, which is no finding.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: fine, namespace: east}
spec: {paused: true}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: slow, namespace: east}
spec: {controlPlaneEndpoint: {host: example.com, port: 6443}}
status:
  conditions:
  - {type: Available, status: "False", reason: NotAvailable, message: etcd has no quorum, lastTransitionTime: &t "2026-01-01T10:00:00Z"}
  - {type: RemoteConnectionProbe, status: "True", reason: Done, lastTransitionTime: *t}
  - {type: InfrastructureReady, status: "True", reason: Done, lastTransitionTime: *t}
  - {type: ControlPlaneInitialized, status: "True", reason: Done, lastTransitionTime: *t}
  - {type: ControlPlaneAvailable, status: "True", reason: Done, lastTransitionTime: *t}
  - {type: WorkersAvailable, status: "True", reason: Done, lastTransitionTime: *t}
  - {type: ControlPlaneMachinesReady, status: "True", reason: Done, lastTransitionTime: *t}
  - {type: WorkerMachinesReady, status: "True", reason: Done, lastTransitionTime: *t}
  - {type: ControlPlaneMachinesUpToDate, status: "True", reason: Done, lastTransitionTime: *t}
  - {type: WorkerMachinesUpToDate, status: "True", reason: Done, lastTransitionTime: *t}
  - {type: RollingOut, status: "False", reason: Done, lastTransitionTime: *t}
  - {type: ScalingUp, status: "False", reason: Done, lastTransitionTime: *t}
  - {type: ScalingDown, status: "False", reason: Done, lastTransitionTime: *t}
  - {type: Remediating, status: "False", reason: Done, lastTransitionTime: *t}
  - {type: Deleting, status: "False", reason: Done, lastTransitionTime: *t}
  - {type: Paused, status: "False", reason: Done, lastTransitionTime: *t}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: quiet
  namespace: west
  managedFields: [{manager: flux, operation: Apply, apiVersion: cluster.x-k8s.io/v1beta1}]
spec: {controlPlaneEndpoint: {host: example.com, port: 6443}}
status:
  conditions:
  - {type: Available, status: "True", reason: Available, lastTransitionTime: &t "2026-01-01T10:00:00Z"}
  - {type: RemoteConnectionProbe, status: "True", reason: Done, lastTransitionTime: *t}
  - {type: InfrastructureReady, status: "True", reason: Done, lastTransitionTime: *t}
  - {type: ControlPlaneInitialized, status: "True", reason: Done, lastTransitionTime: *t}
  - {type: ControlPlaneAvailable, status: "True", reason: Done, lastTransitionTime: *t}
  - {type: WorkersAvailable, status: "True", reason: Done, lastTransitionTime: *t}
  - {type: ControlPlaneMachinesReady, status: "True", reason: Done, lastTransitionTime: *t}
  - {type: WorkerMachinesReady, status: "True", reason: Done, lastTransitionTime: *t}
  - {type: ControlPlaneMachinesUpToDate, status: "True", reason: Done, lastTransitionTime: *t}
  - {type: WorkerMachinesUpToDate, status: "True", reason: Done, lastTransitionTime: *t}
  - {type: RollingOut, status: "False", reason: Done, lastTransitionTime: *t}
  - {type: ScalingUp, status: "False", reason: Done, lastTransitionTime: *t}
  - {type: ScalingDown, status: "False", reason: Done, lastTransitionTime: *t}
  - {type: Remediating, status: "False", reason: Done, lastTransitionTime: *t}
  - {type: Deleting, status: "False", reason: Done, lastTransitionTime: *t}
  - {type: Paused, status: "False", reason: Done, lastTransitionTime: *t}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: workers
  namespace: west
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: quiet, uid: a}]
  managedFields: [{manager: flux, operation: Apply, apiVersion: bootstrap.cluster.x-k8s.io/v1beta1}]
spec: {template: {spec: {format: cloud-config}}}
---
apiVersion: v1
kind: Secret
metadata:
  name: kubeconfig
  namespace: west
  labels: {cluster.x-k8s.io/cluster-name: quiet}
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: quiet, uid: a}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lock
  namespace: west
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: quiet, uid: a}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusterclasses.cluster.x-k8s.io}
spec:
  group: cluster.x-k8s.io
  scope: Namespaced
  names: {kind: ClusterClass, plural: clusterclasses}
  versions: [{name: v1beta1, served: true}, {name: v1beta2, served: true, storage: true}]
status: {storedVersions: [v1beta2]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: machines.cluster.x-k8s.io}
spec:
  group: cluster.x-k8s.io
  scope: Namespaced
  names: {kind: Machine, plural: machines}
  versions: [{name: v1beta1, served: true}, {name: v1beta2, served: true, storage: true}]
status: {storedVersions: [v1beta1, v1beta2]}
