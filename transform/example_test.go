package transform_test

import (
	"fmt"
	"os"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio"

	"github.com/capi-migrate/capi-migrate/transform"
)

func run(manifests string) error {
	return kio.Pipeline{
		Inputs:  []kio.Reader{&kio.ByteReader{Reader: strings.NewReader(manifests)}},
		Filters: []kio.Filter{transform.Filter{}},
		Outputs: []kio.Writer{kio.ByteWriter{Writer: os.Stdout}},
	}.Execute()
}

func ExampleFilter() {
	err := run(`
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: quay
spec:
  topology:
    class: standard # shared by the fleet
    version: v1.33.2
`)
	fmt.Println(err)
	// Output:
	// apiVersion: cluster.x-k8s.io/v1beta2
	// kind: Cluster
	// metadata:
	//   name: quay
	// spec:
	//   topology:
	//     classRef:
	//       name: standard # shared by the fleet
	//     version: v1.33.2
	// <nil>
}

// Without a Report function, an object that is left fails the pipeline.
func ExampleFilter_left() {
	fmt.Println(run(`{apiVersion: cluster.x-k8s.io/v1alpha4, kind: Cluster, metadata: {name: quay}}`))
	// Output:
	// Cluster quay: cluster.x-k8s.io/v1alpha4 cannot be converted: only v1beta1 can (unsupported-version)
}
