apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  name: every-machine
spec:
  clusterName: a
  selector: {}
