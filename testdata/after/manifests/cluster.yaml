# A Cluster without a class, and what it is made of.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: harbor
  namespace: fleet
spec:
  paused: false
  clusterNetwork:
    pods:
      cidrBlocks: [10.32.0.0/12]
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: harbor
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: ExampleCluster
    name: harbor
---
# A provider's own v1beta1 is not ours to change.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind:   ExampleCluster
metadata: {name: harbor,   namespace: fleet}
spec: {nodeDrainTimeout: 5m}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: harbor
  namespace: fleet
spec:
  replicas: 3
  version: v1.33.2

  rollout:
    # Replace one at a time: the subnet is small.
    strategy:
      type: RollingUpdate
      rollingUpdate:
        maxSurge: 0
    before:
      certificatesExpiryDays: 21
    after: "2026-06-01T00:00:00Z"

  remediation:
    maxRetry: 5
    retryPeriodSeconds: 120
    minHealthyPeriodSeconds: 5400
  machineNaming:
    template: "{{ .cluster.name }}-cp-{{ .random }}"
  machineTemplate:
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: ExampleMachineTemplate
        name: harbor-cp
      readinessGates:
        - conditionType: NetworkReady
      taints:
        - {key: dedicated, effect: NoSchedule, propagation: Always}
      deletion:
        nodeDrainTimeoutSeconds: 600 # databases are slow to leave
        nodeVolumeDetachTimeoutSeconds: 1
        nodeDeletionTimeoutSeconds: 0
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
          - name: audit-log-path
            value: "-"
          - name: cloud-provider
            value: external
          - name: profiling
            value: "false" # CIS 1.2.15
          # Verbose until the audit is over.
          - name: v
            value: "4"
        extraVolumes:
          - name: audit
            hostPath: /var/log/audit
            mountPath: /var/log/audit
      controllerManager:
        extraArgs: [{name: allocate-node-cidrs, value: "true"}, {name: bind-address, value: 0.0.0.0}]
      etcd:
        local:
          extraArgs:
            - name: quota-backend-bytes
              value: "8589934592"
    initConfiguration:
      bootstrapTokens:
        - token: abcdef.0123456789abcdef
          ttlSeconds: 86400
      nodeRegistration:
        taints: []
        kubeletExtraArgs:
          - name: node-labels
            value: >-
              tier=control,
              zone=a
      timeouts:
        controlPlaneComponentHealthCheckSeconds: 1200
    joinConfiguration:
      controlPlane: {}
      timeouts:
        tlsBootstrapSeconds: 300
        controlPlaneComponentHealthCheckSeconds: 1200
    files:
      - path: /etc/motd
        content: |
          extraArgs:
            this: is only text
    postKubeadmCommand: [sync]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: harbor-workers
  namespace: fleet
spec:
  clusterName: harbor
  replicas: 0
  # revisionHistoryLimit: 5 # for rollbacks
  selector: {}
  rollout:
    strategy:
      type: RollingUpdate
      rollingUpdate:
        maxUnavailable: 0
  deletion:
    order: Oldest
  remediation:
    maxInFlight: 20%
  template:
    spec:
      clusterName: harbor
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: harbor-workers
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: ExampleMachineTemplate
        name: harbor-workers
      minReadySeconds: 30
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: harbor-workers
  namespace: fleet
# spec:
#   template:
#     spec:
#       joinConfiguration:
#         nodeRegistration: {} # the image sets these
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  name: harbor-workers
  namespace: fleet
spec:
  clusterName: harbor
  selector:
    matchLabels:
      pool: workers
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: 40%
      unhealthyInRange: "[1-4]"
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleRemediationTemplate
      name: reboot
  checks:
    nodeStartupTimeoutSeconds: 600
    unhealthyNodeConditions:
      - type: Ready
        status: Unknown
        timeoutSeconds: 300
    unhealthyMachineConditions:
      - type: NodeReady
        status: "False"
        timeoutSeconds: 900
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: RKE2ControlPlane
metadata:
  name: shares-a-group
spec:
  rolloutStrategy: {}
