apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DockerCluster
metadata:
  name: harbor
spec:
  failureDomains:
  - name: east # takes the control plane
    controlPlane: true
  # The spare rack.
  - name: west
    controlPlane: false
status:
  initialization:
    provisioned: true
  deprecated:
    v1beta1:
      conditions:
      - {type: Ready, status: "True", lastTransitionTime: "2026-03-01T10:00:00Z"}
  failureDomains:
  - name: east
    controlPlane: true
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DockerClusterTemplate
metadata:
  name: harbor
spec:
  template:
    spec: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevCluster
metadata:
  name: harbor
spec:
  backend:
    docker:
      failureDomains:
      - name: east
        controlPlane: false
        attributes: {rack: "1"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevClusterTemplate
metadata:
  name: harbor
spec:
  template:
    spec:
      backend:
        inMemory: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DockerMachine
metadata:
  name: harbor
spec: {}
status:
  initialization:
    provisioned: true
  deprecated:
    v1beta1:
      conditions:
      - {type: Ready, status: "True", lastTransitionTime: "2026-03-01T10:00:00Z"}
  failureDomain: east
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DockerMachineTemplate
metadata:
  name: harbor
spec:
  template:
    spec: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachine
metadata:
  name: harbor
spec:
  backend:
    docker: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachineTemplate
metadata:
  name: harbor
spec:
  template:
    spec:
      backend:
        docker: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DockerMachinePool
metadata:
  name: harbor
spec:
  template: {}
status:
  ready: true
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DockerMachinePoolTemplate
metadata:
  name: harbor
spec:
  template:
    spec:
      template: {}
