# The least that `capi-migrate preview` needs. Run it with
#   capi-migrate preview --as system:serviceaccount:capi-migrate:preview PATH
# or bind the role to your own user.
apiVersion: v1
kind: Namespace
metadata:
  name: capi-migrate
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: preview
  namespace: capi-migrate
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capi-migrate-preview
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list]
  # RBAC has no verb for a dry run, so whoever holds patch and create can also write.
  # The dry run of a new object, such as a rotated template, needs both.
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, clusterclasses, machinedeployments, machinepools, machines]
    verbs: [get, list, patch, create]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinedrainrules, machinehealthchecks, machinesets]
    verbs: [get, patch, create]
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [kubeadmcontrolplanes]
    verbs: [list]
  # RBAC cannot match a group by its ending. Add the groups of providers that have their own.
  - apiGroups:
      - addons.cluster.x-k8s.io
      - bootstrap.cluster.x-k8s.io
      - controlplane.cluster.x-k8s.io
      - infrastructure.cluster.x-k8s.io
      - ipam.cluster.x-k8s.io
      - runtime.cluster.x-k8s.io
    resources: ["*"]
    verbs: [get, patch, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capi-migrate-preview
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capi-migrate-preview
subjects:
  - kind: ServiceAccount
    name: preview
    namespace: capi-migrate
