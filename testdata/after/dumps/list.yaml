apiVersion: v1
items:
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  metadata:
    name: harbor
  spec:
    paused: true
  status:
    deprecated:
      v1beta1:
        conditions:
        - lastTransitionTime: "2026-03-01T10:00:00Z"
          status: "True"
          type: Ready
        failureMessage: the quota is used up
        failureReason: CreateError
    initialization:
      controlPlaneInitialized: true
      infrastructureProvisioned: true
    failureDomains:
    - name: east
      controlPlane: true
    - name: west
      controlPlane: false
    phase: Provisioned
    conditions:
    - lastTransitionTime: "2026-03-01T10:00:00Z"
      message: ""
      reason: Available
      status: "True"
      type: Available
    workers:
      replicas: 2
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineSet
  metadata:
    name: harbor-workers-1
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta2
      kind: MachineDeployment
      name: harbor-workers
      uid: 00000000-0000-0000-0000-000000000001
  spec:
    clusterName: harbor
    deletion:
      order: Random
    selector: {}
    template:
      spec:
        bootstrap:
          dataSecretName: join
        clusterName: harbor
        infrastructureRef:
          apiGroup: infrastructure.cluster.x-k8s.io
          kind: ExampleMachineTemplate
          name: harbor-workers
  status:
    deprecated:
      v1beta1:
        availableReplicas: 2
        fullyLabeledReplicas: 2
        readyReplicas: 2
    replicas: 2
    readyReplicas: 1
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Machine
  metadata:
    name: harbor-workers-1-a
  spec:
    bootstrap:
      dataSecretName: join
    clusterName: harbor
    infrastructureRef:
      apiGroup: infrastructure.cluster.x-k8s.io
      kind: ExampleMachine
      name: harbor-workers-1-a
    minReadySeconds: 30
  status:
    initialization:
      bootstrapDataSecretCreated: true
      infrastructureProvisioned: true
    nodeRef:
      name: node-a
- apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
  kind: KubeadmConfig
  metadata:
    name: harbor-workers-1-a
  spec:
    format: cloud-config
  status:
    initialization:
      dataSecretCreated: true
- apiVersion: v1
  kind: Secret
  metadata:
    name: join
    ownerReferences:
    - apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
      kind: KubeadmConfig
      name: harbor-workers-1-a
      uid: 00000000-0000-0000-0000-000000000003
kind: List
