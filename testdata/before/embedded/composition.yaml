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
                apiVersion: cluster.x-k8s.io/v1beta1
                kind: Cluster
                spec:
                  infrastructureRef:
                    apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
                    kind: PondCluster
                  topology:
                    version: v1.33.1
        patches:
        - {type: PatchSet, patchSetName: name}
        - fromFieldPath: spec.size
          toFieldPath: spec.forProvider.manifest.spec.topology.class
        - fromFieldPath: metadata.name
          toFieldPath: spec.forProvider.manifest.spec.infrastructureRef.name
        - fromFieldPath: spec.namespace
          toFieldPath: spec.forProvider.manifest.spec.infrastructureRef.namespace
        - fromFieldPath: spec.team
          toFieldPath: spec.forProvider.manifest.metadata.labels[example.test/team]
        - type: ToCompositeFieldPath
          fromFieldPath: status.atProvider.manifest.status.controlPlaneReady
          toFieldPath: status.controlPlaneReady
      - name: config
        base:
          apiVersion: kubernetes.crossplane.io/v1alpha2
          kind: Object
          spec:
            forProvider:
              manifest:
                apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
                kind: KubeadmConfig
                spec:
                  joinConfiguration:
                    nodeRegistration:
                      kubeletExtraArgs:
                        node-labels: pool=a
                        cloud-provider: external
        patches:
        - fromFieldPath: spec.labels
          toFieldPath: spec.forProvider.manifest.spec.joinConfiguration.nodeRegistration.kubeletExtraArgs[node-labels]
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
