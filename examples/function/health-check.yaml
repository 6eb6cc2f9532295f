apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineHealthCheck
metadata:
  name: workers
spec:
  clusterName: harbor
  selector:
    matchLabels:
      pool: workers
  maxUnhealthy: 40%
  nodeStartupTimeout: 10m
