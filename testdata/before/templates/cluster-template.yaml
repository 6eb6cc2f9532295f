# Set ${CLUSTER_NAME}; $HOME and $${ESCAPED} are plain text.
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata:
  name: ${ CLUSTER_NAME }-control-plane
spec:
  replicas: ${CONTROL_PLANE_COUNT:=3}
  version: ${KUBERNETES_VERSION}
  machineTemplate:
    nodeDrainTimeout: "${DRAIN_SECONDS:=300}s"
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/${PROVIDER_VERSION}
      kind: ExampleMachineTemplate
      name: ${CLUSTER_NAME}-control-plane
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        certSANs: ${CERT_SANS:=["localhost"]}
        extraArgs:
          v: ${LOG_LEVEL:=2}
          feature-gates: ${FEATURE_GATES:=""}
          oidc-issuer-url: https://${ISSUER:=${CLUSTER_NAME}.example.com}
    users:
    - name: admin
      sshAuthorizedKeys: [${SSH_KEYS}]
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata:
  name: ${CLUSTER_NAME}-workers
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
            max-pods: ${MAX_PODS}
      preKubeadmCommands:
      - swapoff -a
${EXTRA_COMMANDS}
