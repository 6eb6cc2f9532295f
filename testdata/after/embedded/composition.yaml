apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: pond
spec:
  compositeTypeRef: {apiVersion: example.test/v1, kind: XPond}
  mode: Pipeline
  pipeline:
  - step: render
    input:
      patchSets:
      - name: name
        patches:
        - fromFieldPath: metadata.name
          toFieldPath: spec.forProvider.manifest.metadata.name
      resources:
      - name: cluster
        base:
          apiVersion: kubernetes.crossplane.io/v1alpha2
          kind: Object
          spec:
            forProvider:
              manifest:
                apiVersion: cluster.x-k8s.io/v1beta2
                kind: Cluster
                spec:
                  infrastructureRef:
                    apiGroup: infrastructure.cluster.x-k8s.io
                    kind: PondCluster
                  topology:
                    version: v1.33.1
        patches:
        - {type: PatchSet, patchSetName: name}
        - fromFieldPath: spec.size
          toFieldPath: spec.forProvider.manifest.spec.topology.classRef.name
        - fromFieldPath: metadata.name
          toFieldPath: spec.forProvider.manifest.spec.infrastructureRef.name
        - fromFieldPath: spec.team
          toFieldPath: spec.forProvider.manifest.metadata.labels[example.test/team]
        - type: ToCompositeFieldPath
          fromFieldPath: status.atProvider.manifest.status.initialization.controlPlaneInitialized
          toFieldPath: status.controlPlaneReady
      - name: config
        base:
          apiVersion: kubernetes.crossplane.io/v1alpha2
          kind: Object
          spec:
            forProvider:
              manifest:
                apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
                kind: KubeadmConfig
                spec:
                  joinConfiguration:
                    nodeRegistration:
                      kubeletExtraArgs:
                      - name: cloud-provider
                        value: external
                      - name: node-labels
                        value: pool=a
        patches:
        - fromFieldPath: spec.labels
          toFieldPath: spec.forProvider.manifest.spec.joinConfiguration.nodeRegistration.kubeletExtraArgs[1].value
      - name: left-for-its-duration
        base:
          apiVersion: kubernetes.crossplane.io/v1alpha2
          kind: Object
          spec:
            forProvider:
              manifest:
                apiVersion: cluster.x-k8s.io/v1beta1
                kind: MachineHealthCheck
                spec: {clusterName: heron, selector: {}, maxUnhealthy: 40%}
        patches:
        - fromFieldPath: spec.timeout
          toFieldPath: spec.forProvider.manifest.spec.nodeStartupTimeout
