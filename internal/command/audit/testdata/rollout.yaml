# Values that are easy to convert into something that the server stores differently.
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata: {name: prod, namespace: NAMESPACE}
spec:
  replicas: 3
  version: v1.33.0
  rolloutStrategy:
    rollingUpdate: {maxSurge: 0}
  machineTemplate:
    metadata: {}
    nodeDrainTimeout: 5m
    infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestMachineTemplate, name: prod, namespace: NAMESPACE}
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        timeoutForControlPlane: 10m
        certSANs: []
        extraArgs:
          v: "2"
          audit-log-path: /var/log/audit.log
          Z-last-or-first: x
          audit-log-maxage: "30"
          empty: ""
        extraVolumes:
          - {name: audit, hostPath: /var/log, mountPath: /var/log, readOnly: false}
          - {name: policy, hostPath: /etc/audit, mountPath: /etc/audit, readOnly: true, pathType: Directory}
      controllerManager:
        extraArgs: {}
        extraEnvs: [{name: GOGC, value: "50"}]
      scheduler: {}
      dns: {}
      etcd:
        local:
          extraArgs: {quota-backend-bytes: "8589934592", auto-compaction-mode: periodic}
      featureGates: {}
    initConfiguration:
      nodeRegistration:
        taints: []
        kubeletExtraArgs: {node-labels: a=b, cloud-provider: external}
    joinConfiguration:
      discovery: {}
      nodeRegistration:
        kubeletExtraArgs: {node-labels: a=b, cloud-provider: external}
    files:
      - {path: /etc/a, content: a, append: false}
      - {path: /etc/b, content: b, append: true}
    users:
      - {name: admin, inactive: false, lockPassword: false, sshAuthorizedKeys: []}
    preKubeadmCommands: []
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata: {name: prod, namespace: NAMESPACE}
spec:
  template:
    spec:
      rolloutStrategy:
        rollingUpdate: {maxSurge: 1}
      machineTemplate:
        nodeDeletionTimeout: 0s
      kubeadmConfigSpec:
        clusterConfiguration:
          apiServer:
            extraArgs: {v: "2", profiling: "false"}
            extraVolumes:
              - {name: audit, hostPath: /var/log, mountPath: /var/log, readOnly: false}
          controllerManager: {}
          featureGates: {}
          imageRepository: registry.example.com
        initConfiguration:
          nodeRegistration: {}
        joinConfiguration:
          controlPlane: {}
        files:
          - {path: /etc/a, content: a, append: false}
        postKubeadmCommands: []
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: worker, namespace: NAMESPACE}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          name: "{{ ds.meta_data.hostname }}"
          ignorePreflightErrors: []
          kubeletExtraArgs: {node-labels: a=b, cloud-provider: external}
      files:
        - {path: /etc/a, content: a, append: false}
      ntp: {enabled: false, servers: []}
      diskSetup: {}
      mounts: []
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: {name: workers, namespace: NAMESPACE}
spec:
  clusterName: prod
  replicas: 2
  minReadySeconds: 0
  revisionHistoryLimit: 1
  selector: {matchLabels: {}}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0, deletePolicy: Oldest}
  template:
    metadata: {labels: {}}
    spec:
      clusterName: prod
      version: v1.33.0
      nodeDrainTimeout: 90s
      bootstrap:
        configRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: worker}
      infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestMachineTemplate, name: worker}
