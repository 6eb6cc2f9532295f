{kind: KubeadmConfig, spec: {joinConfiguration: {discovery: {timeout: 1m}}, files: []}, metadata: {name: pier},
  apiVersion: bootstrap.cluster.x-k8s.io/v1beta1}
