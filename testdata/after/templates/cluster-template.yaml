# Set ${CLUSTER_NAME}; $HOME and $${ESCAPED} are plain text.
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: ${ CLUSTER_NAME }-control-plane
spec:
  replicas: ${CONTROL_PLANE_COUNT:=3}
  version: ${KUBERNETES_VERSION}
  machineTemplate:
    spec:
      deletion:
        nodeDrainTimeoutSeconds: ${DRAIN_SECONDS:=300}
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: ExampleMachineTemplate
        name: ${CLUSTER_NAME}-control-plane
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        certSANs: ${CERT_SANS:=["localhost"]}
        extraArgs:
        - name: feature-gates
          value: ${FEATURE_GATES:=""}
        - name: oidc-issuer-url
          value: https://${ISSUER:=${CLUSTER_NAME}.example.com}
        - name: v
          value: "${LOG_LEVEL:=2}"
    users:
    - name: admin
      sshAuthorizedKeys: [${SSH_KEYS}]
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: ${CLUSTER_NAME}-workers
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: max-pods
            value: ${MAX_PODS}
      preKubeadmCommands:
      - swapoff -a
${EXTRA_COMMANDS}
