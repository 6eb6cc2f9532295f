apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DockerCluster
metadata:
  name: harbor
spec:
  controlPlaneEndpoint: {host: "", port: 0}
  failureDomains:
    # The spare rack.
    west: {}
    east: # takes the control plane
      controlPlane: true
status:
  ready: true
  conditions:
  - {type: Ready, status: "True", lastTransitionTime: "2026-03-01T10:00:00Z"}
  failureDomains:
    east: {controlPlane: true}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DockerClusterTemplate
metadata:
  name: harbor
spec:
  template:
    metadata: {}
    spec:
      failureDomains: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DevCluster
metadata:
  name: harbor
spec:
  backend:
    docker:
      failureDomains:
        east:
          attributes: {rack: "1"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DevClusterTemplate
metadata:
  name: harbor
spec:
  template:
    spec:
      backend:
        inMemory: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DockerMachine
metadata:
  name: harbor
  annotations:
    cluster.x-k8s.io/conversion-data: '{"status":{"failureDomain":"east"}}'
spec:
  providerID: ""
status:
  ready: true
  conditions:
  - {type: Ready, status: "True", lastTransitionTime: "2026-03-01T10:00:00Z"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DockerMachineTemplate
metadata:
  name: harbor
spec:
  template:
    spec: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DevMachine
metadata:
  name: harbor
spec:
  backend:
    docker: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DevMachineTemplate
metadata:
  name: harbor
spec:
  template:
    spec:
      backend:
        docker: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DockerMachinePool
metadata:
  name: harbor
spec:
  template: {}
status:
  ready: true
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DockerMachinePoolTemplate
metadata:
  name: harbor
spec:
  template:
    spec:
      template: {}
