version: v1.33.1
network: {}
infrastructureVersion: infrastructure.cluster.x-k8s.io/v1beta1
controlPlane:
  drainTimeout: 10m
  oidc: ""
  profiling: false
  schedulerArgs: {}
  commands: []
pools:
  general:
    replicas: 3
    kubeletArgs:
      max-pods: "110"
    strategy:
      rollingUpdate:
        maxSurge: 1
bastion: false
health:
  enabled: true
