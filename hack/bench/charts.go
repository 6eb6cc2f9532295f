//go:build unix

package main

import (
	"fmt"
	"io"
)

// writeChart writes a chart in which each value, if it is set, gives the kubelet an argument.
func writeChart(create func(string) io.Writer, name string, values int) {
	put(create(name+"/Chart.yaml"), "apiVersion: v2\nname: %s\nversion: 1.0.0\n", name)
	w := create(name + "/values.yaml")
	for i := range values {
		put(w, "option%03d: \"\"\n", i)
	}
	w = create(name + "/templates/node.yaml")
	put(w, "%s        cloud-provider: external\n", kubelet)
	for i := range values {
		put(w, "        {{- if .Values.option%03[1]d }}\n", i)
		put(w, "        flag-%03[1]d: {{ .Values.option%03[1]d | quote }}\n        {{- end }}\n", i)
	}
}

func chartValues(n int) input {
	return input{name: fmt.Sprintf("%d optional values in a chart", n), each: func(create func(string) io.Writer) {
		writeChart(create, "node", n)
	}}
}

func charts(n int) input {
	const values = 4
	name := fmt.Sprintf("%d charts with %d optional values", n, values)
	return input{name: name, each: func(create func(string) io.Writer) {
		for i := range n {
			writeChart(create, fmt.Sprint("node-", i), values)
		}
	}}
}
