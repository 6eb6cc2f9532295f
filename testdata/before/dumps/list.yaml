apiVersion: v1
items:
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Cluster
  metadata:
    name: harbor
  spec:
    paused: true
  status:
    conditions:
    - lastTransitionTime: "2026-03-01T10:00:00Z"
      status: "True"
      type: Ready
    controlPlaneReady: true
    failureDomains:
      west: {}
      east:
        controlPlane: true
    failureMessage: the quota is used up
    failureReason: CreateError
    infrastructureReady: true
    phase: Provisioned
    v1beta2:
      conditions:
      - lastTransitionTime: "2026-03-01T10:00:00Z"
        message: ""
        reason: Available
        status: "True"
        type: Available
      workers:
        replicas: 2
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineSet
  metadata:
    name: harbor-workers-1
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta1
      kind: MachineDeployment
      name: harbor-workers
      uid: 00000000-0000-0000-0000-000000000001
  spec:
    clusterName: harbor
    deletePolicy: Random
    minReadySeconds: 0
    selector: {}
    template:
      spec:
        bootstrap:
          dataSecretName: join
        clusterName: harbor
        infrastructureRef:
          apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
          kind: ExampleMachineTemplate
          name: harbor-workers
  status:
    availableReplicas: 2
    fullyLabeledReplicas: 2
    readyReplicas: 2
    replicas: 2
    v1beta2:
      readyReplicas: 1
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata:
    annotations:
      cluster.x-k8s.io/conversion-data: '{"spec":{"minReadySeconds":30}}'
    name: harbor-workers-1-a
  spec:
    bootstrap:
      dataSecretName: join
    clusterName: harbor
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleMachine
      name: harbor-workers-1-a
      fieldPath: spec
      resourceVersion: "7"
      uid: 00000000-0000-0000-0000-000000000002
  status:
    bootstrapReady: true
    infrastructureReady: true
    nodeRef:
      apiVersion: v1
      kind: Node
      name: node-a
      namespace: ""
      fieldPath: ""
      resourceVersion: "8"
      uid: 00000000-0000-0000-0000-000000000004
- apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
  kind: KubeadmConfig
  metadata:
    name: harbor-workers-1-a
  spec:
    format: cloud-config
  status:
    ready: true
- apiVersion: v1
  kind: Secret
  metadata:
    name: join
    ownerReferences:
    - apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
      kind: KubeadmConfig
      name: harbor-workers-1-a
      uid: 00000000-0000-0000-0000-000000000003
kind: List
