apiVersion: cluster.x-k8s.io/v1beta1
kind: Machine
metadata:
  name: held
spec:
  nodeDrainTimeout: ${DRAIN:=5m}
