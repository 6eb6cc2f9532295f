# One argument at a time, and whole maps.
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata:
  name: arguments
  namespace: fleet
spec:
  infrastructure:
    ref:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleClusterTemplate
      name: arguments
  controlPlane:
    ref:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta1
      kind: KubeadmControlPlaneTemplate
      name: arguments
  variables:
  - name: issuer
    required: false
    schema:
      openAPIV3Schema: {type: string}
  - name: logLevel
    required: true
    schema:
      openAPIV3Schema: {type: string, default: "2"}
  - name: schedulerArgs
    required: false
    schema:
      openAPIV3Schema: {type: object, additionalProperties: {type: string}}
  - name: profiling
    required: false
    schema:
      openAPIV3Schema: {type: boolean, default: false}
  patches:
  - name: audit
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/audit-log-maxage
        value: "30" # days
      # The policy comes with the image.
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/audit-policy-file
        value: /etc/kubernetes/audit.yaml
  - name: oidc
    enabledIf: '{{ if .issuer }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/oidc-issuer-url
        valueFrom:
          variable: issuer
  - name: logLevel
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: replace
        path: /spec/template/spec/kubeadmConfigSpec/initConfiguration/nodeRegistration/kubeletExtraArgs/v
        valueFrom:
          template: '{{ .logLevel }}'
  - name: profiling
    enabledIf: '{{ .profiling }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: remove
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/controllerManager/extraArgs/profiling
  - name: schedulerArgs
    enabledIf: '{{ if .schedulerArgs }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/scheduler/extraArgs
        valueFrom:
          variable: schedulerArgs
  - name: schedulerAddress
    enabledIf: '{{ if .schedulerArgs }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/scheduler/extraArgs/bind-address
        value: 0.0.0.0
  - name: etcd
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/etcd
        value:
          local:
            extraArgs:
              snapshot-count: "5000" # the default is too slow to restore
              auto-compaction-mode: periodic
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata:
  name: arguments
  namespace: fleet
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          apiServer:
            extraArgs:
              cloud-provider: external
          controllerManager:
            extraArgs:
              profiling: "false"
        initConfiguration:
          nodeRegistration:
            kubeletExtraArgs:
              node-labels: 'zone={{ ds.meta_data.zone }}'
              v: "0"
