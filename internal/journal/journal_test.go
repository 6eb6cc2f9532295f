package journal_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/journal"
	"github.com/capi-migrate/capi-migrate/internal/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(t *testing.T, paths ...string) *workspace.Tree {
	t.Helper()
	return must(workspace.Load(t.Context(), paths, workspace.Options{Extensions: []string{".yaml"}}))
}

// obstruct makes a file's write fail, until the function that it returns is called.
func obstruct(name string) (mend func()) {
	must(0, os.Rename(name, name+".aside"))
	must(0, os.MkdirAll(name+"/in-the-way", 0o755))
	return func() {
		must(0, os.RemoveAll(name))
		must(0, os.Rename(name+".aside", name))
	}
}

// interrupt leaves a/1.yaml written, and b/2.yaml, b/3.yaml and the new b/new/4.yaml not.
func interrupt(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, name := range []string{"a/1.yaml", "b/2.yaml", "b/3.yaml"} {
		must(0, os.MkdirAll(filepath.Dir(name), 0o755))
		must(0, os.WriteFile(name, []byte("old\n"), 0o644))
	}
	tree := load(t, "a", "b")
	for _, f := range tree.Files {
		f.Text = "new\n"
	}
	must(tree.Create(tree.Files[1], "new/4.yaml")).Text = "new\n"
	defer obstruct("b/2.yaml")()
	defer obstruct("b/3.yaml")()
	must(0, os.WriteFile("b/new", nil, 0o644))
	defer func() { must(0, os.Remove("b/new")) }()
	if err := journal.Write(t.Context(), tree, []report.Finding{{Rule: "note"}}); err == nil {
		t.Fatal("the write did not fail")
	}
}

func pending(tree *workspace.Tree) (names []string) {
	for _, f := range tree.Changed() {
		names = append(names, f.Name)
	}
	return names
}

func TestNextRunFinishes(t *testing.T) {
	for _, paths := range [][]string{{"a", "b"}, {"."}, {"b"}} {
		interrupt(t)
		tree := load(t, paths...)
		findings := must(journal.Resume(tree))
		if got := pending(tree); !slices.Equal(got, []string{"b/2.yaml", "b/3.yaml", "b/new/4.yaml"}) {
			t.Fatalf("%v: pending are %v", paths, got)
		}
		if len(findings) != 2 || findings[0].Rule != "note" || !strings.Contains(findings[1].Message, "1 of 4") {
			t.Errorf("%v: findings are %v", paths, findings)
		}
		must(0, journal.Write(t.Context(), tree, nil))
		tree = load(t, ".")
		if len(tree.Files) != 4 || slices.ContainsFunc(tree.Files, func(f *workspace.File) bool { return f.Text != "new\n" }) {
			t.Errorf("%v: not all was written", paths)
		}
		if left := tree.Find(journal.Name); left != nil {
			t.Errorf("%v: %v is left", paths, left)
		}
	}
}

func TestSecondInterruptionForgetsNothing(t *testing.T) {
	interrupt(t)
	tree := load(t, ".")
	must(journal.Resume(tree))
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if err := journal.Write(stopped, tree, nil); err == nil {
		t.Fatal("the write did not fail")
	}
	tree = load(t, ".")
	if must(journal.Resume(tree)); len(pending(tree)) != 3 {
		t.Errorf("pending are %v", pending(tree))
	}
}

func TestRefusals(t *testing.T) {
	write := func(name, text string) func() {
		return func() { must(0, os.WriteFile(name, []byte(text), 0o644)) }
	}
	for want, prepare := range map[string]func(){
		"3.yaml has changed since":    write("b/3.yaml", "edited\n"),
		"format is version 2":         write("a/"+journal.Name, `{"version": 2}`),
		"unexpected end of JSON":      write("a/"+journal.Name, `{"vers`),
		"give the paths that it was ": func() {},
	} {
		interrupt(t)
		prepare()
		if _, err := journal.Resume(load(t, "a")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestRestoredFilesStartAfresh(t *testing.T) {
	interrupt(t)
	must(0, os.WriteFile("a/1.yaml", []byte("old\n"), 0o644))
	tree := load(t, ".")
	if findings := must(journal.Resume(tree)); findings != nil || pending(tree) != nil {
		t.Errorf("the run was resumed: %v", findings)
	}
	must(0, journal.Write(t.Context(), tree, nil))
	if left := load(t, ".").Find(journal.Name); left != nil {
		t.Errorf("%v is left", left)
	}
}
