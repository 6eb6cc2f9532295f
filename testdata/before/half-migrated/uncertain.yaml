# Nothing here changes.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: set-twice-differently
spec:
  topology:
    class: old
    classRef:
      name: new
    version: v1.34.0
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  name: variable-holds-a-duration
spec:
  clusterName: demo
  selector: {}
  maxUnhealthy: 1
  checks:
    nodeStartupTimeoutSeconds: ${STARTUP:=10m}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata:
  name: only-warnings
spec:
  preKubeadmCommand: [sync]
  format: shell
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata:
  name: argument-twice
spec:
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - {name: v, value: "2"}
      - {name: v, value: "4"}
---
# capi-migrate: ignore half-migrated -- a test wants it refused
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ignored
spec:
  topology: {class: demo, version: v1.34.0}
---
# Converted, it would look half migrated, and the next run would turn the timeout on.
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineHealthCheck
metadata:
  name: new-name-under-the-old-label
spec:
  clusterName: demo
  selector: {}
  nodeStartupTimeoutSeconds: 600
