apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DockerClusterTemplate
metadata:
  name: split
  namespace: fleet
spec:
  template:
    spec:
      failureDomains:
        north: {controlPlane: true}
