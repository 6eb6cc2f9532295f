{{- $limit := .Values.limit }}
{{- with .Values.conditions }}
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  name: {{ $.Release.Name }}
spec:
  clusterName: {{ $.Release.Name }}
  selector: {}
  {{- if or $limit (gt (len .) 0) }}
  remediation:
    triggerIf:
      {{- if $limit }}
      unhealthyLessThanOrEqualTo: {{ $limit }}
      {{- end }}
      {{- if gt (len .) 0 }}
      unhealthyInRange: "[0-{{ len $.Values.conditions }}]"
      {{- end }}
  {{- end }}
  {{- dict "unhealthyConditions" . | include "health.v1beta2.unhealthyConditions" | nindent 2 }}
{{- end }}
