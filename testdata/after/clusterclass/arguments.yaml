# One argument at a time, and whole maps.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: arguments
  namespace: fleet
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleClusterTemplate
      name: arguments
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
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
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      # The policy comes with the image.
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/0
        value:
          name: audit-policy-file
          value: /etc/kubernetes/audit.yaml
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/0
        value:
          name: audit-log-maxage
          value: "30" # days
  - name: oidc
    enabledIf: '{{ if .issuer }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/-
        valueFrom:
          template: |
            name: oidc-issuer-url
            value: {{ .issuer | quote }}
  - name: logLevel
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      # This replaces the template's list: keep the two in step.
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/initConfiguration/nodeRegistration/kubeletExtraArgs
        valueFrom:
          template: |
            - name: node-labels
              value: {{ "zone={{ ds.meta_data.zone }}" | quote }}
            - name: v
              value: !!str {{ .logLevel }}
  - name: profiling
    enabledIf: '{{ .profiling }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: remove
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/controllerManager
  - name: schedulerArgs
    enabledIf: '{{ if .schedulerArgs }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      # v1beta2 has no empty scheduler to write into.
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/scheduler
        value: {}
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/scheduler/extraArgs
        valueFrom:
          template: |
            {{- range $name, $value := .schedulerArgs }}
            - name: {{ $name | quote }}
              value: {{ $value | quote }}
            {{- end }}
  - name: schedulerAddress
    enabledIf: '{{ if .schedulerArgs }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/scheduler/extraArgs
        valueFrom:
          template: |
            {{- $args := dict }}
            {{- range $name, $value := .schedulerArgs }}
            {{- $_ := set $args $name (quote $value) }}
            {{- end }}
            {{- $_ := set $args "bind-address" "0.0.0.0" }}
            {{- range $name, $value := $args }}
            - name: {{ $name | quote }}
              value: {{ $value }}
            {{- end }}
  - name: etcd
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/etcd
        value:
          local:
            extraArgs:
            - name: auto-compaction-mode
              value: periodic
            - name: snapshot-count
              value: "5000" # the default is too slow to restore
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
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
            - name: cloud-provider
              value: external
          controllerManager:
            extraArgs:
            - name: profiling
              value: "false"
        initConfiguration:
          nodeRegistration:
            kubeletExtraArgs:
            - name: node-labels
              value: 'zone={{ ds.meta_data.zone }}'
            - name: v
              value: "0"
