# Go templates with control structures, durations, and fields that move or go.
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata:
  name: templates
  namespace: fleet
spec:
  infrastructure:
    ref:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleClusterTemplate
      name: templates
  controlPlane:
    ref:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta1
      kind: KubeadmControlPlaneTemplate
      name: templates
  workers:
    machineDeployments:
    - class: edge
      template:
        bootstrap:
          ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: edge}
        infrastructure:
          ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: ExampleMachineTemplate, name: edge}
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
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer
        valueFrom:
          template: |
            extraArgs:
              v: "2"
              {{- if .audit }}
              # Kept for a month.
              audit-log-path: /var/log/audit.log
              audit-log-maxage: 30
              {{- else }}
              audit-log-path: "-"
              {{- end }}
              cloud-provider: ${CLOUD_PROVIDER:=external}
            timeoutForControlPlane: {{ .minutes }}m
            certSANs:
            - {{ .builtin.cluster.name }}.example.com
  - name: init
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: replace
        path: /spec/template/spec/kubeadmConfigSpec/initConfiguration
        value:
          skipPhases: [addon/kube-proxy]
  - name: timeouts
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/machineTemplate
        value:
          nodeDeletionTimeout: 1m
      - op: add
        path: /spec/template/spec/machineTemplate/nodeDrainTimeout
        valueFrom:
          variable: drain
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/networking/dnsDomain
        value: cluster.internal
  - name: scheduler
    enabledIf: '{{ if .scheduler.extraArgs }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/scheduler
        valueFrom:
          variable: scheduler
  - name: kubelet
    definitions:
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
        kind: KubeadmConfigTemplate
        matchResources:
          machineDeploymentClass:
            names: ["*"]
      jsonPatches:
      - op: add
        path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs
        valueFrom:
          template: |
            {{- range $name, $value := .kubeletArgs }}
            {{ $name -}} : "{{ $value }}"
            {{- end }}
            read-only-port: "0"
  - name: labels
    definitions:
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
        kind: KubeadmConfigTemplate
        matchResources:
          machineDeploymentClass:
            names: ["*"]
      jsonPatches:
      - op: add
        path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/node-labels
        valueFrom:
          template: |
            {{- range $name, $value := .labels }}
            {{- $name }}={{ $value }},
            {{- end }}edge=true
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata:
  name: templates
  namespace: fleet
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          apiServer:
            timeoutForControlPlane: 20m
        initConfiguration:
          skipPhases: [addon/coredns]
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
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
