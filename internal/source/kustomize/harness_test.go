package kustomize_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	kubejson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/convert"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/report"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// files is a tree's texts by name.
type files map[string]string

func (f files) write(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, text := range f {
		must(0, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o755))
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func readFiles(dir string) files {
	found := files{}
	must(0, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			found[name] = string(must(os.ReadFile(filepath.Join(dir, name))))
		}
		return err
	}))
	return found
}

func planFor(t *testing.T, paths ...string) *plan.Plan {
	t.Helper()
	return must(convert.Plan(t.Context(), providers.Builtin(), must(convert.Load(t.Context(), providers.Builtin(), paths, nil)), convert.Options{}))
}

// convertTwice writes a conversion, and fails the test if a second one would change more.
func convertTwice(t *testing.T, paths ...string) *plan.Plan {
	t.Helper()
	p := planFor(t, paths...)
	must(0, convert.Write(t.Context(), p))
	for _, f := range planFor(t, paths...).Changed() {
		t.Errorf("a second run changes %s", f.Name)
	}
	return p
}

func hasRule(findings []report.Finding, rule *catalog.Rule) bool {
	return slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Rule == rule.Name })
}

func hasError(findings []report.Finding) bool {
	return slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Severity == report.Error })
}

// build runs the kustomize program, and reads its output as kubectl does.
func build(t *testing.T, dir string) (map[string]capi.Object, error) {
	t.Helper()
	if _, err := exec.LookPath("kustomize"); err != nil && os.Getenv("CI") == "" {
		t.Skip("kustomize is not installed: `make test` gets it")
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), "kustomize", "build", "--load-restrictor", "LoadRestrictionsNone", dir)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, &stderr)
	}
	objects := map[string]capi.Object{}
	for text := range strings.SplitSeq(string(out), "\n---\n") {
		var fields map[string]any
		must(0, kubejson.Unmarshal(must(yaml.YAMLToJSON([]byte(text))), &fields))
		o := capi.Object(fields)
		if o == nil || o.Kind() == "ConfigMap" && strings.Contains(text, capi.CoreGroup) {
			continue // A generator rightly takes in a converted file.
		}
		objects[fmt.Sprint(o.Group(), " ", o.Kind(), " ", o.Namespace(), "/", o.Name())] = o
	}
	return objects, nil
}

// comparison counts what [compareBuilds] saw.
type comparison struct{ builds, objects, converted int }

// compareBuilds builds each kustomization of two trees.
// An object may be left only with an error, and reordered only with a warning.
func compareBuilds(t *testing.T, before, after string, findings []report.Finding) (seen comparison) {
	t.Helper()
	for name, text := range readFiles(before) {
		if filepath.Base(name) != "kustomization.yaml" || strings.Contains(text, "://") {
			continue
		}
		dir := filepath.Dir(name)
		olds, err := build(t, filepath.Join(before, dir))
		if err != nil {
			continue
		}
		news, err := build(t, filepath.Join(after, dir))
		if err != nil || len(news) != len(olds) {
			t.Errorf("%s builds %d objects instead of %d: %v", dir, len(news), len(olds), err)
			continue
		}
		seen.builds, seen.objects = seen.builds+1, seen.objects+len(olds)
		for id, old := range olds {
			if fault := compareObjects(old, news[id], findings); fault != "" {
				t.Errorf("%s builds %s wrongly: %s", dir, id, fault)
			} else if old.APIVersion() != news[id].APIVersion() {
				seen.converted++
			}
		}
	}
	return seen
}

func compareObjects(old, got capi.Object, findings []report.Finding) (fault string) {
	isOld := old.Type() != nil && old.Type().IsOld()
	switch {
	case got == nil:
		return "it is gone"
	case old.APIVersion() == got.APIVersion() && isOld && !hasError(findings):
		return "it is left without an error"
	case old.APIVersion() == got.APIVersion() && !reflect.DeepEqual(old, got):
		return fmt.Sprintf("it changed from %v to %v", old, got)
	case old.APIVersion() == got.APIVersion():
		return ""
	case old.Kind() == "ClusterClass":
		return "" // Its references and patches move too, as its own package tests.
	}
	if hasRule(findings, catalog.OverlayReorders) {
		sortArguments(map[string]any(got))
	}
	for _, problem := range verify.Compare(providers.Builtin().For(old.APIVersion(), old.Kind()), old, got) {
		isWarnedOf := problem.Rule == catalog.InvalidResult.Name && hasRule(findings, catalog.InvalidResult)
		if problem.Severity == report.Error && !isWarnedOf {
			return problem.Message
		}
	}
	return ""
}

func isArguments(key string) bool { return key == "extraArgs" || key == "kubeletExtraArgs" }

func sortArguments(value any) {
	fields, _ := value.(map[string]any)
	for key, child := range fields {
		if list, ok := child.([]any); ok && isArguments(key) {
			slices.SortFunc(list, func(a, b any) int {
				return strings.Compare(a.(map[string]any)["name"].(string), b.(map[string]any)["name"].(string))
			})
		}
		sortArguments(child)
	}
}
