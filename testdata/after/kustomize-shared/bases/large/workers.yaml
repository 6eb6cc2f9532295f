apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: workers
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: cloud-provider
            value: external
          - name: eviction-hard
            value: memory.available<1Gi
          - name: node-labels
            value: size=large
      files:
      - {path: /etc/large, content: "1"}
