package kustomize_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/convert"
)

// verbose changes an argument, so that a kustomization which has it is built.
const verbose = `patches:
- target: {kind: KubeadmConfigTemplate, name: workers}
  patch: |-
    - {op: add, path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/v, value: "4"}
`

func TestNothingIsFetchedOrRun(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	defer server.Close()
	programs := t.TempDir()
	for _, name := range []string{"git", "helm", "docker", "function", "example.com/v1/plugin/Plugin"} {
		path := filepath.Join(programs, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o755))
		must(0, os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\necho %s >>%s/ran\n", name, programs), 0o755))
	}
	t.Setenv("PATH", programs)
	t.Setenv("KUSTOMIZE_PLUGIN_HOME", programs)

	function := func(how string) string {
		return "apiVersion: example.com/v1\nkind: Plugin\nmetadata:\n  name: a\n  annotations: {config.kubernetes.io/function: '" + how + "'}\n"
	}
	common := withBase(files{
		"exec.yaml":      function("exec: {path: " + programs + "/function}"),
		"container.yaml": function("container: {image: function}"),
		"plugin.yaml":    "apiVersion: example.com/v1\nkind: Plugin\nmetadata: {name: a}\n",
		"builtin.yaml":   "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: a}\npath: " + server.URL + "/a.yaml\n",
		"generator.yaml": "apiVersion: builtin\nkind: ConfigMapGenerator\nmetadata: {name: a}\nfiles: [a=" + server.URL + "/a]\n",
		"chart.yaml":     "apiVersion: builtin\nkind: HelmChartInflationGenerator\nmetadata: {name: a}\nname: a\nrepo: " + server.URL + "\n",

		"folder/kustomization.yaml": "resources: [" + server.URL + "/a.yaml]\n",
	})
	for _, setting := range []string{
		"bases: [URL/a.yaml]", "bases: ['URL/fleet.git//base?ref=v1']", "bases: ['git::URL/fleet.git']", "bases: [../folder]",
		"components: [URL/fleet.git//part]", "crds: [URL/a.json]", "openapi: {path: URL/a.json}", "configurations: [URL/a.yaml]",
		"patchesStrategicMerge: [URL/a.yaml]", "patchesJson6902: [{path: URL/a.yaml, target: {name: a}}]", "replacements: [{path: URL/a.yaml}]",
		"configMapGenerator: [{name: a, files: [a=URL/a], envs: [URL/a.env]}]", "secretGenerator: [{name: a, env: URL/a.env}]",
		"helmCharts: [{name: a, repo: URL}]",
		"transformers: [URL/a.yaml]", "transformers: [../folder]", "transformers: [../builtin.yaml]", "transformers: [../plugin.yaml]",
		"transformers: [../exec.yaml]", "transformers: [../container.yaml]", "validators: [../exec.yaml]", "validators: [URL/a.yaml]",
		"generators: [../exec.yaml]", "generators: [../generator.yaml]", "generators: [../chart.yaml]", "generators: [../folder]",
	} {
		common["overlay/kustomization.yaml"] = "resources: [../base]\n" + verbose + strings.ReplaceAll(setting, "URL", server.URL) + "\n"
		if findings := planFor(t, common.write(t)).Findings(); hasRule(findings, catalog.InternalError) {
			t.Errorf("%s: %v", setting, findings)
		}
		if ran, err := os.ReadFile(filepath.Join(programs, "ran")); err == nil {
			t.Fatalf("%s: ran %s", setting, ran)
		}
	}
}

func TestEndlessBuildsAreRefused(t *testing.T) {
	doubling := files{"level-0/kustomization.yaml": "resources: [../base]\n" + verbose}
	for i := range 60 {
		doubling[fmt.Sprintf("level-%d/kustomization.yaml", i+1)] = fmt.Sprintf("resources: [../level-%d, ../level-%d]\n", i, i)
	}
	for name, c := range map[string]struct {
		tree files
		rule *catalog.Rule
	}{
		"itself":   {files{"a/kustomization.yaml": "resources: [../base, .]\n"}, catalog.OverlayCycle},
		"doubling": {doubling, catalog.LimitExceeded},
		"component": {files{
			"a/kustomization.yaml": "resources: [../base]\ncomponents: [../b]\n",
			"b/kustomization.yaml": "kind: Component\ncomponents: [../c]\n",
			"c/kustomization.yaml": "kind: Component\ncomponents: [../b]\n" + verbose,
		}, catalog.OverlayCycle},
	} {
		p := planFor(t, withBase(c.tree).write(t))
		if !hasRule(p.Findings(), c.rule) || len(p.Changed()) > 0 {
			t.Errorf("%s: %d files change, with the findings %v", name, len(p.Changed()), p.Findings())
		}
	}
}

func TestNextRunFinishesAnInterruptedGroup(t *testing.T) {
	tree := withBase(files{"overlay/kustomization.yaml": "resources: [../base]\n" + verbose, "second/kustomization.yaml": "resources: [../base]\n" + verbose})
	t.Chdir(tree.write(t))
	written := convertTwice(t, ".").Changed()
	want := readFiles(".")
	for _, f := range written {
		t.Chdir(tree.write(t))
		p := planFor(t, ".")
		// A folder in the file's place stops the run there.
		must(0, os.Remove(f.Name))
		must(0, os.MkdirAll(filepath.Join(f.Name, "in-the-way"), 0o755))
		if convert.Write(t.Context(), p) == nil {
			t.Fatalf("%s was written", f.Name)
		}
		must(0, os.RemoveAll(f.Name))
		must(0, os.WriteFile(f.Name, []byte(tree[f.Name]), 0o644))

		if findings := convertTwice(t, ".").Findings(); hasError(findings) {
			t.Errorf("stopped at %s: %v", f.Name, findings)
		}
		if difference := cmp.Diff(want, readFiles(".")); difference != "" {
			t.Errorf("stopped at %s: -want +got:\n%s", f.Name, difference)
		}
	}
}

// aliasBomb is a mapping's fields that expand to ten to the power of levels.
func aliasBomb(levels int) string {
	text := "a0: &a0 x\n"
	for i := range levels {
		text += fmt.Sprintf("a%d: &a%d [%s]\n", i+1, i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 10))
	}
	return text
}

func TestAliasLimitsCoverEveryFileOfABuild(t *testing.T) {
	const header = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\n"
	bomb := header + aliasBomb(12)
	overlay := func(more string) files {
		return files{"overlay/kustomization.yaml": "resources: [../base]\n" + verbose + more, "overlay/bomb": bomb}
	}
	with := func(tree files, name, text string) files {
		tree[name] = text
		return tree
	}
	for name, tree := range map[string]files{
		"resource":       overlay("bases: [bomb]\n"),
		"many documents": with(overlay("bases: [bomb]\n"), "overlay/bomb", strings.Repeat("---\n"+header+aliasBomb(4), 50)),
		"own anchor":     with(overlay("bases: [bomb]\n"), "overlay/bomb", header+"a: &a [*a]\n"),
		"patch":          overlay("- path: bomb\n"),
		"merge patch":    overlay("patchesStrategicMerge: [bomb]\n"),
		"inline patch":   overlay(fmt.Sprintf("- patch: %q\n", bomb)),
		"replacement":    overlay("replacements: [{path: bomb}]\n"),
		"configuration":  overlay("configurations: [bomb]\n"),
		"generator":      overlay("generators: [bomb]\n"),
		"crds":           overlay("crds: [bomb]\n"),
		"openapi":        overlay("openapi: {path: bomb}\n"),
		"kustomization":  overlay(aliasBomb(12)),
		"transformer":    overlay("transformers: [bomb]\n"),
		"inline in a transformer": with(overlay("transformers: [t.yaml]\n"), "overlay/t.yaml",
			fmt.Sprintf("apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: a}\npatch: %q\n", bomb)),
		"component": with(overlay("components: [../part]\n"), "part/kustomization.yaml",
			"kind: Component\nresources: [../overlay/bomb]\n"),
		"flux":        {"sync.yaml": flux("GitRepository", "flux-system") + aliasBomb(12)},
		"argo source": {"base/.argocd-source.yaml": "kustomize: {" + oldPatches + "}\n" + aliasBomb(12)},
	} {
		p := planFor(t, withBase(tree).write(t))
		if !hasRule(p.Findings(), catalog.LimitExceeded) || len(p.Changed()) > 0 {
			t.Errorf("%s: %d files change, with the findings\n%s", name, len(p.Changed()), summarize(p.Findings()))
		}
	}

	// A generator's files are data, which kustomize does not parse.
	p := planFor(t, withBase(overlay("configMapGenerator: [{name: a, files: [bomb]}]\n")).write(t))
	if hasError(p.Findings()) || len(p.Changed()) == 0 {
		t.Errorf("data: %d files change, with the findings %v", len(p.Changed()), p.Findings())
	}
}
