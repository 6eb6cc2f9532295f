# Each of these was moved to v1beta2 by hand, and not all the way.
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: demo
spec:
  version: ${KUBERNETES_VERSION}
  machineTemplate:
    spec:
      deletion:
        # The new name, in the old place.
        nodeDrainTimeoutSeconds: ${DRAIN_SECONDS:=60}
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: ExampleMachineTemplate
        name: demo
  rollout:
    strategy: # surge by one
      rollingUpdate:
        maxSurge: 1
      type: RollingUpdate
  kubeadmConfigSpec:
    initConfiguration:
      nodeRegistration:
        kubeletExtraArgs:
        - name: cloud-provider
          value: external # out of tree
        - name: max-pods
          value: "200"
    joinConfiguration:
      controlPlane: {}
      nodeRegistration:
        kubeletExtraArgs:
        - name: cloud-provider
          value: external
        - name: max-pods
          value: "200"
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  name: old-names-in-new-places
spec:
  clusterName: demo
  selector: {}
  checks:
    nodeStartupTimeoutSeconds: 600
    unhealthyNodeConditions:
    - {type: Ready, status: Unknown, timeoutSeconds: 300}
    - {type: Ready, status: "False", timeoutSeconds: 120}
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: 40%
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: set-twice-alike
spec:
  topology:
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
  - name: a
    controlPlane: false
  - name: b
    controlPlane: true
