package expr

import (
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

func isTrue(t *testing.T, text string, data map[string]any) bool {
	t.Helper()
	parsed, err := template.New("").Funcs(sprig.HermeticTxtFuncMap()).Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := parsed.Execute(&out, data); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(out.String()) == "true"
}

func TestConditionHoldsWhenTheTemplateWritesTrue(t *testing.T) {
	for text, want := range map[string]string{
		"{{ .on }}":           ".on",
		"{{ .word }}":         `eq (toString .word) "true"`,
		`{{ ne .word "" }}`:   `ne .word ""`,
		"{{ and .on .word }}": `eq (toString (and .on .word)) "true"`,
		"{{- if .word -}}\n  true\n{{- else -}}false{{ end }}\n": ".word",
		"{{ if .on }}false{{ else }}true{{ end }}":               "not .on",
		"{{ if .on }}true{{ else if .word }}true{{ end }}":       "or .on .word",
		"{{ if .word }}\n  {{ if .on }}true{{ end }}\n{{ end }}": "and .word .on",
		"{{ if .word }}{{ .on }}{{ else }}true{{ end }}":         "or (not .word) .on",
		"{{ with .group }}{{ .on }}{{ end }}":                    "and .group .group.on",
		"{{ with .group }}{{ not .on }}{{ end }}":                "",
		"{{ if .on }}true{{ end }}{{ if .word }}true{{ end }}":   "",
		"{{ range .group }}true{{ end }}":                        "",
		"{{ if .on }}true":                                       "",
		" true\n":                                                Always,
		"{{ if .on }}yes please{{ end }}":                        "",
		"{{ $x := .on }}{{ $x }}":                                "",
	} {
		got := Condition(text, func(field string) bool { return strings.HasSuffix(field, ".on") })
		if got != want {
			t.Errorf("Condition(%q) = %q, want %q", text, got, want)
		}
		for _, data := range []map[string]any{
			{"on": true, "word": "x"}, {"on": true, "word": "true"}, {"on": false, "word": ""},
			{"on": false, "word": "x", "group": map[string]any{"on": true}}, {"on": true, "word": "", "group": map[string]any{"on": false}},
		} {
			if got != "" && isTrue(t, text, data) != isTrue(t, "{{ if "+got+" }}true{{ end }}", data) {
				t.Errorf("%q and %q differ with %v", text, got, data)
			}
		}
	}
}

func TestLookup(t *testing.T) {
	for want, keys := range map[string][]string{".a.b": {"a", "b"}, `index . "a-b" "c"`: {"a-b", "c"}, `index .a 0 "b"`: {"a", "0", "b"}} {
		if got := Lookup(keys); got != want {
			t.Errorf("Lookup(%q) = %s, want %s", keys, got, want)
		}
	}
}

func TestFields(t *testing.T) {
	if got := Fields(`.text {{ printf " .no" .a.b $v.c (.d) $.e }}{{ .d }}`); !slices.Equal(got, []string{".a.b", ".d", ".e"}) {
		t.Errorf("got %q", got)
	}
}
