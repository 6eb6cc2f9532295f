package placeholder

import (
	"slices"
	"strings"
	"testing"

	"github.com/drone/envsubst/v2"
)

var variablesIn = map[string][]string{
	"a: ${A} and ${B}s":         {"${A}", "${B}"},
	"$A, $${B} and $$${C}":      {"${C}"},
	"${ A }":                    {"${ A }"},
	`[${A:=${B:-[]}}, ${C=""}]`: {"${A:=${B:-[]}}", `${C=""}`},
	"${A/x/y} # ${B,,}":         {"${A/x/y}", "${B,,}"},
	"${A\n} ${} ${":             nil,
}

func TestMaskVariables(t *testing.T) {
	for text, want := range variablesIn {
		var got []string
		for _, token := range Tokens(MaskVariables(text)) {
			got = append(got, Restore(token))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestEvaluate(t *testing.T) {
	for expression, want := range map[string][2]string{
		"${A}":       {"set", "set"},
		"${ A }":     {"set", "set"},
		"${A:=5m}":   {"5m", "set"},
		"${A:-${B}}": {"set", "set"},
		"${A^^}":     {"SET", "SET"},
	} {
		if got := [2]string{Evaluate(Token(expression), "set", true), Evaluate(Token(expression), "set", false)}; got != want {
			t.Errorf("%s: got %q, want %q", expression, got, want)
		}
	}
}

// FuzzMask checks that masking loses nothing, and cuts the text where envsubst does.
func FuzzMask(f *testing.F) {
	for text := range variablesIn {
		f.Add(text)
	}
	f.Add("zzv41zz #zzs41zz zzv4${A}\n  ${B}\n")
	f.Fuzz(func(t *testing.T, text string) {
		masked := MaskVariables(text)
		spliced := MaskSplices(masked)
		if Restore(masked) != text || Restore(spliced) != text {
			t.Fatalf("restored as %q and %q", Restore(masked), Restore(spliced))
		}
		Splices(spliced)
		// envsubst panics on some substrings, and a variable that spans lines is not masked.
		if strings.ContainsAny(text, "0123456789\n") || len(text) > maxVariableLength {
			return
		}
		set := func(string) string { return "set" }
		whole, err := envsubst.Eval(text, set)
		rest, restErr := envsubst.Eval(masked, set)
		if err != nil || restErr != nil {
			return
		}
		if got := Replace(rest, func(token string) string { return Evaluate(token, "set", false) }); got != whole {
			t.Fatalf("piece by piece it gives %q, and envsubst %q", got, whole)
		}
	})
}
