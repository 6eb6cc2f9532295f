# An invented fleet, cut down to what the audit reads, just after an upgrade to v1beta2.
# Try: capi-migrate audit --from-file examples/audit/dump.yaml
apiVersion: v1
kind: List
items:
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: clusters.cluster.x-k8s.io, generation: 2, annotations: {crd-migration.cluster.x-k8s.io/observed-generation: "2"}}
  spec:
    group: cluster.x-k8s.io
    names: {kind: Cluster, plural: clusters}
    versions: [{name: v1beta1, served: true}, {name: v1beta2, served: true, storage: true}]
  status: {storedVersions: [v1beta2]}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: machines.cluster.x-k8s.io, generation: 2, annotations: {crd-migration.cluster.x-k8s.io/observed-generation: "1"}}
  spec:
    group: cluster.x-k8s.io
    names: {kind: Machine, plural: machines}
    versions: [{name: v1beta1, served: true}, {name: v1beta2, served: true, storage: true}]
  status: {storedVersions: [v1beta1, v1beta2]}
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  metadata:
    name: prod
    namespace: fleet
    creationTimestamp: "2026-11-02T05:40:00Z"
    managedFields:
      - {manager: kustomize-controller, operation: Apply, apiVersion: cluster.x-k8s.io/v1beta1, time: "2026-11-02T05:40:00Z"}
  spec:
    controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: prod}
    infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerCluster, name: prod}
  status:
    controlPlane: {desiredReplicas: 3, replicas: 3, readyReplicas: 3, upToDateReplicas: 3}
    workers: {desiredReplicas: 2, replicas: 2, readyReplicas: 1, upToDateReplicas: 2}
    conditions:
      - {type: Available, status: "True", reason: Available, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: RemoteConnectionProbe, status: "True", reason: ProbeSucceeded, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: InfrastructureReady, status: "True", reason: Ready, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: ControlPlaneInitialized, status: "True", reason: Initialized, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: ControlPlaneAvailable, status: "True", reason: Available, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: WorkersAvailable, status: "True", reason: Available, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: ControlPlaneMachinesReady, status: "True", reason: Ready, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: WorkerMachinesReady, status: "Unknown", reason: ReadyUnknown, lastTransitionTime: "2026-11-02T07:15:00Z"}
      - {type: ControlPlaneMachinesUpToDate, status: "True", reason: UpToDate, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: WorkerMachinesUpToDate, status: "True", reason: UpToDate, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: RollingOut, status: "False", reason: NotRollingOut, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: ScalingUp, status: "False", reason: NotScalingUp, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: ScalingDown, status: "False", reason: NotScalingDown, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: Remediating, status: "False", reason: NotRemediating, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: Deleting, status: "False", reason: NotDeleting, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: Paused, status: "False", reason: NotPaused, lastTransitionTime: "2026-11-02T06:00:00Z"}
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineDeployment
  metadata:
    name: prod-workers
    namespace: fleet
    creationTimestamp: "2026-11-02T05:40:00Z"
    ownerReferences:
      - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod, uid: "prod"}
    managedFields:
      - {manager: kustomize-controller, operation: Apply, apiVersion: cluster.x-k8s.io/v1beta1, time: "2026-11-02T05:40:00Z"}
  spec:
    clusterName: prod
    replicas: 2
    selector: {matchLabels: {pool: prod-workers}}
    template:
      spec:
        clusterName: prod
        bootstrap: {dataSecretName: prod-workers}
        infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachineTemplate, name: prod-workers}
  status:
    replicas: 2
    readyReplicas: 1
    upToDateReplicas: 2
    conditions:
      - {type: Available, status: "True", reason: Available, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: MachinesReady, status: "Unknown", reason: ReadyUnknown, lastTransitionTime: "2026-11-02T07:15:00Z"}
      - {type: MachinesUpToDate, status: "True", reason: UpToDate, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: RollingOut, status: "False", reason: NotRollingOut, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: ScalingUp, status: "False", reason: NotScalingUp, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: ScalingDown, status: "False", reason: NotScalingDown, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: Remediating, status: "False", reason: NotRemediating, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: Deleting, status: "False", reason: NotDeleting, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: Paused, status: "False", reason: NotPaused, lastTransitionTime: "2026-11-02T06:00:00Z"}
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineSet
  metadata:
    name: prod-workers-7d4
    namespace: fleet
    creationTimestamp: "2026-11-02T05:40:00Z"
    ownerReferences:
      - {apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineDeployment, name: prod-workers, uid: "prod-workers"}
  spec:
    clusterName: prod
    replicas: 2
    selector: {matchLabels: {pool: prod-workers}}
    template:
      spec:
        clusterName: prod
        bootstrap: {dataSecretName: prod-workers}
        infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachineTemplate, name: prod-workers}
  status:
    replicas: 2
    readyReplicas: 1
    upToDateReplicas: 2
    conditions:
      - {type: MachinesReady, status: "Unknown", reason: ReadyUnknown, lastTransitionTime: "2026-11-02T07:15:00Z"}
      - {type: MachinesUpToDate, status: "True", reason: UpToDate, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: ScalingUp, status: "False", reason: NotScalingUp, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: ScalingDown, status: "False", reason: NotScalingDown, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: Remediating, status: "False", reason: NotRemediating, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: Deleting, status: "False", reason: NotDeleting, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: Paused, status: "False", reason: NotPaused, lastTransitionTime: "2026-11-02T06:00:00Z"}
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Machine
  metadata:
    name: prod-workers-7d4-a
    namespace: fleet
    creationTimestamp: "2026-11-02T05:40:00Z"
    ownerReferences:
      - {apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineSet, name: prod-workers-7d4, uid: "prod-workers-7d4"}
  spec:
    clusterName: prod
    bootstrap: {dataSecretName: prod-workers-7d4-a}
    infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachine, name: prod-workers-7d4-a}
  status:
    nodeRef: {name: prod-workers-7d4-a}
    conditions:
      - {type: Available, status: "True", reason: Available, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: Ready, status: "True", reason: Ready, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: BootstrapConfigReady, status: "True", reason: Ready, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: InfrastructureReady, status: "True", reason: Ready, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: NodeReady, status: "True", reason: NodeReady, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: NodeHealthy, status: "True", reason: NodeHealthy, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: Deleting, status: "False", reason: NotDeleting, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: Paused, status: "False", reason: NotPaused, lastTransitionTime: "2026-11-02T06:00:00Z"}
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Machine
  metadata:
    name: prod-workers-7d4-b
    namespace: fleet
    creationTimestamp: "2026-11-02T05:40:00Z"
    ownerReferences:
      - {apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineSet, name: prod-workers-7d4, uid: "prod-workers-7d4"}
  spec:
    clusterName: prod
    bootstrap: {dataSecretName: prod-workers-7d4-b}
    infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachine, name: prod-workers-7d4-b}
  status:
    nodeRef: {name: prod-workers-7d4-b}
    conditions:
      - {type: Available, status: "False", reason: NotReady, lastTransitionTime: "2026-11-02T07:15:00Z"}
      - {type: Ready, status: "Unknown", reason: ReadyUnknown, lastTransitionTime: "2026-11-02T07:15:00Z"}
      - {type: BootstrapConfigReady, status: "True", reason: Ready, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: InfrastructureReady, status: "Unknown", reason: InternalError, lastTransitionTime: "2026-11-02T07:15:00Z", message: "Please check controller logs for errors"}
      - {type: NodeReady, status: "True", reason: NodeReady, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: NodeHealthy, status: "True", reason: NodeHealthy, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: Deleting, status: "False", reason: NotDeleting, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: Paused, status: "False", reason: NotPaused, lastTransitionTime: "2026-11-02T06:00:00Z"}
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  metadata:
    name: staging
    namespace: fleet
    creationTimestamp: "2026-11-02T05:40:00Z"
    managedFields:
      - {manager: kustomize-controller, operation: Apply, apiVersion: cluster.x-k8s.io/v1beta2, time: "2026-11-02T05:40:00Z"}
  spec:
    controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: staging}
    infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerCluster, name: staging}
  status:
    controlPlane: {desiredReplicas: 1, replicas: 1, readyReplicas: 1, upToDateReplicas: 1}
    conditions:
      - {type: Available, status: "True", reason: Available, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: RemoteConnectionProbe, status: "True", reason: ProbeSucceeded, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: InfrastructureReady, status: "True", reason: Ready, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: ControlPlaneInitialized, status: "True", reason: Initialized, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: ControlPlaneAvailable, status: "True", reason: Available, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: WorkersAvailable, status: "True", reason: Available, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: ControlPlaneMachinesReady, status: "True", reason: Ready, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: WorkerMachinesReady, status: "True", reason: Ready, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: ControlPlaneMachinesUpToDate, status: "True", reason: UpToDate, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: WorkerMachinesUpToDate, status: "True", reason: UpToDate, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: RollingOut, status: "False", reason: NotRollingOut, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: ScalingUp, status: "False", reason: NotScalingUp, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: ScalingDown, status: "False", reason: NotScalingDown, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: Remediating, status: "False", reason: NotRemediating, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: Deleting, status: "False", reason: NotDeleting, lastTransitionTime: "2026-11-02T06:00:00Z"}
      - {type: Paused, status: "False", reason: NotPaused, lastTransitionTime: "2026-11-02T06:00:00Z"}
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  metadata:
    name: lab
    namespace: fleet
    creationTimestamp: "2026-11-02T09:30:00Z"
    managedFields:
      - {manager: kustomize-controller, operation: Apply, apiVersion: cluster.x-k8s.io/v1beta2, time: "2026-11-02T09:30:00Z"}
  spec:
    paused: true
    controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: lab}
    infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerCluster, name: lab}
  status:
    conditions:
      - {type: Paused, status: "True", reason: Paused, lastTransitionTime: "2026-11-02T09:30:00Z"}
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Machine
  metadata:
    name: old-bastion
    namespace: fleet
    creationTimestamp: "2026-11-02T05:40:00Z"
    ownerReferences:
      - {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: retired, uid: "retired"}
  spec:
    clusterName: retired
    bootstrap: {dataSecretName: old-bastion}
    infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachine, name: old-bastion}
