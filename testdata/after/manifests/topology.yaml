apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: quay
spec:
  topology:
    classRef:
      name: standard
      namespace: classes
    version: v1.33.2
    controlPlane:
      deletion:
        nodeDrainTimeoutSeconds: 60
      healthCheck:
        enabled: false
    variables:
    - name: proxy
      value: {}
    workers:
      machineDeployments:
      - class: worker
        name: general
        rollout:
          strategy:
            type: OnDelete
        healthCheck:
          enabled: true
          remediation:
            triggerIf:
              unhealthyLessThanOrEqualTo: 3
            maxInFlight: 2
      machinePools:
      - class: pool
        name: burst
        deletion:
          nodeDeletionTimeoutSeconds: 30
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: standard
  namespace: classes
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleClusterTemplate
      name: standard
    naming:
      template: "{{ .cluster.name }}"
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta1
      kind: ExampleControlPlaneTemplate
      name: standard
    machineInfrastructure:
      templateRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: ExampleMachineTemplate
        name: control
    naming:
      template: "{{ .cluster.name }}-cp"
    healthCheck:
      checks:
        nodeStartupTimeoutSeconds: 0
  workers:
    machineDeployments:
    - class: worker
      # Both templates are shared with the pool.
      metadata:
        labels: {pool: workers}
      bootstrap:
        templateRef: &bootstrap
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
          kind: ExampleConfigTemplate
          name: worker
      infrastructure:
        templateRef:
          apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
          kind: ExampleMachineTemplate
          name: worker
      deletion:
        order: Newest
    machinePools:
    - class: pool
      bootstrap:
        templateRef: *bootstrap
      infrastructure:
        templateRef:
          apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
          kind: ExampleMachinePoolTemplate
          name: pool
  variables:
  - name: proxy
    required: false
    deprecatedV1Beta1Metadata:
      labels: {group: network}
    schema:
      openAPIV3Schema:
        type: object
        default: {}
  patches:
  - name: sizing
    external:
      generatePatchesExtension: generate.sizing
      validateTopologyExtension: validate.sizing
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: spare
spec:
  template:
    spec:
      rollout:
        strategy:
          type: RollingUpdate
      machineTemplate:
        spec:
          deletion:
            nodeDrainTimeoutSeconds: 90
      kubeadmConfigSpec:
        initConfiguration:
          nodeRegistration:
            kubeletExtraArgs: &kubelet
            - name: cloud-provider
              value: external
            - name: rotate-server-certificates
              value: "true"
        joinConfiguration:
          nodeRegistration:
            kubeletExtraArgs: *kubelet
        clusterConfiguration:
          controllerManager:
            extraArgs:
            - name: cloud-provider
              value: external
            - name: profiling
              value: "false"
            # and one more
            - name: rotate-server-certificates
              value: "true"
