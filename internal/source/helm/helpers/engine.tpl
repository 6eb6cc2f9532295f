{{/*
Written by capi-migrate, format 1.

These templates give the NEWVERSION form of fields that arrive in their OLDVERSION form, from values
or from other templates. Each one that is named after a field takes that field's content, as a
value or as YAML, and lists its changes in the order that they are made:

  CHANGE FROM TO

[] stands for each item of a list, and TO begins at the innermost such item. Delete a template
once nothing includes it.
*/}}

DEFINES
{{/* Takes a list of the fields and their changes. */}}
{{- define "PREFIX" }}
{{- $fields := first . }}
{{- if not (kindIs "string" $fields) }}{{ $fields = toYaml $fields }}{{ end }}
{{- $fields = printf "%s\n" $fields | replace "<no value>" "" }}
{{- $error := "" }}
{{- if last . | trim | hasPrefix "list" }}
  {{- $fields = fromYamlArray $fields }}
  {{- range $fields }}{{ if kindIs "string" . }}{{ $error = . }}{{ end }}{{ end }}
{{- else }}
  {{- $fields = fromYaml $fields }}
  {{- $error = get $fields "Error" }}
{{- end }}
{{- if $error }}{{ fail (printf "cannot convert to NEWVERSION: %s" $error) }}{{ end }}
{{- $marks := dict }}
{{- range last . | trim | splitList "\n" }}
  {{- $words := trim . | splitList " " }}
  {{- if has (first $words) (list "keep" "map" "opaque") }}
    {{- $_ := set $marks (print "." (last $words)) (first $words) }}
  {{- else if eq (first $words) "tidy" }}
    {{- include "PREFIX.tidy" (list $fields "" $marks) }}
  {{- else if rest $words }}
    {{- include "PREFIX.change" (list $fields $fields (index $words 1 | splitList ".") $words) }}
  {{- end }}
{{- end }}
{{- with $fields }}
  {{- $text := toYaml . }}
  {{- $text }}
  {{- if contains "|+" $text }}{{ "\n# Later blank lines are no part of the text above." }}{{ end }}
{{- end }}
{{- end }}

{{/* Follows a path from a node, and makes one change at its end. */}}
{{- define "PREFIX.change" }}
{{- $item := index . 0 }}{{ $node := index . 1 }}{{ $path := index . 2 }}{{ $words := index . 3 }}
{{- $key := first $path }}{{ $change := first $words }}
{{- if and (eq $key "[]") (kindIs "slice" $node) }}
  {{- range $node }}{{ include "PREFIX.change" (list . . (rest $path) $words) }}{{ end }}
{{- else if not (kindIs "map" $node) }}
{{- else if rest $path }}
  {{- include "PREFIX.change" (list $item (index $node $key) (rest $path) $words) }}
{{- else if eq $change "default" }}
  {{- if and $node (not (hasKey $node $key)) }}
    {{- $_ := set $node $key (print "value: " (last $words) | fromYaml).value }}
  {{- end }}
{{- else if eq $change "omitzero" }}
  {{- if not (index $node $key) }}{{ $_ := unset $node $key }}{{ end }}
{{- else if hasKey $node $key }}
  {{- $value := index $node $key }}
  {{- $_ := unset $node $key }}
  {{- if not (kindIs "invalid" $value) }}
BRANCHES
    {{- range slice $words 2 }}
      {{- include "PREFIX.put" (list $item (splitList "." . | compact) $value) }}
    {{- end }}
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

{{/*
Drops the empty values that NEWVERSION refuses. A field marked "keep" means something even when it
is empty, the entries of a "map" stay as they are, and both hold for an "opaque" field.
*/}}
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
