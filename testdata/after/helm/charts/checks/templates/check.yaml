{{- $limit := .Values.limit }}
{{- with .Values.conditions }}
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  name: {{ $.Release.Name }}
spec:
  clusterName: {{ $.Release.Name }}
  selector: {}
  {{- include "health.v1beta1.MachineHealthCheck.maxUnhealthy" (list $ $limit .) | include "health.v1beta2.MachineHealthCheck.spec:maxUnhealthy,unhealthyRange" | nindent 2 }}
  {{- dict "unhealthyConditions" . | include "health.v1beta2.MachineHealthCheck.spec:unhealthyConditions" | nindent 2 }}
{{- end }}
{{/* Fields in their v1beta1 form. They are converted where they are included. */ -}}
{{- define "health.v1beta1.MachineHealthCheck.maxUnhealthy" }}
{{- $ = index . 0 }}
{{- $limit := index . 1 }}
{{- range list (last .) }}
  {{- if $limit }}
  maxUnhealthy: {{ $limit }}
  {{- end }}
  {{- if gt (len .) 0 }}
  unhealthyRange: "[0-{{ len $.Values.conditions }}]"
  {{- end }}
{{- end }}
{{- end -}}
