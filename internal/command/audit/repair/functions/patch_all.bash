# Sends each selected object the JSON patch that a template puts in $ops, if it puts any.
patch_all() { # TEMPLATE SUBRESOURCE RESOURCE SELECTION...
  local state='{{or .metadata.generation 0}},{{not .metadata.managedFields}}' subresource=$2 resource=$3
  local rows='{{range $o := .items}}{{$ops := ""}}'$1'{{if $ops}}{{or .metadata.namespace "-"}} '
  rows+='{{.metadata.name}} '$state' [{{slice $ops 1}}]{{"\n"}}{{end}}{{end}}'
  kubectl get -o go-template="$rows" "${@:4}" -- "$resource" | while read -r namespace name before patch; do
    set -- --field-manager=capi-migrate --subresource="$subresource" --type=json --patch="$patch" \
      --namespace="$namespace" -- "$resource" "$name"
    after=$(kubectl patch --dry-run=server -o go-template="$state" "$@" </dev/null) || exit
    if [ "$after" != "$before" ]; then
      echo "stopped: $resource $namespace/$name has just changed, or a patch would change its spec or wipe" \
        "its managedFields. Audit again." >&2
      exit 1
    fi
    kubectl patch "$@" </dev/null || exit
  done || exit
}
