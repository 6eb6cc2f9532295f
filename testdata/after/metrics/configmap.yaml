apiVersion: v1
kind: ConfigMap
metadata:
  name: custom-resources
data:
  config.yaml: |
    # For ${FLEET}.
    kind: CustomResourceStateMetrics
    spec:
      resources:
        - groupVersionKind:
            group: controlplane.cluster.x-k8s.io
            kind: KubeadmControlPlane
            version: v1beta2

          metrics:
            - name: info
              each:
                type: Info
                info:
                  labelsFromPath:
                    drain: [spec, machineTemplate, spec, deletion, nodeDrainTimeoutSeconds]
                    namespace: [spec, machineTemplate, infrastructureRef, namespace]
                    profiling: [spec, kubeadmConfigSpec, clusterConfiguration, apiServer, extraArgs, "[name=profiling]", value]
  other: untouched
