//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// input is a tree of files. It is streamed to disk, because Linux counts this process's memory
// into the peak of those that it starts.
type input struct {
	name string
	each func(create func(name string) io.Writer)
	// status is what convert must exit with.
	status int
}

func (in input) write(dir string) {
	check(os.RemoveAll(dir))
	finish := func() {}
	in.each(func(name string) io.Writer {
		finish()
		check(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		file := must(os.Create(filepath.Join(dir, name)))
		buffered := bufio.NewWriter(file)
		finish = func() { check(buffered.Flush()); check(file.Close()) }
		return buffered
	})
	finish()
}

func put(w io.Writer, format string, args ...any) { must(fmt.Fprintf(w, format, args...)) }

const deployment = `apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: pool-%[1]d
spec:
  clusterName: harbor
  replicas: 3
  selector: {}
  template:
    spec:
      clusterName: harbor
      version: v1.33.2
      nodeDrainTimeout: 10m
      bootstrap:
        configRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
          kind: KubeadmConfigTemplate
          name: pool-%[1]d
      infrastructureRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: ExampleMachineTemplate
        name: pool-%[1]d
`

const kubelet = `apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata:
  name: node
spec:
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
`

func documents(n int) input {
	return input{name: fmt.Sprintf("%d MachineDeployments in a stream", n), each: func(create func(string) io.Writer) {
		w := create("fleet.yaml")
		for i := range n {
			put(w, "---\n"+deployment, i)
		}
	}}
}

const perFile = 5

func files(n int) input {
	name := fmt.Sprintf("%d files of %d MachineDeployments", n, perFile)
	return input{name: name, each: func(create func(string) io.Writer) {
		for i := range n {
			w := create(fmt.Sprintf("team-%d/cluster-%d.yaml", i/50, i))
			for j := range perFile {
				put(w, "---\n"+deployment, j)
			}
		}
	}}
}

func listItems(n int) input {
	item := "- " + strings.ReplaceAll(strings.TrimSpace(deployment), "\n", "\n  ") + "\n"
	return input{name: fmt.Sprintf("%d items of one List", n), each: func(create func(string) io.Writer) {
		w := create("list.yaml")
		put(w, "apiVersion: v1\nitems:\n")
		for i := range n {
			put(w, item, i)
		}
		put(w, "kind: List\n")
	}}
}

// arguments has more of them than v1beta2 allows, so the object is refused, but only in the last step.
func arguments(n int) input {
	return input{name: fmt.Sprintf("%d arguments in one map", n), status: 1, each: func(create func(string) io.Writer) {
		w := create("config.yaml")
		put(w, "%s", kubelet)
		for i := range n {
			put(w, "        flag-%d: \"%d\" # why %d\n", i*7919%n, i, i)
		}
	}}
}

func overlays(n int) input {
	return input{name: fmt.Sprintf("%d overlays on one base", n), each: func(create func(string) io.Writer) {
		put(create("base/kustomization.yaml"), "resources:\n- node.yaml\n")
		put(create("base/node.yaml"), "%s        cloud-provider: external\n", kubelet)
		for i := range n {
			site := fmt.Sprintf("site-%d/", i)
			put(create(site+"kustomization.yaml"), "resources:\n- ../base\npatches:\n- path: patch.yaml\n")
			put(create(site+"patch.yaml"), "%s        max-pods: \"%d\"\n", kubelet, i)
		}
	}}
}

func monorepo(n int) input {
	extensions := []string{".go", ".yaml", ".md", ".json", ".ts"}
	filler := strings.Repeat("setting: a line of some other project\n", 50)
	return input{name: fmt.Sprintf("%d unrelated files and 5 clusters", n), each: func(create func(string) io.Writer) {
		for i := range n {
			name := fmt.Sprintf("app-%d/part-%d/file-%d%s", i/1000, i/25, i, extensions[i%len(extensions)])
			put(create(name), "%s", filler)
		}
		files(5).each(create)
	}}
}
