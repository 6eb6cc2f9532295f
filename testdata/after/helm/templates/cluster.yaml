{{- if or .Release.IsInstall (.Capabilities.APIVersions.Has "cluster.x-k8s.io/v1beta2/Cluster") }}
{{- $live := lookup "cluster.x-k8s.io/v1beta1" "Cluster" .Release.Namespace .Release.Name }}
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: {{ .Release.Name }}
spec:
  {{- if and $live $live.spec.paused }}
  paused: true
  {{- end }}
  {{- dict "clusterNetwork" .Values.network | include "fleet.v1beta2.prune" | nindent 2 }}
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: {{ .Release.Name }}
  infrastructureRef:
    apiGroup: {{ .Values.infrastructureVersion | splitList "/" | first }}
    kind: ExampleCluster
    name: {{ .Release.Name }}
{{- end }}
