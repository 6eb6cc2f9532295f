apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata:
    name: pier
spec:
    preKubeadmCommands:
        - echo café
    joinConfiguration:
        nodeRegistration:
            kubeletExtraArgs:
                - name: image
                  value: pause:3.10 # {"$imagepolicy": "flux-system:pause"}
                - name: max-pods
                  value: "50" # kpt-set: ${max-pods}