apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: workers
spec:
  clusterName: ${CLUSTER_NAME}
  selector: {}
  rollout:
    strategy:
      type: RollingUpdate
      rollingUpdate:
        maxSurge: 1
  deletion:
    order: Oldest
  template:
    spec:
      clusterName: ${CLUSTER_NAME}
      deletion:
        nodeDrainTimeoutSeconds: 300
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: workers
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: AcmeMachineTemplate
        name: workers
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: workers
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: cloud-provider
            value: external
          - name: node-labels
            value: pool=$(POOL)
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AcmeMachineTemplate
metadata:
  name: workers
spec: {size: small}
