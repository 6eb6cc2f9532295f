# The least that `capi-migrate audit` needs. Run it with
#   capi-migrate audit --as system:serviceaccount:capi-migrate:audit
# or bind the role to your own user.
apiVersion: v1
kind: Namespace
metadata:
  name: capi-migrate
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: audit
  namespace: capi-migrate
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capi-migrate-audit
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list]
  # RBAC cannot match a group by its ending. Add the groups of providers that have their own.
  - apiGroups:
      - cluster.x-k8s.io
      - addons.cluster.x-k8s.io
      - bootstrap.cluster.x-k8s.io
      - clusterctl.cluster.x-k8s.io
      - controlplane.cluster.x-k8s.io
      - infrastructure.cluster.x-k8s.io
      - ipam.cluster.x-k8s.io
      - operator.cluster.x-k8s.io
      - runtime.cluster.x-k8s.io
    resources: ["*"]
    # RBAC has no verb for a dry run, so whoever holds patch can also write.
    # For a role that only reads, take it out and pass --skip-dry-run.
    verbs: [get, list, patch]
  # For their ownerReferences.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capi-migrate-audit
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capi-migrate-audit
subjects:
  - kind: ServiceAccount
    name: audit
    namespace: capi-migrate
