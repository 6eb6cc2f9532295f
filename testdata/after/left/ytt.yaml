#@ load("@ytt:data", "data")
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata:
  name: #@ data.values.name
spec:
  joinConfiguration:
    discovery:
      timeout: 1m
