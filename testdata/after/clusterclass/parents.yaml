# Parents and empty values that v1beta2 does not have.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: parents
  namespace: fleet
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleClusterTemplate
      name: parents
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlaneTemplate
      name: parents
  workers:
    machineDeployments:
    - class: small
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: small}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: ExampleMachineTemplate, name: small}
    - class: large
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: large}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: ExampleMachineTemplate, name: large}
  variables:
  - name: proxy
    required: false
    schema:
      openAPIV3Schema: {type: string}
  - name: motd
    required: false
    schema:
      openAPIV3Schema: {type: string}
  - name: dnsTag
    required: true
    schema:
      openAPIV3Schema: {type: string, default: ""}
  - name: surge
    required: false
    schema:
      openAPIV3Schema: {type: integer}
  - name: maxPods
    required: false
    schema:
      openAPIV3Schema: {type: string}
  patches:
  - name: proxyParents
    description: Adds the parents that the next patches write into. v1beta2 leaves out empty ones.
    enabledIf: '{{ if or .proxy .motd }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/files
        value: []
  - name: proxy
    enabledIf: '{{ if .proxy }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/files/-
        valueFrom:
          template: |
            path: /etc/proxy.env
            content: HTTPS_PROXY={{ .proxy }}
  - name: motd
    enabledIf: '{{ if .motd }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/files/-
        valueFrom:
          template: |
            path: /etc/motd
            content: {{ .motd | quote }}
  - name: dns
    enabledIf: '{{ if .dnsTag }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/dns
        valueFrom:
          template: |
            imageTag: {{ .dnsTag }}
  - name: surge
    enabledIf: '{{ if .surge }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      # v1beta2 has no empty rollout to write into.
      - op: add
        path: /spec/template/spec/rollout
        value: {}
      - op: add
        path: /spec/template/spec/rollout/strategy
        valueFrom:
          template: |
            type: RollingUpdate
            rollingUpdate:
              maxSurge: {{ .surge }}
  - name: workers
    enabledIf: '{{ if .maxPods }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
        kind: KubeadmConfigTemplate
        matchResources:
          machineDeploymentClass:
            names:
            - small
      jsonPatches:
      # v1beta2 has no empty spec to write into.
      - op: add
        path: /spec
        value:
          template:
            spec:
              joinConfiguration:
                nodeRegistration: {}
      - op: add
        path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs
        valueFrom:
          template: |
            - name: max-pods
              value: {{ .maxPods | quote }}
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
        kind: KubeadmConfigTemplate
        matchResources:
          machineDeploymentClass:
            names:
            - large
      jsonPatches:
      - op: add
        path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/-
        valueFrom:
          template: |
            name: max-pods
            value: {{ .maxPods | quote }}
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
        kind: KubeadmConfigTemplate
        matchResources:
          machineDeploymentClass:
            names: ["*"]
      jsonPatches:
      - op: add
        path: /spec/template/spec/preKubeadmCommands
        value: [swapoff -a]
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: parents
  namespace: fleet
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          imageRepository: registry.example.com
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: small
  namespace: fleet
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: large
  namespace: fleet
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: cpu-manager-policy
            value: static
