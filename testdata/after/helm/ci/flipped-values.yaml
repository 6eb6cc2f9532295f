network:
  pods:
    cidrBlocks: [10.0.0.0/16]
controlPlane:
  drainTimeout: ""
  oidc: https://login.example.test
  profiling: true
  schedulerArgs:
    v: "2"
    bind-address: 0.0.0.0
  commands: [swapoff -a]
pools:
  gpu:
    replicas: 1
    drainMinutes: 45
    kubeletArgs: {}
    strategy:
      rollingUpdate:
        deletePolicy: Oldest
      remediation:
        maxInFlight: 1
health:
  enabled: false
