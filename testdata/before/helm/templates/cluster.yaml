{{- if or .Release.IsInstall (.Capabilities.APIVersions.Has "cluster.x-k8s.io/v1beta1/Cluster") }}
{{- $live := lookup "cluster.x-k8s.io/v1beta1" "Cluster" .Release.Namespace .Release.Name }}
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: {{ .Release.Name }}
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
