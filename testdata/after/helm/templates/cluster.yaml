{{- if or .Release.IsInstall (.Capabilities.APIVersions.Has "cluster.x-k8s.io/v1beta2/Cluster") }}
{{- $live := lookup "cluster.x-k8s.io/v1beta1" "Cluster" .Release.Namespace .Release.Name }}
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: {{ .Release.Name }}
{{- include "fleet.v1beta1.Cluster" (list $live .) | include "fleet.v1beta2.Cluster" | nindent 0 }}
{{- end }}
{{/* Fields in their v1beta1 form. They are converted where they are included. */ -}}
{{- define "fleet.v1beta1.Cluster" }}
{{- $live := index . 0 }}
{{- range list (last .) }}
spec:
  {{- if and $live $live.spec.paused }}
  paused: true
  {{- end }}
  clusterNetwork: {{- toYaml .Values.network | nindent 4 }}
  controlPlaneRef:
    apiVersion: controlplane.cluster.x-k8s.io/v1beta1
    kind: KubeadmControlPlane
    name: {{ .Release.Name }}
    namespace: {{ .Release.Namespace }}
  infrastructureRef:
    apiVersion: {{ .Values.infrastructureVersion }}
    kind: ExampleCluster
    name: {{ .Release.Name }}
{{- end }}
{{- end -}}
