release() { # RESOURCE SELECTION...
  patch_all '{{range $i, $_ := .metadata.managedFields}}
    {{- if and (eq .manager "before-first-apply") (index .fieldsV1 "f:spec")}}
    {{- $at := printf "/metadata/managedFields/%d" $i}}
    {{- $ops = printf `%s,{"op":"test","path":"%s/manager","value":%q}` $ops $at .manager}}
    {{- $ops = printf `%s,{"op":"add","path":"%s/fieldsV1","value":{"f:metadata":{"f:name":{}}}}` $ops $at}}
    {{- end}}{{end}}' '' "$@"
}
