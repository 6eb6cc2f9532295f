apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata:
  name: {{ .Name }}
spec:
  joinConfiguration:
    discovery:
      timeout: 1m
