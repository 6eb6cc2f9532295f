package gotemplate

import (
	"slices"
	"strings"
	"testing"
	"text/template/parse"

	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

const sample = "a: {{ \"}}\" | quote }}\n{{- /* it's }} */ -}}\n{{- $x := `{{ y }}` }}{{ if eq $x '}' -}}\nb{{ else if .z }}{{-3}}{{ end }}"

func TestParse(t *testing.T) {
	parsed, err := Parse(sample)
	if err != nil {
		t.Fatal(err)
	}
	var got []Role
	for _, a := range parsed.Actions {
		got = append(got, a.Role)
	}
	if want := []Role{Output, Comment, Statement, Open, Else, Output, End}; !slices.Equal(got, want) {
		t.Fatalf("roles are %v, want %v", got, want)
	}
	if a := parsed.Actions[3]; a.Body != "eq $x '}'" || a.TrimLeft || !a.TrimRight || a.Pipe.String() != a.Body {
		t.Errorf("the if is %+v", a)
	}
	if a := parsed.Actions[5]; a.Body != "-3" || a.TrimLeft {
		t.Errorf("the number is %+v", a)
	}
}

// FuzzParse checks the actions' extents against the text nodes of the real parser.
func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add(`{{ define "a" }}x{{ end }}{{{ 1 }}}`)
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Parse(text)
		if err != nil {
			return
		}
		masked := parsed.Mask()
		if strings.Contains(masked, "{{") {
			t.Errorf("an action is left in %q", masked)
		}
		if got := placeholder.Restore(masked); got != text {
			t.Errorf("masking and restoring gives %q", got)
		}
		for _, tree := range parsed.Trees {
			Walk(tree.Root, func(n parse.Node) {
				if literal, ok := n.(*parse.TextNode); ok && len(literal.Text) > 0 && parsed.At(int(literal.Pos)) != nil {
					t.Errorf("the text %q is taken for an action", literal.Text)
				}
			})
		}
	})
}
