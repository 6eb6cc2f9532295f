claim() { # PATCH RESOURCE SELECTION...
  patch_all '{{range .metadata.managedFields}}
    {{- if and (eq .operation "Apply") (eq (print .fieldsV1) "map[f:metadata:map[f:name:map[]]]")}}
    {{- $ops = `,'"$1"'`}}{{end}}{{end}}' '' "${@:2}"
}
