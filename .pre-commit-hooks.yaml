# Both hooks look at the whole repository, because a patch is only right together with its base.
- id: capi-migrate-check
  name: Check for Cluster API v1beta1
  description: Fail while anything is at v1beta1 or half migrated.
  entry: capi-migrate check
  args: [.]
  language: golang
  files: \.(ya?ml|json|tpl)$
  pass_filenames: false
- id: capi-migrate-convert
  name: Convert Cluster API v1beta1 to v1beta2
  description: Rewrite what is still at v1beta1.
  entry: capi-migrate convert
  args: [.]
  language: golang
  files: \.(ya?ml|json|tpl)$
  pass_filenames: false
