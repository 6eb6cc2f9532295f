{{- $limit := .Values.limit }}
{{- with .Values.conditions }}
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineHealthCheck
metadata:
  name: {{ $.Release.Name }}
spec:
  clusterName: {{ $.Release.Name }}
  selector: {}
  {{- if $limit }}
  maxUnhealthy: {{ $limit }}
  {{- end }}
  {{- if gt (len .) 0 }}
  unhealthyRange: "[0-{{ len $.Values.conditions }}]"
  {{- end }}
  unhealthyConditions: {{- toYaml . | nindent 4 }}
{{- end }}
