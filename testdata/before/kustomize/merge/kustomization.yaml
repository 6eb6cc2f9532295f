resources:
- ../base
patches:
- path: control-plane.yaml
- patch: |-
    apiVersion: cluster.x-k8s.io/v1beta1
    kind: MachineDeployment
    metadata:
      name: workers
    spec:
      strategy: null
      template:
        spec:
          nodeDrainTimeout: null
- target:
    kind: KubeadmConfigTemplate
  patch: |-
    kind: KubeadmConfigTemplate
    metadata:
      name: any
    spec:
      template:
        spec:
          joinConfiguration:
            nodeRegistration:
              kubeletExtraArgs:
                $patch: replace
                max-pods: "250"
