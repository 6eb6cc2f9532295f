//go:build unix

package main

import (
	"fmt"
	"io"
	"strings"
)

const classHead = `apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata:
  name: harbor
spec:
  infrastructure:
    ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: ExampleClusterTemplate, name: harbor}
  controlPlane:
    ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: harbor}
`

const classPatch = `  - name: option-%[1]d
    enabledIf: '{{ if .option%[1]d }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
`

const kubeadm = "/spec/template/spec/kubeadmConfigSpec"

// The operations of a class's patches. The arguments sort between those of the template.
const (
	addsCommand = `      - op: add
        path: ` + kubeadm + `/preKubeadmCommands/-
        valueFrom:
          template: enable-%[1]d {{ .option%[1]d }}
`
	setsArgument = `      - op: add
        path: ` + kubeadm + `/clusterConfiguration/apiServer/extraArgs/flag-%[1]d
        valueFrom:
          variable: option%[1]d
`
)

const controlPlaneTemplate = `apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata:
  name: harbor
spec:
  template:
    spec:
      kubeadmConfigSpec:
        preKubeadmCommands: [swapoff -a]
        clusterConfiguration:
          apiServer:
            extraArgs:
              cloud-provider: external
              profiling: "false"
`

const cluster = `apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: harbor
spec:
  topology:
    class: harbor
    version: v1.33.2
    variables:
    - {name: option0, value: site-%d}
`

// class is a class with a variable for each patch, its template, and the Cluster of one site.
func class(patches int, operation string, site int) string {
	w := &strings.Builder{}
	put(w, classHead+"  variables:\n")
	for i := range patches {
		put(w, "  - {name: option%d, required: false, schema: {openAPIV3Schema: {type: string}}}\n", i)
	}
	put(w, "  patches:\n")
	for i := range patches {
		put(w, classPatch+operation, i)
	}
	put(w, "---\n"+controlPlaneTemplate+"---\n"+cluster, site)
	return w.String()
}

// oneClass has a kustomization only so that kustomize can be timed on it.
func oneClass(name, text string) input {
	return input{name: name, each: func(create func(string) io.Writer) {
		put(create("kustomization.yaml"), "resources:\n- class.yaml\n")
		put(create("class.yaml"), "%s", text)
	}}
}

func classPatches(n int) input {
	return oneClass(fmt.Sprintf("%d patches in a class", n), class(n, addsCommand, 0))
}

func classArguments(n int) input {
	return oneClass(fmt.Sprintf("%d argument patches in a class", n), class(n, setsArgument, 0))
}

// patchesInFleet is the size of the class that a fleet shares.
const patchesInFleet = 3

func classCopies(n int) input {
	return input{name: fmt.Sprintf("%d copies of a class", n), each: func(create func(string) io.Writer) {
		for i := range n {
			inNamespace := fmt.Sprintf("metadata:\n  namespace: site-%d\n", i)
			text := strings.ReplaceAll(class(patchesInFleet, setsArgument, i), "metadata:\n", inNamespace)
			put(create(fmt.Sprintf("site-%d/kustomization.yaml", i)), "resources:\n- class.yaml\n")
			put(create(fmt.Sprintf("site-%d/class.yaml", i)), "%s", text)
		}
	}}
}

const siteOverlay = `namespace: site-%[1]d
resources:
- ../base
patches:
- target: {kind: Cluster}
  patch: |
    - {op: replace, path: /spec/topology/variables/0/value, value: site-%[1]d}
- target: {kind: KubeadmControlPlaneTemplate}
  patch: |
    - {op: add, path: ` + kubeadm + `/clusterConfiguration/controllerManager, value: {extraArgs: {v: "2"}}}
`

func classOverlays(n int) input {
	return input{name: fmt.Sprintf("%d overlays on a class", n), each: func(create func(string) io.Writer) {
		put(create("base/kustomization.yaml"), "resources:\n- class.yaml\n")
		put(create("base/class.yaml"), "%s", class(patchesInFleet, setsArgument, 0))
		for i := range n {
			put(create(fmt.Sprintf("site-%d/kustomization.yaml", i)), siteOverlay, i)
		}
	}}
}
