apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata:
    name: pier
spec:
    preKubeadmCommands:
        - echo café
    joinConfiguration:
        nodeRegistration:
            kubeletExtraArgs:
                max-pods: "50" # kpt-set: ${max-pods}
                image: pause:3.10 # {"$imagepolicy": "flux-system:pause"}
