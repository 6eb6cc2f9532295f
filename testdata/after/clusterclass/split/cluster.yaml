apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DockerClusterTemplate
metadata:
  name: split
  namespace: fleet
spec:
  template:
    spec:
      failureDomains:
      - name: north
        controlPlane: true
