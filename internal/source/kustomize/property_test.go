package kustomize_test

import (
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/testutil/randomtest"
	"github.com/capi-migrate/capi-migrate/report"
)

var seeds = flag.Uint64("seeds", 12, "random trees to try of each shape")

var argumentNames = []string{"audit-log-path", "cloud-provider", "feature-gates", "max-pods", "node-labels", "v"}

// generator makes objects of one kind, and patches for them.
type generator struct {
	*randomtest.Source
	kind     *capi.Type
	comments []string
}

func newGenerator(seed uint64) *generator {
	kinds := [][2]string{
		{capi.BootstrapGroup, "KubeadmConfigTemplate"}, {capi.ControlPlaneGroup, "KubeadmControlPlane"}, {capi.CoreGroup, "MachineDeployment"},
	}
	kind := kinds[seed%uint64(len(kinds))]
	return &generator{Source: randomtest.New(seed), kind: capi.Lookup(kind[0]+"/"+capi.V1Beta1, kind[1])}
}

func (g *generator) object() capi.Object {
	o := g.Object(g.kind)
	o["metadata"] = map[string]any{"name": "pool"}
	delete(o, "status")
	g.tame(map[string]any(o))
	reference := func() map[string]any {
		return map[string]any{"apiVersion": "example.com/v1", "kind": "Template", "name": fmt.Sprint("t", g.IntN(9)), "namespace": "fleet"}
	}
	switch g.kind.Kind {
	case "KubeadmControlPlane":
		set(o, reference(), "spec", "machineTemplate", "infrastructureRef")
	case "MachineDeployment":
		set(o, reference(), "spec", "template", "spec", "infrastructureRef")
		set(o, reference(), "spec", "template", "spec", "bootstrap", "configRef")
		set(o, "demo", "spec", "template", "spec", "clusterName")
	}
	return o
}

func set(fields map[string]any, value any, path ...string) {
	for _, key := range path[:len(path)-1] {
		if _, isMapping := fields[key].(map[string]any); !isMapping {
			fields[key] = map[string]any{}
		}
		fields = fields[key].(map[string]any)
	}
	fields[path[len(path)-1]] = value
}

// tame has objects and patches meet in the same few arguments, and drops the fields whose random
// values only v1beta2 refuses.
func (g *generator) tame(value any) {
	fields, _ := value.(map[string]any)
	for _, name := range []string{"extraEnvs", "kubeConfig", "rolloutBefore"} {
		delete(fields, name)
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if g.tame(fields[key]); isArguments(key) {
			arguments := map[string]any{}
			for range g.IntN(5) {
				arguments[argumentNames[g.IntN(len(argumentNames))]] = strconv.Itoa(g.IntN(100))
			}
			fields[key] = arguments
		}
	}
}

// spot is a value, and the way to it.
type spot struct {
	path  []string
	value any
}

func spots(path []string, value any, inLists bool) (found []spot) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, spots(append(slices.Clip(path), key), value[key], inLists)...)
		}
	case []any:
		for i := 0; inLists && i < len(value); i++ {
			found = append(found, spots(append(slices.Clip(path), strconv.Itoa(i)), value[i], inLists)...)
		}
	}
	// Nothing takes the place of a whole template.
	if len(path) > 1 && !slices.Contains([]string{"template", "spec"}, path[len(path)-1]) {
		found = append(found, spot{path, value})
	}
	return found
}

// pick prefers arguments, and else the fields near the top, where most has moved.
func (g *generator) pick(o capi.Object, inLists bool) (s spot, found bool) {
	all := spots([]string{"spec"}, o["spec"], inLists)
	near := func(s spot) bool { return len(s.path) <= 4 }
	if g.IntN(2) == 0 {
		near = func(s spot) bool { return slices.ContainsFunc(s.path, isArguments) }
	}
	if some := slices.DeleteFunc(slices.Clone(all), func(s spot) bool { return !near(s) }); len(some) > 0 && g.IntN(4) > 0 {
		all = some
	}
	if len(all) == 0 {
		return spot{}, false
	}
	return all[g.IntN(len(all))], true
}

// mergePatch sets, deletes and replaces a few fields.
func (g *generator) mergePatch(base capi.Object) string {
	patch := map[string]any{"apiVersion": base["apiVersion"], "kind": base["kind"], "metadata": base["metadata"]}
	for range 1 + g.IntN(4) {
		s, found := g.pick(g.object(), false)
		if fields, isMapping := s.value.(map[string]any); isMapping && g.IntN(4) == 0 && base.Child(s.path...) != nil {
			fields["$patch"] = "replace"
		} else if g.IntN(4) == 0 {
			s, found = g.pick(base, false)
			s.value = nil
		}
		if found {
			set(patch, s.value, s.path...)
		}
	}
	text, comments := g.YAML(patch)
	g.comments = append(g.comments, comments...)
	return text
}

// jsonPatch has a few operations that apply to each of some objects.
func (g *generator) jsonPatch(bases ...capi.Object) string {
	operations := []map[string]any{{"op": "test", "path": "/kind", "value": g.kind.Kind}}
	for size, tries := 2+g.IntN(4), 0; len(operations) < size && tries < 30; tries++ {
		verb, from := []string{"add", "add", "replace", "remove"}[g.IntN(4)], bases[0]
		if verb != "remove" {
			from = g.object()
		}
		s, found := g.pick(from, true)
		if !found {
			continue
		}
		if last := &s.path[len(s.path)-1]; verb == "add" && *last == "1" {
			*last = "-"
		}
		operation := map[string]any{"op": verb, "path": "/" + strings.Join(s.path, "/")}
		if verb != "remove" {
			operation["value"] = s.value
		}
		patch := must(jsonpatch.DecodePatch(must(kubejson.Marshal(append(operations, operation)))))
		if !slices.ContainsFunc(bases, func(o capi.Object) bool { _, err := patch.Apply(must(kubejson.Marshal(o))); return err != nil }) {
			operations = append(operations, operation)
		}
	}
	return string(must(yaml.Marshal(operations[min(1, len(operations)-1):])))
}

func (g *generator) patch(bases ...capi.Object) string {
	if g.IntN(2) == 0 {
		return g.mergePatch(bases[0])
	}
	return g.jsonPatch(bases...)
}

func (g *generator) base(tree files, dir string) capi.Object {
	o := g.object()
	tree[dir+"/kustomization.yaml"], tree[dir+"/object.yaml"] = "resources:\n- object.yaml\n", string(must(yaml.Marshal(o)))
	return o
}

func (g *generator) overlay(base, patch string) string {
	return "resources:\n- ../" + base + "\n" + g.patches(patch)
}

func (g *generator) patches(path string) string {
	return fmt.Sprintf("patches:\n- path: %s\n  target: {kind: %s, version: v1beta1}\n", path, g.kind.Kind)
}

// shapes are the ways in which random patches are put together. They return the builds at the top.
var shapes = map[string]func(*testing.T, *generator, files) []string{
	"stacked": func(t *testing.T, g *generator, tree files) []string {
		tree["one/patch.yaml"], tree["one/kustomization.yaml"] = g.patch(g.base(tree, "base")), g.overlay("base", "patch.yaml")
		built, _ := build(t, tree.write(t)+"/one")
		for _, o := range built {
			tree["two/patch.yaml"], tree["two/kustomization.yaml"] = g.patch(o), g.overlay("one", "patch.yaml")
		}
		return []string{"one", "two"}
	},
	"shared": func(_ *testing.T, g *generator, tree files) []string {
		tree["patch.yaml"] = g.patch(g.base(tree, "base-a"), g.base(tree, "base-b"))
		tree["a/kustomization.yaml"], tree["b/kustomization.yaml"] = g.overlay("base-a", "../patch.yaml"), g.overlay("base-b", "../patch.yaml")
		return []string{"a", "b"}
	},
	"component": func(_ *testing.T, g *generator, tree files) []string {
		tree["part/patch.yaml"] = g.patch(g.base(tree, "base-a"), g.base(tree, "base-b"))
		tree["part/kustomization.yaml"] = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n" + g.patches("patch.yaml")
		for _, name := range []string{"a", "b"} {
			tree[name+"/kustomization.yaml"] = "resources:\n- ../base-" + name + "\ncomponents:\n- ../part\n"
		}
		return []string{"a", "b"}
	},
}

// convertsWhole reports whether what a folder builds would convert as a plain file.
func convertsWhole(t *testing.T, dir string) bool {
	built, err := build(t, dir)
	for _, o := range built {
		if hasError(manifest.Convert(providers.Builtin(), "", string(must(yaml.Marshal(o))), manifest.Options{}).Findings) {
			return false
		}
	}
	return err == nil
}

func TestRandomPatchesGiveTheSameBeforeAndAfterConversion(t *testing.T) {
	for name, shape := range shapes {
		for seed := range *seeds {
			t.Run(fmt.Sprint(name, "-", seed), func(t *testing.T) {
				g, tree, before := newGenerator(seed), files{}, ""
				for isValid := false; !isValid; {
					tree, g.comments = files{}, nil
					tops := shape(t, g, tree)
					before = tree.write(t)
					isValid = !slices.ContainsFunc(tops, func(dir string) bool { return !convertsWhole(t, filepath.Join(before, dir)) })
				}
				t.Chdir(tree.write(t))
				findings := convertTwice(t, ".").Findings()
				for _, f := range findings {
					if f.Severity == report.Error || f.Rule == catalog.OverlayReorders.Name {
						t.Errorf("%s:%d: %s: %s", f.File, f.Line, f.Rule, f.Message)
					}
				}
				if compareBuilds(t, before, ".", findings).converted == 0 {
					t.Error("no converted object was built")
				}
				result := fmt.Sprint(readFiles("."))
				for _, comment := range g.comments {
					if !strings.Contains(result, comment) {
						t.Errorf("%s is lost", comment)
					}
				}
				if t.Failed() {
					for _, name := range slices.Sorted(maps.Keys(tree)) {
						t.Logf("\n-- %s --\n%s", name, tree[name])
					}
				}
			})
		}
	}
}
