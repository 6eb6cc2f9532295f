# Classes that work on v1.10. The upgrade breaks them for the Clusters verbose and dual, and not for quiet.
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: ClusterClass
  metadata: {name: shared, namespace: a}
  spec:
    infrastructure:
      ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestClusterTemplate, name: box}
    controlPlane:
      ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: control-plane}
      machineInfrastructure:
        ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestMachineTemplate, name: box}
    workers:
      machineDeployments:
        - class: worker
          template:
            bootstrap:
              ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: worker}
            infrastructure:
              ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestMachineTemplate, name: box}
    variables:
      - {name: verbose, required: false, schema: {openAPIV3Schema: {type: boolean, default: false}}}
    patches:
      - name: audit-log
        definitions:
          - selector:
              apiVersion: controlplane.cluster.x-k8s.io/v1beta1
              kind: KubeadmControlPlaneTemplate
              matchResources: {controlPlane: true}
            jsonPatches:
              - op: add
                path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/audit-log-path
                valueFrom: {template: "/var/log/{{ .builtin.cluster.name }}"}
      - name: verbose
        enabledIf: "{{ .verbose }}"
        definitions:
          - selector:
              apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
              kind: KubeadmConfigTemplate
              matchResources: {machineDeploymentClass: {names: [worker]}}
            jsonPatches:
              - {op: add, path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/v, value: "4"}
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: ClusterClass
  metadata: {name: family, namespace: a}
  spec:
    infrastructure:
      ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestClusterTemplate, name: box}
    controlPlane:
      ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: other}
    patches:
      - name: family
        definitions:
          - selector:
              apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
              kind: TestClusterTemplate
              matchResources: {infrastructureCluster: true}
            jsonPatches:
              - {op: add, path: /spec/template/spec/family, valueFrom: {variable: builtin.cluster.network.ipFamily}}
- apiVersion: controlplane.cluster.x-k8s.io/v1beta1
  kind: KubeadmControlPlaneTemplate
  metadata: {name: control-plane, namespace: a}
  spec:
    template:
      spec:
        kubeadmConfigSpec:
          clusterConfiguration:
            networking: {podSubnet: 10.1.0.0/16}
            apiServer: {extraArgs: {v: "2"}}
- apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
  kind: KubeadmConfigTemplate
  metadata: {name: worker, namespace: a}
  spec:
    template:
      spec:
        joinConfiguration:
          nodeRegistration: {name: node, kubeletExtraArgs: {}}
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Cluster
  metadata: {name: quiet, namespace: a}
  spec:
    clusterNetwork: {pods: {cidrBlocks: [10.1.0.0/16]}}
    topology:
      class: shared
      version: v1.33.0
      workers: {machineDeployments: [{class: worker, name: pool}]}
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Cluster
  metadata: {name: verbose, namespace: a}
  spec:
    topology:
      class: shared
      version: v1.33.0
      workers:
        machineDeployments:
          - {class: worker, name: pool, variables: {overrides: [{name: verbose, value: true}]}}
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Cluster
  metadata: {name: dual, namespace: b}
  spec:
    clusterNetwork: {pods: {cidrBlocks: [10.2.0.0/16]}}
    topology: {class: family, classNamespace: a, version: v1.33.0}
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
  kind: TestClusterTemplate
  metadata: {name: box, namespace: a}
  spec: {template: {spec: {size: small}}}
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
  kind: TestMachineTemplate
  metadata: {name: box, namespace: a}
  spec: {template: {spec: {size: small}}}
