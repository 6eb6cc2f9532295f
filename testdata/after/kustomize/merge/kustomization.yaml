resources:
- ../base
patches:
- path: control-plane.yaml
- patch: |-
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachineDeployment
    metadata:
      name: workers
    spec:
      rollout: null
      template:
        spec:
          deletion: null
      deletion: null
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
              - name: max-pods
                value: "250"
