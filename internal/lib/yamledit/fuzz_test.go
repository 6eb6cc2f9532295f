package yamledit

import (
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// FuzzPrint checks that untouched text comes back whole, and that an edit is either refused or
// printed to text that holds the edited values.
func FuzzPrint(f *testing.F) {
	for i, text := range samples {
		f.Add(text, uint8(i))
	}
	f.Fuzz(func(t *testing.T, stream string, choice uint8) {
		var joined strings.Builder
		for _, part := range Split(stream) {
			joined.WriteString(part.Text)
			fuzzDocument(t, part.Text, int(choice))
		}
		if joined.String() != stream {
			t.Errorf("the parts join to %q", joined.String())
		}
	})
}

func fuzzDocument(t *testing.T, text string, choice int) {
	d, err := Parse(text, GuessLayout(text))
	if err != nil || d.Root == nil {
		return
	}
	if got, _, err := d.Print(); err != nil || got != text {
		t.Fatalf("untouched, it prints as %q, %v", got, err)
	}
	expansion, err := Expand(d.Root)
	if err != nil {
		return
	}
	var mappings []*yaml.Node
	Walk(d.Root, func(n *yaml.Node) {
		if IsMapping(n) && len(n.Content) > 0 {
			mappings = append(mappings, n)
		}
	})
	if len(mappings) == 0 {
		return
	}
	edits := []func(*yaml.Node){nest, addList, func(n *yaml.Node) { Remove(n, 0) }}
	edits[choice%len(edits)](mappings[choice/len(edits)%len(mappings)])
	want, err := Decode(d.Root)
	if err != nil {
		return
	}
	expansion.Fold()
	printed, root, err := d.Print()
	if err != nil {
		return
	}
	if got, err := Decode(root); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%q holds %v, %v; want %v", printed, got, err, want)
	}
}
