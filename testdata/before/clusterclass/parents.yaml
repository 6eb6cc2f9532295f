# Parents and empty values that v1beta2 does not have.
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata:
  name: parents
  namespace: fleet
spec:
  infrastructure:
    ref:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleClusterTemplate
      name: parents
  controlPlane:
    ref:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta1
      kind: KubeadmControlPlaneTemplate
      name: parents
  workers:
    machineDeployments:
    - class: small
      template:
        bootstrap:
          ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: small}
        infrastructure:
          ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: ExampleMachineTemplate, name: small}
    - class: large
      template:
        bootstrap:
          ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: large}
        infrastructure:
          ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: ExampleMachineTemplate, name: large}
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
  - name: emptyLists
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/files
        value: []
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/postKubeadmCommands
        value: []
  - name: proxy
    enabledIf: '{{ if .proxy }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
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
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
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
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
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
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/rolloutStrategy
        valueFrom:
          template: |
            rollingUpdate:
              maxSurge: {{ .surge }}
  - name: workers
    enabledIf: '{{ if .maxPods }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
        kind: KubeadmConfigTemplate
        matchResources:
          machineDeploymentClass:
            names: ["*"]
      jsonPatches:
      - op: add
        path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/max-pods
        valueFrom:
          variable: maxPods
      - op: add
        path: /spec/template/spec/preKubeadmCommands
        value: [swapoff -a]
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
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
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata:
  name: small
  namespace: fleet
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs: {}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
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
            cpu-manager-policy: static
