# Lets the audit check the ownerReferences of Secrets after the upgrade. It asks only for their
# metadata, but RBAC cannot grant that alone: whoever holds this role can read every Secret.
# To do without it, pass --skip-secrets.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capi-migrate-audit-secrets
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capi-migrate-audit-secrets
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capi-migrate-audit-secrets
subjects:
  - kind: ServiceAccount
    name: audit
    namespace: capi-migrate
