// Package testarrows runs check on files in which an arrow marks each line that must have a finding,
// as in "kind: Cluster  <- error old-reference". No other line may have one.
package testarrows

import (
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

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/convert"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
)

var arrow = regexp.MustCompile(` +<- (.*)`)

// Strip returns a text without its arrows.
func Strip(text string) string { return arrow.ReplaceAllString(text, "") }

// Run checks each top file or folder of an archive on its own: as it is, and as Windows may save it.
func Run(t *testing.T, name string) {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	cases := map[string][]txtar.File{}
	for _, file := range archive.Files {
		top, _, _ := strings.Cut(file.Name, "/")
		cases[top] = append(cases[top], file)
	}
	for _, top := range slices.Sorted(maps.Keys(cases)) {
		t.Run(top, func(t *testing.T) { run(t, cases[top], func(text string) string { return text }) })
		t.Run(top+" with CRLF", func(t *testing.T) {
			run(t, cases[top], func(text string) string {
				return "\ufeff" + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\r\n")
			})
		})
	}
}

func run(t *testing.T, files []txtar.File, save func(string) string) {
	var want, got []string
	texts := map[string]string{}
	for _, file := range files {
		texts[file.Name] = save(Strip(string(file.Data)))
		for i, line := range strings.Split(string(file.Data), "\n") {
			if match := arrow.FindStringSubmatch(line); match != nil {
				for finding := range strings.SplitSeq(match[1], ", ") {
					want = append(want, fmt.Sprintf("%s:%d %s", file.Name, i+1, finding))
				}
			}
		}
	}
	for _, f := range Plan(t, texts, ".").Check() {
		got = append(got, fmt.Sprintf("%s:%d %s %s", f.File, f.Line, f.Severity, f.Rule))
		t.Logf("%s:%d: %s. %s", f.File, f.Line, f.Message, f.Fix)
	}
	slices.Sort(want)
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// Plan writes files into a new repository, and plans the conversion of some paths in it.
func Plan(t *testing.T, texts map[string]string, paths ...string) *plan.Plan {
	t.Chdir(t.TempDir())
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.Mkdir(".git", 0o700))
	for name, text := range texts {
		must(os.MkdirAll(filepath.Dir(name), 0o700))
		must(os.WriteFile(name, []byte(text), 0o600))
	}
	tree, err := convert.Load(t.Context(), providers.Builtin(), paths, nil)
	must(err)
	p, err := convert.Plan(t.Context(), providers.Builtin(), tree, convert.Options{})
	must(err)
	return p
}
