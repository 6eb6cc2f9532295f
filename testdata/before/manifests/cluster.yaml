# A Cluster without a class, and what it is made of.
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: harbor
  namespace: fleet
spec:
  paused: false
  clusterNetwork:
    pods:
      cidrBlocks: [10.32.0.0/12]
    services: {}
  controlPlaneEndpoint:
    host: ""
    port: 0
  controlPlaneRef:
    apiVersion: controlplane.cluster.x-k8s.io/v1beta1
    kind: KubeadmControlPlane
    name: harbor
    namespace: fleet
  infrastructureRef:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    kind: ExampleCluster
    name: harbor
    namespace: elsewhere
---
# A provider's own v1beta1 is not ours to change.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind:   ExampleCluster
metadata: {name: harbor,   namespace: fleet}
spec: {nodeDrainTimeout: 5m}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata:
  name: harbor
  namespace: fleet
spec:
  replicas: 3
  version: v1.33.2

  # Replace one at a time: the subnet is small.
  rolloutStrategy:
    rollingUpdate:
      maxSurge: 0
  rolloutBefore:
    certificatesExpiryDays: 21
  rolloutAfter: "2026-06-01T00:00:00Z"

  remediationStrategy:
    maxRetry: 5
    retryPeriod: 2m
    minHealthyPeriod: 1h30m
  machineNamingStrategy:
    template: "{{ .cluster.name }}-cp-{{ .random }}"
  machineTemplate:
    metadata: {}
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleMachineTemplate
      name: harbor-cp
    readinessGates:
      - conditionType: NetworkReady
    taints:
      - {key: dedicated, effect: NoSchedule, propagation: Always}
    nodeDrainTimeout: 10m # databases are slow to leave
    nodeVolumeDetachTimeout: 1500ms
    nodeDeletionTimeout: 0s
  kubeadmConfigSpec:
    useExperimentalRetryJoin: true
    clusterConfiguration:
      apiVersion: kubeadm.k8s.io/v1beta3
      kind: ClusterConfiguration
      clusterName: harbor
      kubernetesVersion: v1.33.2
      networking:
        dnsDomain: cluster.local
        podSubnet: 192.168.0.0/16
      apiServer:
        timeoutForControlPlane: 20m
        extraArgs:
          # Verbose until the audit is over.
          v: 4
          profiling: false # CIS 1.2.15
          audit-log-path: "-"
          cloud-provider: external
        extraVolumes:
          - name: audit
            hostPath: /var/log/audit
            mountPath: /var/log/audit
            readOnly: false
      controllerManager:
        extraArgs: {bind-address: 0.0.0.0, allocate-node-cidrs: "true"}
      scheduler:
        extraArgs: {}
      dns: {}
      etcd:
        local:
          extraArgs:
            quota-backend-bytes: "8589934592"
    initConfiguration:
      bootstrapTokens:
        - token: abcdef.0123456789abcdef
          ttl: 24h
      nodeRegistration:
        taints: []
        kubeletExtraArgs:
          node-labels: >-
            tier=control,
            zone=a
    joinConfiguration:
      controlPlane: {}
      discovery:
        timeout: 5m
    files:
      - path: /etc/motd
        append: false
        content: |
          extraArgs:
            this: is only text
    preKubeadmCommands: []
    postKubeadmCommand: [sync]
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: harbor-workers
  namespace: fleet
spec:
  clusterName: harbor
  replicas: 0
  minReadySeconds: 30
  progressDeadlineSeconds: 600
  revisionHistoryLimit: 5 # for rollbacks
  selector: {}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      deletePolicy: Oldest
    remediation:
      maxInFlight: 20%
  template:
    spec:
      clusterName: harbor
      bootstrap:
        configRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
          kind: KubeadmConfigTemplate
          name: harbor-workers
      infrastructureRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: ExampleMachineTemplate
        name: harbor-workers
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata:
  name: harbor-workers
  namespace: fleet
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration: {} # the image sets these
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineHealthCheck
metadata:
  name: harbor-workers
  namespace: fleet
spec:
  clusterName: harbor
  selector:
    matchLabels:
      pool: workers
  maxUnhealthy: 40%
  unhealthyRange: "[1-4]"
  nodeStartupTimeout: 10m
  unhealthyConditions:
    - type: Ready
      status: Unknown
      timeout: 300s
  unhealthyMachineConditions:
    - type: NodeReady
      status: "False"
      timeout: 15m
  remediationTemplate:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    kind: ExampleRemediationTemplate
    name: reboot
    namespace: fleet
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: RKE2ControlPlane
metadata:
  name: shares-a-group
spec:
  rolloutStrategy: {}
