apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata:
  name: heron
spec:
  references:
  - patchesFrom: {apiVersion: v1, kind: ConfigMap, name: pond, fieldPath: data.class}
    toFieldPath: spec.topology.class
  forProvider:
    manifest:
      apiVersion: cluster.x-k8s.io/v1beta1
      kind: Cluster
      metadata: {name: heron}
      spec:
        topology: {class: small, version: v1.33.1}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata:
  name: left-for-its-readiness
spec:
  readiness: {policy: DeriveFromObject}
  forProvider:
    manifest:
      apiVersion: cluster.x-k8s.io/v1beta1
      kind: Cluster
      metadata: {name: egret}
      spec: {paused: true}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata:
  name: half-migrated
spec:
  references:
  - patchesFrom: {apiVersion: v1, kind: ConfigMap, name: pond, fieldPath: data.class}
    toFieldPath: spec.topology.class
  forProvider:
    manifest:
      apiVersion: cluster.x-k8s.io/v1beta2
      kind: Cluster
      metadata: {name: crane}
      spec:
        topology: {classRef: {name: small}, version: v1.33.1}
