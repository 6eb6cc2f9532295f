apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: certain
spec:
  infrastructure:
    ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: ExampleClusterTemplate, name: demo}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: certain}
  variables:
  - name: zone
    schema: {openAPIV3Schema: {type: string}}
  patches:
  - name: arguments
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs
        value:
          profiling: "false"
          audit-log-maxage: "30"
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/joinConfiguration
        valueFrom:
          template: |
            nodeRegistration:
              kubeletExtraArgs:
                node-labels: zone={{ .zone }}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: uncertain
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: ExampleClusterTemplate, name: demo}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: parent-of-a-patch}
  variables:
  - name: arguments
    required: false
    schema: {openAPIV3Schema: {type: object, additionalProperties: {type: string}}}
  patches:
  - name: arguments
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/profiling
        value: "false"
      - op: add
        path: /spec/template/spec/machineTemplate/nodeDrainTimeout
        value: 5m
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/scheduler/extraArgs
        valueFrom: {variable: arguments}
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/controllerManager
        valueFrom:
          template: |
            extraArgs:
              {{- range $name, $value := .arguments }}
              {{ $name }}: {{ $value | quote }}
              {{- end }}
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/files/-
        value: {path: /etc/motd, content: hello}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: parent-of-a-patch
spec:
  template:
    spec:
      kubeadmConfigSpec:
        format: cloud-config
        files: []
