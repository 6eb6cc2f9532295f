kind: CustomResourceStateMetrics
spec:
  resources:
  - groupVersionKind: {group: cluster.x-k8s.io, kind: MachineDeployment, version: v1beta2}
    metricNamePrefix: pool
    labelsFromPath:
      name: [metadata, name]
      infrastructure: [spec, template, spec, infrastructureRef, apiGroup]
    metrics:
    - name: max_surge
      each:
        type: Gauge
        gauge:
          path:
          - spec
          - rollout
          - strategy # moves
          - rollingUpdate
          - maxSurge
    - name: ready
      each:
        type: Gauge
        gauge:
          path: [status, deprecated, v1beta1, readyReplicas]
          nilIsZero: true
    - name: condition
      each:
        type: StateSet
        stateSet:
          path: ["status", "conditions"]
          valueFrom: [status]
          labelName: status
          list: ["True", "False", Unknown]
          labelsFromPath:
            type: [type]
    - name: info
      each:
        type: Info
        info:
          path: [spec]
          labelsFromPath:
            type: [rollout, strategy, type]
            order: [deletion, order]
  # A provider's v1beta1 is its own.
  - groupVersionKind: {group: infrastructure.cluster.x-k8s.io, kind: ExampleMachine, version: v1beta1}
    metrics:
    - name: ready
      each: {type: Gauge, gauge: {path: [status, ready]}}
  # The keys of a map became names in a list, which no path can undo.
  - groupVersionKind: {group: cluster.x-k8s.io, kind: Cluster, version: v1beta1}
    metrics:
    - name: domain
      each: {type: Info, info: {path: [status, failureDomains], labelFromKey: domain}}
  # Only the version was changed by hand.
  - groupVersionKind: {group: cluster.x-k8s.io, kind: MachineHealthCheck, version: v1beta2}
    metrics:
    - name: max_unhealthy
      each: {type: Gauge, gauge: {path: [spec, remediation, triggerIf, unhealthyLessThanOrEqualTo]}}
