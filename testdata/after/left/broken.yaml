apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata:
  name: fine
spec:
  joinConfiguration:
    discovery:
      timeout: 1m
---
kind: Secret
metadata:
  name: a
   namespace: b
