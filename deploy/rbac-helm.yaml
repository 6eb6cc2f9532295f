# Lets `capi-migrate audit --helm-releases` read Helm's release records, which hold each release's
# values. The audit keeps and prints none of them. RBAC cannot select Secrets by their type, so whoever
# holds this role can read every Secret: delete the binding after the audit.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capi-migrate-audit-helm
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capi-migrate-audit-helm
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capi-migrate-audit-helm
subjects:
  - kind: ServiceAccount
    name: audit
    namespace: capi-migrate
