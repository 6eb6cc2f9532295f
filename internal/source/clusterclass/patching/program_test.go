package patching

import (
	"errors"
	"testing"

	"sigs.k8s.io/yaml"
)

// FuzzProgram checks that a program, which is instrumented and given only the variables that it
// seems to read, prints what Cluster API's engine does with all of them.
func FuzzProgram(f *testing.F) {
	for _, seed := range []string{
		"a: 1\n{{- if .on }}\nb: 2\n{{- end }}\n",
		"a: x {{ if not .on -}} y {{- else if .list -}} z {{- end -}} w",
		"{{ range $i, $v := .list }}- {{ $v }}\n{{ if $i }}{{ break }}{{ end }}{{ end }}",
		`{{ index . "odd-name" }}`, `{{ index . (print "o" "n") }}`, "{{ toJson $ }}", "{{ $all := . }}{{ len $all }}",
		"{{ with .list }}{{ len . }} {{ len $ }}{{ else }}{{ len . }}{{ end }}", "{{ with .none }}{{ else }}{{ len . }}{{ end }}",
		`{{ define "f" }}{{ len . }}{{ end }}{{ template "f" . }}`, `{{ dig "odd-name" "" . }}`,
	} {
		f.Add(seed)
	}
	all := map[string]string{"on": "true", "list": `["a","b","c"]`, "odd-name": `"odd"`, "unused": "7"}
	f.Fuzz(func(t *testing.T, text string) {
		p := newProgram(source{template: text}, &Cache{})
		outcome := p.run(variables{base: all})
		if text == "" || errors.Is(outcome.err, errLimit) {
			return
		}
		want, err := evaluate(p.source, all)
		if again, _ := evaluate(p.source, all); err != nil || again != want {
			return // It fails, or is random.
		}
		if got, err := outcome.value(); got != want {
			t.Errorf("with the variables that it reads: got %s, %v; want %s", got, err, want)
		}
		if printed, err := yaml.YAMLToJSON([]byte(outcome.output)); string(printed) != want {
			t.Errorf("the program printed %s, %v, %v; want %s", printed, err, outcome.err, want)
		}
	})
}
