apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata:
  name: main
spec:
  version: v1.33.1
  machineTemplate:
    nodeDrainTimeout: 2m
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AcmeMachineTemplate
      name: main
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
          audit-log-maxage: "30"
          profiling: "false"
      controllerManager: {}
    initConfiguration:
      nodeRegistration:
        kubeletExtraArgs:
          cloud-provider: external
