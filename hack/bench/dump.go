//go:build unix

package main

import (
	"fmt"
	"io"
	"strings"
)

const dumpedHead = `- apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineDeployment
  metadata:
    annotations:
      machinedeployment.clusters.x-k8s.io/revision: "1"
    creationTimestamp: "2026-03-02T08:00:00Z"
    finalizers:
    - cluster.x-k8s.io/machinedeployment
    generation: 1
    labels:
      cluster.x-k8s.io/cluster-name: harbor
    name: pool-%[1]d
    namespace: fleet
    resourceVersion: "%[1]d"
    uid: 00000000-0000-4000-8000-%012[1]d
  spec:
    clusterName: harbor
    replicas: 3
    selector:
      matchLabels:
        cluster.x-k8s.io/deployment-name: pool-%[1]d
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        labels:
          cluster.x-k8s.io/deployment-name: pool-%[1]d
      spec:
        bootstrap:
          configRef:
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
            kind: KubeadmConfigTemplate
            name: pool-%[1]d
        clusterName: harbor
        infrastructureRef:
          apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
          kind: ExampleMachineTemplate
          name: pool-%[1]d
        nodeDrainTimeout: 10m0s
        version: v1.33.2
  status:
    observedGeneration: 1
    phase: Running
    replicas: 3
    v1beta2:
      availableReplicas: 3
      conditions:
`

const dumpedCondition = `      - lastTransitionTime: "2026-03-02T08:10:00Z"
        message: ""
        observedGeneration: 1
        reason: %s
        status: "%s"
        type: %s
`

// dump is what `kubectl get machinedeployments -o yaml` writes.
func dump(n int) input {
	return input{name: fmt.Sprintf("A dump of %d MachineDeployments", n), each: func(create func(string) io.Writer) {
		w := create("list.yaml")
		put(w, "apiVersion: v1\nitems:\n")
		for i := range n {
			put(w, dumpedHead, i)
			for _, holds := range []string{"Available", "MachinesReady", "MachinesUpToDate"} {
				put(w, dumpedCondition, holds, "True", holds)
			}
			for other := range strings.FieldsSeq("RollingOut Remediating ScalingDown ScalingUp Paused Deleting") {
				put(w, dumpedCondition, "Not"+other, "False", other)
			}
		}
		put(w, "kind: List\nmetadata:\n  resourceVersion: \"\"\n")
	}}
}
