apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: quay
spec:
  topology:
    class: standard
    classNamespace: classes
    version: v1.33.2
    rolloutAfter: "2026-06-01T00:00:00Z"
    controlPlane:
      metadata: {}
      nodeDrainTimeout: 1m
      machineHealthCheck:
        enable: false
    variables:
    - name: proxy
      definitionFrom: inline
      value: {}
    workers:
      machineDeployments:
      - class: worker
        name: general
        strategy:
          type: OnDelete
          remediation:
            maxInFlight: 2
        machineHealthCheck:
          enable: true
          maxUnhealthy: 3
      machinePools:
      - class: pool
        name: burst
        nodeDeletionTimeout: 30s
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata:
  name: standard
  namespace: classes
spec:
  infrastructure:
    ref:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleClusterTemplate
      name: standard
  infrastructureNamingStrategy:
    template: "{{ .cluster.name }}"
  controlPlane:
    ref:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta1
      kind: ExampleControlPlaneTemplate
      name: standard
    machineInfrastructure:
      ref:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: ExampleMachineTemplate
        name: control
    namingStrategy:
      template: "{{ .cluster.name }}-cp"
    machineHealthCheck:
      nodeStartupTimeout: 0s
  workers:
    machineDeployments:
    - class: worker
      # Both templates are shared with the pool.
      template:
        metadata:
          labels: {pool: workers}
        bootstrap:
          ref: &bootstrap
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
            kind: ExampleConfigTemplate
            name: worker
            namespace: classes
        infrastructure:
          ref:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
            kind: ExampleMachineTemplate
            name: worker
      strategy:
        rollingUpdate:
          deletePolicy: Newest
    machinePools:
    - class: pool
      template:
        bootstrap:
          ref: *bootstrap
        infrastructure:
          ref:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
            kind: ExampleMachinePoolTemplate
            name: pool
  variables:
  - name: proxy
    metadata:
      labels: {group: network}
    schema:
      openAPIV3Schema:
        type: object
        default: {}
  patches:
  - name: sizing
    external:
      generateExtension: generate.sizing
      validateExtension: validate.sizing
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata:
  name: spare
spec:
  template:
    spec:
      rolloutStrategy: {}
      machineTemplate:
        nodeDrainTimeout: 90s
      kubeadmConfigSpec:
        initConfiguration:
          nodeRegistration:
            kubeletExtraArgs: &kubelet
              rotate-server-certificates: "true"
              cloud-provider: external
        joinConfiguration:
          nodeRegistration:
            kubeletExtraArgs: *kubelet
        clusterConfiguration:
          controllerManager:
            extraArgs:
              <<: *kubelet # and one more
              profiling: "false"
