package expr

import (
	"slices"
	"testing"
)

func TestCall(t *testing.T) {
	for expression, want := range map[string][]string{
		`.a.b`:                         {""},
		`(toJson $x.a)`:                {"toJson", "$x.a"},
		`.a | default "x | y" | quote`: {"quote", `.a | default "x | y"`},
		`.a | replace "+" (lower .b)`:  {"replace", `"+"`, "lower .b", ".a"},
		`}} {{`:                        {""},
	} {
		function, arguments := Call(expression)
		if got := append([]string{function}, arguments...); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", expression, got, want)
		}
	}
}

func TestSubstituteLeavesStringsAlone(t *testing.T) {
	got := Substitute(`and (eq .a ".a") (index . $k) $.b`, func(chain Chain) string {
		if chain.Root == "." {
			chain.Root = "$item"
		}
		return chain.String()
	})
	if want := `and (eq $item.a ".a") (index $item $k) $.b`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
