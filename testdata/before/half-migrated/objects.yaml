# Each of these was moved to v1beta2 by hand, and not all the way.
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: demo
spec:
  version: ${KUBERNETES_VERSION}
  machineTemplate:
    # The new name, in the old place.
    nodeDrainTimeoutSeconds: ${DRAIN_SECONDS:=60}
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleMachineTemplate
      name: demo
      namespace: default
  rolloutStrategy: # surge by one
    rollingUpdate:
      maxSurge: 1
  kubeadmConfigSpec:
    files: []
    clusterConfiguration:
      networking:
        dnsDomain: cluster.local
    initConfiguration:
      nodeRegistration:
        kubeletExtraArgs:
          max-pods: 200
          cloud-provider: external # out of tree
    joinConfiguration:
      controlPlane: {}
      nodeRegistration:
        kubeletExtraArgs:
        - cloud-provider: external
        - name: max-pods
          value: 200
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  name: old-names-in-new-places
spec:
  clusterName: demo
  selector: {}
  checks:
    nodeStartupTimeoutSeconds: 10m
    unhealthyConditions:
    - {type: Ready, status: Unknown, timeout: 5m}
    - {type: Ready, status: "False", timeoutSeconds: 120}
  remediation:
    maxUnhealthy: 40%
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: set-twice-alike
spec:
  topology:
    class: demo
    classRef:
      name: demo
    version: v1.34.0
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DockerCluster
metadata:
  name: demo
spec:
  failureDomains:
    b: {controlPlane: true}
    a: {controlPlane: false}
