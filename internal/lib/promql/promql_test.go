package promql

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const query = `sum(a:b{c="}", d=~'x|y', $filters}[$__interval]) # e{f="g"}
== {__name__="h", i!="\"", {{ .more }}, j!~"\\d"}`

func TestSelectors(t *testing.T) {
	want := []Selector{
		{Name: "sum", Line: 1},
		{Name: "a:b", Line: 1, Matchers: []Matcher{{"c", "=", "}"}, {"d", "=~", "x|y"}}},
		{Name: "__interval", Line: 1},
		{Name: "h", Line: 2, Matchers: []Matcher{{"__name__", "=", "h"}, {"i", "!=", `"`}, {"j", "!~", `\d`}}},
	}
	if diff := cmp.Diff(want, Selectors(query)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestMatches(t *testing.T) {
	for m, want := range map[Matcher]bool{
		{"", "=", "Ready"}: true, {"", "!=", "Ready"}: false, {"", "=~", "Read"}: false, {"", "!~", "A|B"}: true,
	} {
		if m.Matches("Ready") != want {
			t.Errorf("%v does not give %v", m, want)
		}
	}
}

func FuzzSelectors(f *testing.F) {
	f.Add(query)
	f.Fuzz(func(t *testing.T, text string) {
		for _, s := range Selectors(text) {
			if s.Line < 1 || s.Line > strings.Count(text, "\n")+1 {
				t.Errorf("%v is outside the text", s)
			}
		}
	})
}
