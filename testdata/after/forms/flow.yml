{kind: KubeadmConfig, spec: {joinConfiguration: {timeouts: {tlsBootstrapSeconds: 60}}}, metadata: {name: pier},
  apiVersion: bootstrap.cluster.x-k8s.io/v1beta2}
