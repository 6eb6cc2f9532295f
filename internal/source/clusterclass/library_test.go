package clusterclass

import (
	"reflect"
	"testing"
)

func TestEachClusterIsPairedWithSomeTemplate(t *testing.T) {
	in := func(builds ...int) *libraryObject { return &libraryObject{source: &Source{Builds: builds}} }
	templates := []*template{
		{copies: []*libraryObject{in(0), in(3)}}, {copies: []*libraryObject{in(1)}}, {copies: []*libraryObject{in()}},
	}
	// The last two are in a build without a template, and in none.
	clusters := []*libraryObject{in(0), in(1), in(1, 3), in(2), in()}
	want := [][]int{{0, 2, 3, 4}, {1, 2, 3, 4}, {0, 1, 2, 3, 4}}
	if got := pairClusters(templates, clusters); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
