drop() { # CRD SELECTION...
  local served
  served=$(kubectl get crd -o go-template='{{range .spec.versions}}
    {{- if .served}} "{{$.spec.group}}/{{.name}}"{{end}}{{end}}' -- "$1") || exit
  patch_all '{{$live := false}}{{range .metadata.managedFields}}
    {{- if eq .apiVersion'"$served"'}}{{$live = true}}{{end}}{{end}}
    {{- range $i, $_ := .metadata.managedFields}}{{if not (eq .apiVersion'"$served"')}}
    {{- $at := printf "/metadata/managedFields/%d" $i}}
    {{- $op := printf `{"op":"remove","path":"%s"}` $at}}
    {{- if not (or $live $i)}}
    {{- $op = printf `{"op":"add","path":"%s/apiVersion","value":%q},` $at $o.apiVersion}}
    {{- $op = printf `%s{"op":"add","path":"%s/fieldsV1","value":{"f:metadata":{"f:name":{}}}}` $op $at}}
    {{- end}}
    {{- $ops = printf `,{"op":"test","path":"%s/apiVersion","value":%q},%s%s` $at .apiVersion $op $ops}}
    {{- end}}{{end}}' '' "$@"
}
