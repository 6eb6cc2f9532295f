package helm

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/helpers"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/render"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/source"
)

var seeds = flag.Int("seeds", 120, "how many random templates to convert")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// author writes an object as a template, in the many ways that charts do.
type author struct {
	*rand.Rand
	text, defines strings.Builder
	values        render.Values
	// switches name the values that may be turned off or emptied, with what they then are.
	switches []string
	off      map[string]any
}

func (a *author) value(value, off any) string {
	name := fmt.Sprintf("v%d", len(a.values))
	if a.values[name] = value; off != nil {
		a.switches, a.off[name] = append(a.switches, name), off
	}
	return "$.Values." + name
}

func (a *author) line(indent int, format string, args ...any) {
	a.text.WriteString(strings.Repeat(" ", indent) + fmt.Sprintf(format, args...) + "\n")
}

// needed are fields that the schema does not require, but that no working object lacks.
var needed = []string{"apiVersion", "kind", "name", "ref", "infrastructure", "controlPlane"}

// mapping may put its first entry behind a dash.
func (a *author) mapping(n *yaml.Node, shape *crd.Shape, indent int, dash bool) {
	for key, value := range yamledit.Entries(n) {
		field := shape.Field(key.Value)
		if dash {
			a.entry(indent, strings.Repeat(" ", indent-2)+"- "+key.Value, value, field, false)
			dash = false
			continue
		}
		head := strings.Repeat(" ", indent) + key.Value
		isOptional := shape.Form == crd.Map || shape.Schema != nil &&
			!strings.Contains(fmt.Sprint(shape.Schema.ValueValidation), key.Value) && !slices.Contains(needed, key.Value)
		switch choice := a.IntN(30); {
		case choice < 4 && isOptional:
			a.line(indent*a.IntN(2), "{{- %s %s }}", []string{"if", "with"}[a.IntN(2)], a.value(true, false))
			a.entry(indent, head, value, field, true)
			a.line(indent, "{{- end }}")
		case choice == 4:
			a.line(indent, "{{- if %s }}", a.value(true, false))
			a.entry(indent, head, value, field, isOptional)
			a.line(indent, "{{- else }}")
			a.entry(indent, head, value, field, isOptional)
			a.line(indent, "{{- end }}")
		case choice == 5:
			fields := map[string]any{key.Value: must(yamledit.Decode(value))}
			a.line(indent, "{{- toYaml %s | nindent %d }}", a.value(fields, nil), indent)
		case choice == 7 && !slices.Contains(needed, key.Value) && value.Kind == yaml.ScalarNode &&
			value.ShortTag() == "!!str" && value.Style&yaml.LiteralStyle == 0 && isOptional:
			fields := map[string]any{key.Value: value.Value}
			a.line(indent, "{{- range $key, $value := %s }}", a.value(fields, map[string]any{}))
			a.line(indent, "{{ $key }}: {{ $value | quote }}")
			a.line(indent, "{{- end }}")
		case choice == 6:
			a.line(indent, "%s", []string{"# a comment", "{{- /* a comment */}}", "{{- $_ := 1 }}"}[a.IntN(3)])
			fallthrough
		default:
			a.entry(indent, head, value, field, isOptional)
		}
	}
}

func (a *author) entry(indent int, head string, n *yaml.Node, shape *crd.Shape, isOptional bool) {
	plain := must(yamledit.Decode(n))
	written := strings.TrimSpace(string(must(yaml.Marshal(plain))))
	pad := strings.Repeat(" ", indent+2)
	nest := func(text string) string { return pad + strings.ReplaceAll(text, "\n", "\n"+pad) }
	switch choice := a.IntN(14); {
	case n.Kind == yaml.ScalarNode && n.Style&yaml.LiteralStyle != 0:
		a.line(0, "%s: |\n%s", head, strings.TrimRight(nest(n.Value), " \n"))
	case n.Kind == yaml.ScalarNode && choice < 5 && shape.Form == crd.Duration && isOptional:
		a.line(0, "%s: {{ %s }}", head, a.value(plain, ""))
	case n.Kind == yaml.ScalarNode && choice < 5 && n.ShortTag() == "!!str":
		a.line(0, "%s: {{ %s | quote }}", head, a.value(plain, nil))
	case n.Kind == yaml.ScalarNode && choice < 5:
		a.line(0, "%s: {{ %s }}", head, a.value(plain, nil))
	case len(n.Content) == 0:
		a.line(0, "%s: %s", head, written)
	case choice < 2:
		var off any
		if isOptional && shape.OmitsEmpty {
			off = map[yaml.Kind]any{yaml.MappingNode: map[string]any{}, yaml.SequenceNode: []any{}}[n.Kind]
		}
		opening := []string{" {{", "\n{{-"}[choice]
		a.line(0, "%s:%s toYaml %s | nindent %d }}", head, opening, a.value(plain, off), indent+2)
	case choice == 2:
		name := a.value(0, nil)
		fmt.Fprintf(&a.defines, "{{- define %q -}}\n%s\n{{- end }}\n", name, written)
		a.line(0, "%s:\n{{ include %q $ | indent %d }}", head, name, indent+2)
	case shape.Form == crd.Opaque, shape.Schema == nil, n.Kind == yaml.SequenceNode && !yamledit.IsMapping(n.Content[0]):
		a.line(0, "%s:\n%s", head, nest(written))
	case n.Kind == yaml.SequenceNode:
		a.line(0, "%s:", head)
		indent += 2 * a.IntN(2)
		for _, item := range n.Content {
			if a.IntN(3) > 0 || !isOptional {
				a.mapping(item, shape.Elem, indent+2, true)
				continue
			}
			a.line(indent, "{{- range $item := %s }}", a.value([]any{1}, []any{}))
			a.mapping(item, shape.Elem, indent+2, true)
			a.line(indent, "{{- end }}")
		}
	default:
		a.line(0, "%s:", head)
		a.mapping(n, shape, indent+2, false)
	}
}

// TestEveryBranchIsRightWithoutProof converts random templates with no rendering to go by, and
// then tries them with branches turned off and values emptied.
func TestEveryBranchIsRightWithoutProof(t *testing.T) {
	objects := yamledit.Split(string(must(os.ReadFile("testdata/objects.yaml"))))
	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, chartFile), []byte("apiVersion: v2\nname: demo\nversion: 1.0.0\n"), 0o644))
	c := &chart{loaded: must(render.Load(dir)), pool: must(render.NewPool(providers.Builtin()))}
	defer c.pool.Close()
	compared := 0
	for seed := range *seeds {
		root := must(yamledit.Read(objects[seed%len(objects)].Text))
		m := providers.Builtin().For(yamledit.Text(root, "apiVersion"), yamledit.Text(root, "kind"))
		a := &author{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), values: render.Values{}, off: map[string]any{}}
		a.line(0, "apiVersion: %s\nkind: %s\nmetadata:\n  name: a\nspec:", m.OldAPIVersion(), m.Kind)
		a.mapping(yamledit.Get(root, "spec"), m.OldShape().Field("spec"), 2, false)
		before := a.defines.String() + a.text.String()

		file := must(source.Open(providers.Builtin(), nil, before))
		options := source.Options{Chart: "demo", Names: helpers.NewNames(nil)}
		conversion, findings := file.Documents[0].Convert(options)
		if conversion == nil {
			t.Errorf("seed %d is not converted: %v\n%s", seed, findings, before)
			continue
		}
		after := file.Apply([]source.Edit{conversion.Edit}, conversion.Defines)
		if strings.Count(after, "a comment") != strings.Count(before, "a comment") {
			t.Errorf("seed %d lost a comment:\n%s\n%s", seed, before, after)
		}
		for round := range 4 {
			values := maps.Clone(a.values)
			for _, name := range a.switches {
				if a.IntN(4) < round {
					values[name] = a.off[name]
				}
			}
			trial := &trial{Values: Values{content: values}}
			old, _, err := c.render(t.Context(), trial, map[string]string{"templates/a.yaml": before})
			if must(0, err); !isValidInBoth(m, old[0].objects[0]) {
				continue
			}
			compared++
			got, _, err := c.render(t.Context(), trial, map[string]string{
				"templates/a.yaml":       after,
				"templates/_helpers.tpl": helpers.File("", m, conversion.Helpers),
			})
			if err == nil {
				problems := verify.Compare(m, old[0].objects[0], got[0].objects[0])
				if verify.Blocks(problems) || got[0].objects[0].APIVersion() != m.NewAPIVersion() {
					err = fmt.Errorf("%v", problems)
				}
			}
			if err != nil {
				t.Errorf("seed %d: %v\nvalues: %v\n%s\n=====\n%s", seed, err, values, before, after)
				break
			}
		}
	}
	if compared < 2**seeds {
		t.Errorf("only %d renderings were valid in v1beta1", compared)
	}
}

// TestRandomChartsUnderUnseenValues converts whole random charts, with the proof. It then empties values that the
// conversion was not told of, and has a trailing action add documents. No object may be lost or differ.
func TestRandomChartsUnderUnseenValues(t *testing.T) {
	set, objects := providers.Builtin(), yamledit.Split(string(must(os.ReadFile("testdata/objects.yaml"))))
	pool := must(render.NewPool(set))
	defer pool.Close()
	compared, charts := 0, max(*seeds/8, 1)
	for seed := range charts {
		root := must(yamledit.Read(objects[seed%len(objects)].Text))
		m := set.For(yamledit.Text(root, "apiVersion"), yamledit.Text(root, "kind"))
		a := &author{Rand: rand.New(rand.NewPCG(uint64(seed), 2)), values: render.Values{}, off: map[string]any{}}
		a.line(0, "apiVersion: %s\nkind: %s\nmetadata:\n  name: a\nspec:", m.OldAPIVersion(), m.Kind)
		a.mapping(yamledit.Get(root, "spec"), m.OldShape().Field("spec"), 2, false)
		if seed%4 == 0 {
			a.line(0, "{{ %s }}", a.value("", "---\n{apiVersion: v1, kind: Secret, metadata: {name: b}}"))
		}
		dir, before := must(filepath.EvalSymlinks(t.TempDir())), a.defines.String()+a.text.String()
		must(0, os.Mkdir(filepath.Join(dir, templatesDir), 0o755))
		for name, text := range map[string]string{
			chartFile:          "apiVersion: v2\nname: demo\nversion: 1.0.0\n",
			valuesFile:         string(must(yaml.Marshal(a.values))),
			"templates/a.yaml": before,
		} {
			must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
		}
		options := workspace.Options{Extensions: []string{".yaml"}, Domains: set.Domains()}
		c := findCharts(plan.New(set, must(workspace.Load(t.Context(), []string{dir}, options))), nil)[0]
		c.pool = pool
		if c.convert(t.Context(), nil); len(c.active()) == 0 {
			t.Errorf("seed %d is not converted: %v %v\n%s", seed, c.objects[0].reasons, c.findings, before)
			continue
		}
		changed := c.changedFiles(c.active())
		for round := range 8 {
			unseen := &trial{Values: Values{content: render.Values{}}}
			for _, name := range a.switches {
				if a.IntN(8) < round {
					unseen.content[name] = a.off[name]
				}
			}
			old, _, err := c.render(t.Context(), unseen, nil)
			if must(0, err); !isValidInBoth(m, old[0].objects[0]) {
				continue
			}
			compared++
			got, _, err := c.render(t.Context(), unseen, changed)
			if err == nil {
				olds, news := objectsOf(old), objectsOf(got)
				if len(olds) != len(news) || !reflect.DeepEqual(olds[1:], news[1:]) {
					err = fmt.Errorf("%d objects became %d, or another one changed", len(olds), len(news))
				} else if problems := verify.Compare(m, olds[0].Clone(), news[0].Clone()); verify.Blocks(problems) {
					err = fmt.Errorf("%v", problems)
				}
			}
			if err != nil {
				t.Errorf("seed %d: %v\nvalues: %v\n%s\n=====\n%s", seed, err, unseen.content, before, changed)
				break
			}
		}
	}
	if compared < 3*charts {
		t.Errorf("only %d renderings were valid in v1beta1", compared)
	}
}
