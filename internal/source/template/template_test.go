package template

import (
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

func convert(t *testing.T, name, text string) (*plan.Plan, *workspace.File) {
	t.Helper()
	tree, err := workspace.FromReader(name, strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	p := plan.New(providers.Builtin(), tree)
	ConvertJinja(t.Context(), p)
	return p, tree.Files[0]
}

const check = `apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineHealthCheck
metadata:
  name: {{ name }}
spec:
  clusterName: {{ name }}
  selector: {}
`

func TestJinja(t *testing.T) {
	for name, c := range map[string]struct {
		// before and after follow the lines above. An empty after stands for a refusal with that reason.
		before, after, reason string
	}{
		"braces in a string": {
			before: "  maxUnhealthy: {{ {'a': '}}'}['a'] }}\n",
			after:  "  remediation:\n    triggerIf:\n      unhealthyLessThanOrEqualTo: {{ {'a': '}}'}['a'] }}\n",
		},
		"expression on two lines": {
			before: "  nodeStartupTimeout: {{ a |\n  int }}s\n",
			after:  "  checks:\n    nodeStartupTimeoutSeconds: {{ a |\n  int }}\n",
		},
		"block around all that moves": {
			before: "{% if a %}\n  nodeStartupTimeout: 1m\n{% endif %}",
			after:  "{% if a %}\n  checks:\n    nodeStartupTimeoutSeconds: 60\n{% endif %}",
		},
		"loop of items": {
			before: "  unhealthyConditions:\n  - {type: A, status: B, timeout: 1m}\n  {%- for c in all %}\n" +
				"  - type: {{ c }}\n    status: B\n    timeout: 2m\n  {%- endfor %}\n",
			after: "  checks:\n    unhealthyNodeConditions:\n    - {type: A, status: B, timeoutSeconds: 60}\n" +
				"  {%- for c in all %}\n    - type: {{ c }}\n      status: B\n      timeoutSeconds: 120\n  {%- endfor %}\n",
		},
		"comments": {
			before: "{# one\n   two #}\n  nodeStartupTimeout: 1m {# slow #}\n",
			after:  "{# one\n   two #}\n  checks:\n    nodeStartupTimeoutSeconds: 60 {# slow #}\n",
		},
		"computed duration": {before: "  nodeStartupTimeout: {{ a }}\n", reason: "{{ seconds }}s"},
		"include":           {before: "{% include 'more' %}\n", reason: "what {% include 'more' %} prints is not known"},
		"one field in two branches": {
			before: "{% if a %}\n  maxUnhealthy: 1\n{% else %}\n  maxUnhealthy: 2\n{% endif %}\n",
			reason: "write the field once",
		},
		"unclosed":    {before: "{% if a %}\n", reason: "not closed"},
		"stray tag":   {before: "{% endif %}\n", reason: "in no block"},
		"half a line": {before: "  a: {% if b %}\n    c{% endif %}\n", reason: "ends on another"},
		"shared parent": {
			before: "{% if a %}\n  maxUnhealthy: 1\n{% endif %}\n  unhealthyRange: '[1-2]'\n",
			reason: "decides on something that moves",
		},
		"past a set": {
			before: "  maxUnhealthy: {{ a }}\n  nodeStartupTimeout: 1m\n{% set b = 1 %}\n  unhealthyRange: {{ b }}\n",
			reason: "an expression moves past {% set b = 1 %}",
		},
		"stripped indentation": {
			before: "  unhealthyConditions:\n  {% for c in all -%}\n  - type: A\n    status: B\n    timeout: 1m\n  {% endfor %}\n",
			reason: "indents the line below it",
		},
	} {
		for ending, newline := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
			t.Run(name+" with "+ending, func(t *testing.T) {
				before := strings.ReplaceAll(check+c.before, "\n", newline)
				p, f := convert(t, "a.yaml.j2", before)
				want, state, said := before, manifest.NotConverted, ""
				if c.after != "" {
					want = strings.ReplaceAll(strings.Replace(check, "v1beta1", "v1beta2", 1)+c.after, "\n", newline)
					state = manifest.Converted
				}
				for _, finding := range p.Findings() {
					said += finding.Message + finding.Fix
				}
				objects := p.Objects(f)
				if f.Text != want || !strings.Contains(said, c.reason) || len(objects) != 1 || objects[0].State != state {
					t.Errorf("got %v and %s in\n%s", objects, said, f.Text)
				}
			})
		}
	}
}

func TestOnlyJinjaIsTakenForJinja(t *testing.T) {
	for expression, want := range map[string]bool{
		"{{ name | lower }}": true, "{{ .Name }}": false, "{{ lower $name }}": false, "{{ template \"a\" }}": false,
		"'{{ ds.meta_data.hostname }}'": false,
	} {
		if _, f := convert(t, "a.yaml", strings.ReplaceAll(check, "{{ name }}", expression)); f.Changed() != want {
			t.Errorf("%s: got %t", expression, f.Changed())
		}
	}
}

// Whatever parses must be printed as it was.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		check, "{% if a %}\nb: ${{ c }} {# d #}\n{% else %}{% endif %}", "{% raw %}\n{{ a }}{% endraw %}",
		"%{ for a in b ~}\n- ${\"${a}\"} $${c}\n%{ endfor ~}\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, l := range []Language{Jinja, Terraform} {
			parsed, err := l.parse(text, 1)
			if err != nil {
				continue
			}
			if got := parsed.print(); got != text {
				t.Errorf("got %q", got)
			}
			blocks := parsed.branches()
			for _, c := range parsed.choices(blocks) {
				parsed.render(blocks, c)
			}
		}
	})
}
