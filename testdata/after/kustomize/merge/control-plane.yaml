apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: ${CLUSTER_NAME}-control-plane
spec:
  rollout:
    strategy:
      rollingUpdate:
        maxSurge: 0
      type: RollingUpdate
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
        - name: audit-log-maxage # from the base
          value: "30"
        # Single sign-on.
        - name: oidc-client-id
          value: ${OIDC_CLIENT}
    initConfiguration:
      timeouts:
        controlPlaneComponentHealthCheckSeconds: 600
    joinConfiguration:
      timeouts:
        controlPlaneComponentHealthCheckSeconds: 600
