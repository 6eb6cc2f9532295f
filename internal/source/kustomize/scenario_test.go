package kustomize_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/capi-migrate/capi-migrate/internal/lib/diff"
	"github.com/capi-migrate/capi-migrate/report"
)

var update = flag.Bool("update", false, "rewrite the outcome of each scenario")

// outcomeName is the last file of a scenario: the findings, the diff outside the common base, and
// how much the kustomize program built alike.
const outcomeName = "outcome"

var pathsLine = regexp.MustCompile(`(?m)^paths: (.+)$`)

// withBase adds the folder base/ that most trees build on.
func withBase(tree files) files {
	for name, text := range readFiles("testdata/base") {
		tree["base/"+name] = text
	}
	return tree
}

// TestScenarios converts each tree of testdata/*.txtar, or the paths that its comment names.
func TestScenarios(t *testing.T) {
	scenarios := must(filepath.Glob(filepath.Join(must(filepath.Abs("testdata")), "*.txtar")))
	if len(scenarios) == 0 {
		t.Fatal("there are no scenarios")
	}
	for _, path := range scenarios {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, tree, want := must(txtar.ParseFile(path)), withBase(files{}), ""
			archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool {
				if f.Name == outcomeName {
					want = string(f.Data)
				} else {
					tree[f.Name] = string(f.Data)
				}
				return f.Name == outcomeName
			})
			paths := []string{"."}
			if m := pathsLine.FindSubmatch(archive.Comment); m != nil {
				paths = strings.Fields(string(m[1]))
			}
			after := tree.write(t)
			t.Chdir(after)
			p := convertTwice(t, paths...)
			findings, converted := p.Findings(), readFiles(after)
			got := outcome(tree, converted, findings)
			if len(paths) == 1 && paths[0] != "." {
				// What lies outside the paths is left without a word.
				findings = append(findings, report.Finding{Severity: report.Error})
			}
			addControllerOverlays(tree, converted)
			seen := compareBuilds(t, tree.write(t), converted.write(t), findings)
			if seen.objects == 0 || seen.converted == 0 && p.Summarize(nil).Converted > 0 {
				t.Errorf("the builds show too little: %+v", seen)
			}
			got += fmt.Sprintf("compared: %d objects in %d builds, %d converted\n", seen.objects, seen.builds, seen.converted)
			if *update {
				archive.Files = append(archive.Files, txtar.File{Name: outcomeName, Data: []byte(got)})
				must(0, os.WriteFile(path, txtar.Format(archive), 0o644))
			} else if difference := cmp.Diff(want, got); difference != "" {
				t.Errorf("-want +got (-update rewrites it):\n%s", difference)
			}
		})
	}
}

func outcome(before, after files, findings []report.Finding) string {
	var text strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&text, "%s:%d: %s %s: %s\n", f.File, f.Line, f.Severity, f.Rule, f.Message)
		if f.Severity != report.Info {
			fmt.Fprintf(&text, "    %s\n", f.Fix)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		switch {
		case before[name] == after[name]:
		case strings.HasPrefix(name, "base/"):
			fmt.Fprintf(&text, "%s is converted\n", name)
		default:
			text.WriteString(diff.Unified(name, before[name], after[name]))
		}
	}
	return text.String()
}

// The goldens of internal/command/convert hold the findings of these trees.
func TestGoldensBuildTheSame(t *testing.T) {
	for _, name := range []string{"kustomize", "kustomize-class", "kustomize-left", "kustomize-shared"} {
		t.Run(name, func(t *testing.T) {
			before := must(filepath.Abs("../../../testdata/before/" + name))
			t.Chdir(readFiles(before).write(t))
			if compareBuilds(t, before, ".", convertTwice(t, ".").Findings()).converted == 0 {
				t.Error("no converted object was built")
			}
		})
	}
}

func TestLineEndingsStay(t *testing.T) {
	tree := readFiles("../../../testdata/before/kustomize-shared")
	for name, text := range tree {
		tree[name] = strings.ReplaceAll(text, "\n", "\r\n")
	}
	want := readFiles("../../../testdata/after/kustomize-shared")
	t.Chdir(tree.write(t))
	convertTwice(t, ".")
	got := readFiles(".")
	if len(got) == 0 {
		t.Fatal("there are no files to compare")
	}
	for name, text := range got {
		if difference := cmp.Diff(strings.ReplaceAll(want[name], "\n", "\r\n"), text); difference != "" {
			t.Errorf("%s: -want +got:\n%s", name, difference)
		}
	}
}
