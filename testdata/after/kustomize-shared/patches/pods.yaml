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
          - name: cloud-provider # from the base
            value: external
          - name: max-pods
            value: "250"
          - name: v # from the base
            value: "4"
      preKubeadmCommands:
      - sysctl -w fs.inotify.max_user_instances=1024
