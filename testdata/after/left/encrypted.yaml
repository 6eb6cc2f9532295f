apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata:
  name: encrypted
spec:
  joinConfiguration:
    discovery:
      timeout: 1m
sops:
  mac: ENC[AES256_GCM,data:AAAA,type:str]
