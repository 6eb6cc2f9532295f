migrate() { # CRD STORAGE_VERSION SUBRESOURCE
  local crd=$1 storage=$2 found
  found=$(kubectl get crd -o jsonpath='{.spec.versions[?(@.storage==true)].name} {.metadata.resourceVersion}' -- "$crd")
  if [ "${found% *}" != "$storage" ]; then
    echo "stopped: $crd no longer stores $storage. Audit again." >&2
    exit 1
  fi
  patch_all '{{$ops = ", "}}' "$3" "${crd%%.*}.$storage.${crd#*.}" --all-namespaces
  kubectl patch crd --subresource=status --type=merge \
    --patch='{"metadata":{"resourceVersion":"'"${found#* }"'"},"status":{"storedVersions":["'"$storage"'"]}}' -- "$crd" || exit
}
