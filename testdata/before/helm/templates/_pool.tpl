{{/* A new hash makes a new template, which replaces the pool's nodes. */}}
{{- define "fleet.pool.spec" -}}
format: cloud-config
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs: {{ merge (dict "cloud-provider" "external") .kubeletArgs | toYaml | nindent 6 }}
{{- end }}

{{- define "fleet.pool.hash" -}}
{{ include "fleet.pool.spec" . | sha256sum | trunc 8 }}
{{- end }}
