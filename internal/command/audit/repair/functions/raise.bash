raise() { # RESOURCE SELECTION...
  patch_all '{{range $i, $_ := .metadata.ownerReferences}}{{$new := ""}}'"$moves"'{{if $new}}
    {{- $at := printf "/metadata/ownerReferences/%d" $i}}
    {{- $ops = printf `%s,{"op":"test","path":"%s/apiVersion","value":%q}` $ops $at .apiVersion}}
    {{- $ops = printf `%s,{"op":"test","path":"%s/kind","value":%q}` $ops $at .kind}}
    {{- $ops = printf `%s,{"op":"replace","path":"%s/apiVersion","value":%q}` $ops $at $new}}
    {{- end}}{{end}}' '' "$@"
}
