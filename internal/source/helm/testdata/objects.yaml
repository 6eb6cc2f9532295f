apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata:
  name: a
spec:
  version: v1.33.1
  rolloutAfter: "2030-01-01T00:00:00Z"
  replicas: 3
  rolloutStrategy:
    rollingUpdate:
      maxSurge: 0
  rolloutBefore:
    certificatesExpiryDays: 21
  remediationStrategy:
    maxRetry: 2
    retryPeriod: 0s
    minHealthyPeriod: 2h
  machineTemplate:
    metadata:
      labels:
        role: ""
    nodeDrainTimeout: 1m30s
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleMachineTemplate
      name: a
      namespace: default
    nodeDeletionTimeout: 0s
  kubeadmConfigSpec:
    clusterConfiguration:
      clusterName: a
      networking:
        dnsDomain: cluster.local
      apiServer:
        timeoutForControlPlane: 20m
        extraArgs:
          v: "4"
          oidc-issuer-url: https://example.test
          audit-log-path: "-"
          oidc-client-id: ""
        extraVolumes:
        - name: audit
          hostPath: /var/log
          mountPath: /var/log
          readOnly: false
      etcd:
        local:
          extraArgs:
            quota-backend-bytes: "8589934592"
      scheduler: {}
    initConfiguration:
      nodeRegistration:
        taints: []
        kubeletExtraArgs:
          cloud-provider: external
    joinConfiguration:
      controlPlane: {}
      discovery:
        timeout: 7m
      nodeRegistration:
        name: node
    preKubeadmCommands:
    - echo one
    - echo two
    files:
    - path: /etc/motd
      content: |
        # Welcome
        to the fleet

        # Goodbye
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: a
spec:
  clusterName: a
  minReadySeconds: 10
  revisionHistoryLimit: 1
  selector: {}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      deletePolicy: Oldest
      maxUnavailable: 25%
    remediation:
      maxInFlight: 2
  template:
    spec:
      clusterName: a
      nodeDrainTimeout: 5m
      bootstrap:
        configRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
          kind: KubeadmConfigTemplate
          name: a
      infrastructureRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1alpha7
        kind: ExampleMachineTemplate
        name: a
      nodeVolumeDetachTimeout: 1h
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineHealthCheck
metadata:
  name: a
spec:
  clusterName: a
  maxUnhealthy: 0
  selector:
    matchLabels:
      pool: a
  nodeStartupTimeout: 10m
  unhealthyConditions:
  - type: Ready
    status: Unknown
    timeout: 5m
  - timeout: 300s
    type: Ready
    status: "False"
  remediationTemplate:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    kind: ExampleRemediationTemplate
    name: a
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: a
spec:
  paused: true
  clusterNetwork:
    pods:
      cidrBlocks:
      - 10.0.0.0/16
  topology:
    class: a
    version: v1.33.1
    classNamespace: classes
    controlPlane:
      replicas: 3
      nodeDrainTimeout: 2m
      machineHealthCheck:
        enable: true
        maxUnhealthy: 1
    workers:
      machineDeployments:
      - name: a
        class: a
        nodeDeletionTimeout: 30s
        machineHealthCheck:
          nodeStartupTimeout: 9m
        strategy:
          rollingUpdate:
            maxSurge: 1
          remediation:
            maxInFlight: 1
    variables:
    - name: empty
      value:
        list: []
        text: ""
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata:
  name: a
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
            node-labels: pool=a
            cloud-provider: external
            max-pods: "110"
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata:
  name: a
spec:
  infrastructure:
    ref:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleClusterTemplate
      name: a
  controlPlane:
    nodeDrainTimeout: 1m
    ref:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta1
      kind: ExampleControlPlaneTemplate
      name: a
  workers:
    machineDeployments:
    - class: a
      template:
        metadata:
          labels:
            blank: ""
        bootstrap:
          ref:
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
            kind: ExampleConfigTemplate
            name: a
        infrastructure:
          ref:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
            kind: ExampleMachineTemplate
            name: a
  variables:
  - name: region
    required: false
    schema:
      openAPIV3Schema:
        type: string
        default: ""
