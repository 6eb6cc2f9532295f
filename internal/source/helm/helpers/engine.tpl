{{/* A mapping as YAML, without the empty values that NEWVERSION refuses. */}}
{{- define "PREFIX.prune" }}
{{- $kept := dict }}
{{- range $key, $value := . }}
  {{- if kindIs "map" $value }}{{ $value = include "PREFIX.prune" $value | fromYaml }}{{ end }}
  {{- if $value }}{{ $_ := set $kept $key $value }}{{ end }}
{{- end }}
{{- with $kept }}{{ toYaml . }}{{ end }}
{{- end }}

{{/* Takes OLDVERSION fields, as a value or as YAML, and lines of the form CHANGE FROM TO. In a path,
[] stands for each item of a list, and TO begins at the innermost such item. */}}
{{- define "PREFIX.convert" }}
{{- $text := first . }}{{ $marks := dict }}
{{- if not (kindIs "string" $text) }}{{ $text = toYaml $text }}{{ end }}
{{- /* Under a key, text that leaves the mapping or the document is an error. Alone, it would be cut off. */}}
{{- $read := printf "fields:%s\n" (replace "<no value>" "" $text | nindent 2) | fromYaml }}
{{- if or $read.Error (not (has (kindOf $read.fields) (list "map" "slice" "invalid"))) }}
  {{- fail (printf "cannot convert to NEWVERSION: this is not one mapping or list:\n%s" $text) }}
{{- end }}
{{- range last . | trim | splitList "\n" }}
  {{- $words := trim . | splitList " " }}
  {{- if has (first $words) (list "keep" "map" "opaque") }}
    {{- range rest $words }}{{ $_ := set $marks (print "." .) (first $words) }}{{ end }}
  {{- else if eq (first $words) "tidy" }}
    {{- include "PREFIX.tidy" (list $read.fields "" $marks) }}
  {{- else if has (first $words) (list "remove" "omitzero") }}
    {{- range rest $words }}{{ include "PREFIX.edit" (list dict $read.fields (splitList "." .) (slice $words 0 1)) }}{{ end }}
  {{- else }}
    {{- include "PREFIX.edit" (list $read.fields $read.fields (index $words 1 | splitList ".") $words) }}
  {{- end }}
{{- end }}
{{- with $read.fields }}
  {{- toYaml . }}{{ if contains "|+" (toYaml .) }}{{ "\n# Later blank lines are no part of the text above." }}{{ end }}
{{- end }}
{{- end }}

{{/* Follows a path from a node, and makes one change at its end. */}}
{{- define "PREFIX.edit" }}
{{- $item := index . 0 }}{{ $node := index . 1 }}{{ $path := index . 2 }}{{ $words := index . 3 }}
{{- $key := first $path }}{{ $change := first $words }}
{{- if and (eq $key "[]") (kindIs "slice" $node) }}
  {{- range $node }}{{ include "PREFIX.edit" (list . . (rest $path) $words) }}{{ end }}
{{- else if not (kindIs "map" $node) }}
{{- else if rest $path }}
  {{- include "PREFIX.edit" (list $item (index $node $key) (rest $path) $words) }}
{{- else if eq $change "default" }}
  {{- if and (or $node (has "even-if-empty" $words)) (not (hasKey $node $key)) }}{{ $_ := set $node $key (print "v: " (last $words) | fromYaml).v }}{{ end }}
{{- else if eq $change "omitzero" }}
  {{- if not (index $node $key) }}{{ $_ := unset $node $key }}{{ end }}
{{- else }}
  {{- $field := dict "key" $key "value" (index $node $key) "node" $node "words" $words }}{{ $_ := unset $node $key }}
  {{- if and (ne $change "remove") (not (kindIs "invalid" $field.value)) }}
    {{- if ne $change "move" }}{{ include (print "PREFIX.to." $change) $field }}{{ end }}
    {{- range slice $field.words 2 }}{{ include "PREFIX.put" (list $item (splitList "." . | compact) $field.value) }}{{ end }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Merges a value into a dict, at a path. */}}
{{- define "PREFIX.put" }}
{{- $node := index . 0 }}{{ $path := index . 1 }}{{ $value := index . 2 }}
{{- if not $path }}
  {{- range $key, $child := $value }}{{ include "PREFIX.put" (list $node (list $key) $child) }}{{ end }}
{{- else if or (rest $path) (kindIs "map" $value) }}
  {{- if not (kindIs "map" (index $node (first $path))) }}{{ $_ := set $node (first $path) dict }}{{ end }}
  {{- include "PREFIX.put" (list (index $node (first $path)) (rest $path) $value) }}
{{- else }}
  {{- $_ := set $node (first $path) $value }}
{{- end }}
{{- end }}

{{/* Drops the empty values that NEWVERSION refuses. A field marked "keep" means something even when it
is empty, the entries of a "map" stay as they are, and both hold for an "opaque" field. */}}
{{- define "PREFIX.tidy" }}
{{- $node := index . 0 }}{{ $path := index . 1 }}{{ $marks := index . 2 }}
{{- if kindIs "slice" $node }}
  {{- range $node }}{{ include "PREFIX.tidy" (list . (print $path ".[]") $marks) }}{{ end }}
{{- else if kindIs "map" $node }}
  {{- range $key, $value := $node }}
    {{- $mark := get $marks (print $path "." $key) }}
    {{- if has $mark (list "" "keep") }}{{ include "PREFIX.tidy" (list $value (print $path "." $key) $marks) }}{{ end }}
    {{- $isEmpty := and (not $value) (has (kindOf $value) (list "string" "map" "slice")) (has $mark (list "" "map")) }}
    {{- if or $isEmpty (kindIs "invalid" $value) }}{{ $_ := unset $node $key }}{{ end }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Takes YAML and a column. Text that begins in another column belongs to a field that was converted without it. */}}
{{- define "PREFIX.aligned" }}
{{- $start := first . | toString | regexFind "(?m)^ *[^\\s#]" }}
{{- if and $start (ne (len $start) (last . | add1 | int)) }}
  {{- fail (printf "cannot convert to NEWVERSION: this text continues another field:\n%s" (first .)) }}
{{- end }}
{{- end }}
