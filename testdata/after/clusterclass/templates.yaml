# Go templates with control structures, durations, and fields that move or go.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: templates
  namespace: fleet
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleClusterTemplate
      name: templates
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlaneTemplate
      name: templates
  workers:
    machineDeployments:
    - class: edge
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: edge}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: ExampleMachineTemplate, name: edge}
  variables:
  - name: audit
    required: false
    schema:
      openAPIV3Schema: {type: boolean, default: false}
  - name: labels
    required: false
    schema:
      openAPIV3Schema: {type: object, additionalProperties: {type: string}}
  - name: kubeletArgs
    required: false
    schema:
      openAPIV3Schema: {type: object, additionalProperties: {type: string}}
  - name: minutes
    required: true
    schema:
      openAPIV3Schema: {type: integer, default: 5}
  - name: drain
    required: true
    schema:
      openAPIV3Schema: {type: string, default: 10m}
  - name: scheduler
    required: false
    schema:
      openAPIV3Schema:
        type: object
        properties:
          extraArgs: {type: object, additionalProperties: {type: string}}
  patches:
  - name: apiServer
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      # v1beta2 has no empty clusterConfiguration to write into.
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration
        value: {}
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer
        valueFrom:
          template: |
            extraArgs:
              {{- if .audit }}
              - name: audit-log-maxage
                value: "30"
              # Kept for a month.
              - name: audit-log-path
                value: /var/log/audit.log
              {{- else }}
              - name: audit-log-path
                value: "-"
              {{- end }}
              - name: cloud-provider
                value: ${CLOUD_PROVIDER:=external}
              - name: v
                value: "2"
            certSANs:
            - {{ .builtin.cluster.name }}.example.com
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/initConfiguration/timeouts/controlPlaneComponentHealthCheckSeconds
        valueFrom:
          template: '{{ mulf .minutes 60 | int }}'
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/joinConfiguration/timeouts/controlPlaneComponentHealthCheckSeconds
        valueFrom:
          template: '{{ mulf .minutes 60 | int }}'
  - name: init
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: replace
        path: /spec/template/spec/kubeadmConfigSpec/initConfiguration
        value:
          skipPhases: [addon/kube-proxy]
      # v1beta2 has no empty timeouts to write into.
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/initConfiguration/timeouts
        value: {}
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/initConfiguration/timeouts/controlPlaneComponentHealthCheckSeconds
        valueFrom:
          template: '{{ mulf .minutes 60 | int }}'
  - name: timeouts
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/machineTemplate
        value:
          spec:
            deletion:
              nodeDeletionTimeoutSeconds: 60
      - op: add
        path: /spec/template/spec/machineTemplate/spec/deletion/nodeDrainTimeoutSeconds
        valueFrom:
          template: '{{ toDate "2006Z07" "1970Z" | mustDateModify .drain | unixEpoch }}'
  - name: scheduler
    enabledIf: '{{ if .scheduler.extraArgs }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/scheduler
        valueFrom:
          template: |
            {{- if .scheduler.extraArgs }}
            extraArgs:
              {{- range $name, $value := .scheduler.extraArgs }}
              - name: {{ $name | quote }}
                value: {{ $value | quote }}
              {{- end }}
            {{- end }}
  - name: kubelet
    definitions:
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
        kind: KubeadmConfigTemplate
        matchResources:
          machineDeploymentClass:
            names: ["*"]
      jsonPatches:
      - op: add
        path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs
        valueFrom:
          template: |
            {{- $args := dict }}
            {{- range $name, $value := .kubeletArgs }}
            {{- $_ := set $args $name (printf `"%v"` $value) }}
            {{- end }}
            {{- $_ := set $args "read-only-port" (quote "0") }}
            {{- range $name, $value := $args }}
            - name: {{ $name | quote }}
              value: {{ $value }}
            {{- end }}
  - name: labels
    definitions:
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
        kind: KubeadmConfigTemplate
        matchResources:
          machineDeploymentClass:
            names: ["*"]
      jsonPatches:
      - op: add
        path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs
        valueFrom:
          template: |
            {{- $args := dict }}
            {{- range $name, $value := .kubeletArgs }}
            {{- $_ := set $args $name (printf `"%v"` $value) }}
            {{- end }}
            {{- $_ := set $args "read-only-port" (quote "0") }}
            {{- $_ := set $args "node-labels" "" }}
            {{- range $name, $value := $args }}{{ with $ }}
            - name: {{ $name | quote }}
              {{- if eq $name "node-labels" }}
              value: {{ range $name, $value := .labels }}
                  {{- $name }}={{ $value }},
                  {{- end }}edge=true
              {{- else }}
              value: {{ $value }}
              {{- end }}
            {{- end }}{{ end }}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: templates
  namespace: fleet
spec:
  template:
    spec:
      kubeadmConfigSpec:
        joinConfiguration:
          timeouts:
            controlPlaneComponentHealthCheckSeconds: 1200
        initConfiguration:
          skipPhases: [addon/coredns]
          timeouts:
            controlPlaneComponentHealthCheckSeconds: 1200
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: edge
  namespace: fleet
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          name: edge
