apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: workers
spec:
  clusterName: ${CLUSTER_NAME}
  selector:
    matchLabels: {}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      deletePolicy: Oldest
      maxSurge: 1
  template:
    spec:
      clusterName: ${CLUSTER_NAME}
      nodeDrainTimeout: 5m
      bootstrap:
        configRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
          kind: KubeadmConfigTemplate
          name: workers
      infrastructureRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AcmeMachineTemplate
        name: workers
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata:
  name: workers
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
            cloud-provider: external
            node-labels: pool=$(POOL)
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AcmeMachineTemplate
metadata:
  name: workers
spec: {size: small}
