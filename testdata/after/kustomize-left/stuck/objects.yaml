apiVersion: cluster.x-k8s.io/v1beta1
kind: Machine
metadata:
  name: held
spec:
  clusterName: demo
  bootstrap: {dataSecretName: held}
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AcmeMachine, name: held}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: free
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: v
            value: "2"
