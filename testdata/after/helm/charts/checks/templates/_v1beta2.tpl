{{/* Written by capi-migrate. These templates give the v1beta2 form of v1beta1 values. */}}

{{/* Takes v1beta1 fields, as a value or as YAML, and lines of the form CHANGE FROM TO. In a path,
[] stands for each item of a list, and TO begins at the innermost such item. */}}
{{- define "health.v1beta2.convert" }}
{{- $text := first . }}{{ $marks := dict }}
{{- if not (kindIs "string" $text) }}{{ $text = toYaml $text }}{{ end }}
{{- /* Under a key, text that leaves the mapping or the document is an error. Alone, it would be cut off. */}}
{{- $read := printf "fields:%s\n" (replace "<no value>" "" $text | nindent 2) | fromYaml }}
{{- if or $read.Error (not (has (kindOf $read.fields) (list "map" "slice" "invalid"))) }}
  {{- fail (printf "cannot convert to v1beta2: this is not one mapping or list:\n%s" $text) }}
{{- end }}
{{- range last . | trim | splitList "\n" }}
  {{- $words := trim . | splitList " " }}
  {{- if has (first $words) (list "keep" "map" "opaque") }}
    {{- range rest $words }}{{ $_ := set $marks (print "." .) (first $words) }}{{ end }}
  {{- else if eq (first $words) "tidy" }}
    {{- include "health.v1beta2.tidy" (list $read.fields "" $marks) }}
  {{- else if has (first $words) (list "remove" "omitzero") }}
    {{- range rest $words }}{{ include "health.v1beta2.edit" (list dict $read.fields (splitList "." .) (slice $words 0 1)) }}{{ end }}
  {{- else }}
    {{- include "health.v1beta2.edit" (list $read.fields $read.fields (index $words 1 | splitList ".") $words) }}
  {{- end }}
{{- end }}
{{- with $read.fields }}
  {{- toYaml . }}{{ if contains "|+" (toYaml .) }}{{ "\n# Later blank lines are no part of the text above." }}{{ end }}
{{- end }}
{{- end }}

{{/* Drops the empty values that v1beta2 refuses. A field marked "keep" means something even when it
is empty, the entries of a "map" stay as they are, and both hold for an "opaque" field. */}}
{{- define "health.v1beta2.tidy" }}
{{- $node := index . 0 }}{{ $path := index . 1 }}{{ $marks := index . 2 }}
{{- if kindIs "slice" $node }}
  {{- range $node }}{{ include "health.v1beta2.tidy" (list . (print $path ".[]") $marks) }}{{ end }}
{{- else if kindIs "map" $node }}
  {{- range $key, $value := $node }}
    {{- $mark := get $marks (print $path "." $key) }}
    {{- if has $mark (list "" "keep") }}{{ include "health.v1beta2.tidy" (list $value (print $path "." $key) $marks) }}{{ end }}
    {{- $isEmpty := and (not $value) (has (kindOf $value) (list "string" "map" "slice")) (has $mark (list "" "map")) }}
    {{- if or $isEmpty (kindIs "invalid" $value) }}{{ $_ := unset $node $key }}{{ end }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Follows a path from a node, and makes one change at its end. */}}
{{- define "health.v1beta2.edit" }}
{{- $item := index . 0 }}{{ $node := index . 1 }}{{ $path := index . 2 }}{{ $words := index . 3 }}
{{- $key := first $path }}{{ $change := first $words }}
{{- if and (eq $key "[]") (kindIs "slice" $node) }}
  {{- range $node }}{{ include "health.v1beta2.edit" (list . . (rest $path) $words) }}{{ end }}
{{- else if not (kindIs "map" $node) }}
{{- else if rest $path }}
  {{- include "health.v1beta2.edit" (list $item (index $node $key) (rest $path) $words) }}
{{- else if eq $change "default" }}
  {{- if and (or $node (has "even-if-empty" $words)) (not (hasKey $node $key)) }}{{ $_ := set $node $key (print "v: " (last $words) | fromYaml).v }}{{ end }}
{{- else if eq $change "omitzero" }}
  {{- if not (index $node $key) }}{{ $_ := unset $node $key }}{{ end }}
{{- else }}
  {{- $field := dict "key" $key "value" (index $node $key) "node" $node "words" $words }}{{ $_ := unset $node $key }}
  {{- if and (ne $change "remove") (not (kindIs "invalid" $field.value)) }}
    {{- if ne $change "move" }}{{ include (print "health.v1beta2.to." $change) $field }}{{ end }}
    {{- range slice $field.words 2 }}{{ include "health.v1beta2.put" (list $item (splitList "." . | compact) $field.value) }}{{ end }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Merges a value into a dict, at a path. */}}
{{- define "health.v1beta2.put" }}
{{- $node := index . 0 }}{{ $path := index . 1 }}{{ $value := index . 2 }}
{{- if not $path }}
  {{- range $key, $child := $value }}{{ include "health.v1beta2.put" (list $node (list $key) $child) }}{{ end }}
{{- else if or (rest $path) (kindIs "map" $value) }}
  {{- if not (kindIs "map" (index $node (first $path))) }}{{ $_ := set $node (first $path) dict }}{{ end }}
  {{- include "health.v1beta2.put" (list (index $node (first $path)) (rest $path) $value) }}
{{- else }}
  {{- $_ := set $node (first $path) $value }}
{{- end }}
{{- end }}

{{/* A duration such as 5m as a number of seconds. */}}
{{- define "health.v1beta2.seconds" }}
{{- if or . (eq (toString .) "0") }}
{{- $end := toDate "2006-01-02Z07:00" "1970-01-01Z" | mustDateModify (toString . | trim | trimAll "\"'") }}
{{- min (unixEpoch $end) 2147483647 }}
{{- end }}
{{- end }}

{{- define "health.v1beta2.to.seconds" }}{{ $value := .value }}
{{- $value = include "health.v1beta2.seconds" $value }}
{{- if $value }}{{ $value = int64 $value }}{{ end }}
{{- $_ := set . "value" $value }}{{ end }}

{{- define "health.v1beta2.unhealthyConditions" }}
{{- include "health.v1beta2.convert" (list . `
seconds unhealthyConditions.[].timeout timeoutSeconds
move unhealthyConditions checks.unhealthyNodeConditions
tidy
`) }}
{{- end }}
