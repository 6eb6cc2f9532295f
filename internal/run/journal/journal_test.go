package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

const before, after = "old\n", "new\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(name, text string) {
	must(0, os.MkdirAll(filepath.Dir(name), 0o755))
	must(0, os.WriteFile(name, []byte(text), 0o644))
}

func load(t *testing.T, paths ...string) *workspace.Tree {
	t.Helper()
	return must(workspace.Load(t.Context(), paths, workspace.Options{Extensions: []string{".yaml"}}))
}

// converted loads some paths, and plans the new text for each file.
func converted(t *testing.T, paths ...string) *workspace.Tree {
	t.Helper()
	tree := load(t, paths...)
	for _, f := range tree.Files {
		f.Text = after
	}
	return tree
}

// expectFiles compares everything in the working directory, hidden files too.
func expectFiles(t *testing.T, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	must(0, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got[filepath.ToSlash(path)] = string(must(os.ReadFile(path)))
		}
		return err
	}))
	if !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func pending(tree *workspace.Tree) (names []string) {
	for _, f := range tree.Changed() {
		names = append(names, f.Name)
	}
	return names
}

// releasedJournal is as the first release writes it into the folder a, and likewise into b.
const releasedJournal = `{"version":1,"copies":[".capi-migrate-journal","../b/.capi-migrate-journal"],"files":[` +
	`{"path":"1.yaml","was":"01d09d19c2139a46aebfb577780d123d7396e97201bc7ead210a2ebff8239dee","text":"new\n"},` +
	`{"path":"../b/2.yaml","was":"01d09d19c2139a46aebfb577780d123d7396e97201bc7ead210a2ebff8239dee","text":"new\n"},` +
	`{"path":"../b/3.yaml","was":"01d09d19c2139a46aebfb577780d123d7396e97201bc7ead210a2ebff8239dee","text":"new\n"},` +
	`{"path":"../b/new/4.yaml","text":"new\n"}],"notes":[{"rule":"note","severity":"warning","message":"look"}]}`

var finished = map[string]string{"a/1.yaml": after, "b/2.yaml": after, "b/3.yaml": after, "b/new/4.yaml": after}

// interrupt leaves a/1.yaml written, and b/2.yaml, b/3.yaml and the new b/new/4.yaml not.
func interrupt(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	write("a/1.yaml", after)
	write("b/2.yaml", before)
	write("b/3.yaml", before)
	write("a/"+Name, releasedJournal)
	write("b/"+Name, strings.NewReplacer(`["`, `["../a/`, `"1.yaml`, `"../a/1.yaml`, "../b/", "").Replace(releasedJournal))
}

func TestNextRunFinishesAJournalOfTheFirstRelease(t *testing.T) {
	for _, paths := range [][]string{{"a", "b"}, {"."}, {"b"}} {
		interrupt(t)
		tree := load(t, paths...)
		findings := must(Resume(tree))
		if len(findings) != 2 || findings[0].Rule != "note" || !strings.Contains(findings[1].Message, "1 of 4") {
			t.Errorf("%v: findings are %v", paths, findings)
		}
		must(Write(t.Context(), tree, nil))
		expectFiles(t, finished)
	}
}

// countdown is a context that ends after it was asked some number of times.
type countdown struct {
	context.Context //nolint:containedctx // It is a context itself.
	left            atomic.Int32
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func stopAfter(t *testing.T, checks int) context.Context {
	t.Helper()
	ctx := &countdown{Context: t.Context()}
	ctx.left.Store(int32(checks))
	return ctx
}

func TestSecondInterruptionForgetsNothing(t *testing.T) {
	for checks := range 4 {
		interrupt(t)
		tree := load(t, ".")
		if _, err := Write(stopAfter(t, checks), tree, must(Resume(tree))[:1]); !errors.Is(err, context.Canceled) {
			t.Fatalf("the write ended with %v", err)
		}
		tree = load(t, ".")
		if findings := must(Resume(tree)); len(findings) != 2 || len(pending(tree)) != 3 {
			t.Errorf("pending are %v, with %v", pending(tree), findings)
		}
		must(Write(t.Context(), tree, nil))
		expectFiles(t, finished)
	}
}

func TestAnEditAfterAnInterruptionConcernsOnlyItsGroup(t *testing.T) {
	t.Chdir(t.TempDir())
	want := map[string]string{"1.yaml": after, "2.yaml": after, "3.yaml": after}
	for name := range want {
		write(name, before)
	}
	if _, err := Write(stopAfter(t, 2), converted(t, "."), []report.Finding{{Rule: "note"}}); err == nil {
		t.Fatal("the write was not interrupted")
	}
	tree := load(t, ".")
	must(Resume(tree))
	edited := pending(tree)[0]
	want[edited] = "edited\n"
	write(edited, want[edited])

	tree = load(t, ".")
	if findings := must(Resume(tree)); findings[0].Rule != "note" {
		t.Errorf("findings are %v", findings)
	}
	must(Write(t.Context(), tree, nil))
	expectFiles(t, want)
}

func TestRefusals(t *testing.T) {
	for want, file := range map[string][2]string{
		"3.yaml has changed since":    {"b/3.yaml", "edited\n"},
		"format is version 2":         {"a/" + Name, `{"version": 2}`},
		"unexpected end of JSON":      {"a/" + Name, `{"vers`},
		"give the paths that it was ": {"a/1.yaml", after},
	} {
		interrupt(t)
		write(file[0], file[1])
		if _, err := Resume(load(t, "a")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestRestoredFilesStartAfresh(t *testing.T) {
	interrupt(t)
	write("a/1.yaml", before)
	write("a/"+Name+lockExtension, "")
	tree := load(t, ".")
	if findings := must(Resume(tree)); findings != nil || pending(tree) != nil {
		t.Errorf("the run was resumed: %v", findings)
	}
	must(Write(t.Context(), tree, nil))
	expectFiles(t, map[string]string{"a/1.yaml": before, "b/2.yaml": before, "b/3.yaml": before})
}

func TestAJournalStaysWhileItsGroupIsPartlyWritten(t *testing.T) {
	interrupt(t)
	tree := load(t, ".")
	must(Resume(tree))
	for _, f := range tree.Changed() {
		f.Text, f.New = f.Original, false // A later stage holds the group back.
	}
	must(Write(t.Context(), tree, nil))
	tree = load(t, ".")
	must(Resume(tree))
	must(Write(t.Context(), tree, nil))
	expectFiles(t, finished)
}

func TestAnotherRunsJournalIsNotTouched(t *testing.T) {
	for _, isLive := range []bool{true, false} {
		interrupt(t)
		write("a/5.yaml", before)
		write("a/6.yaml", before)
		paths := []string{"a/5.yaml", "a/6.yaml"}
		if isLive {
			t.Cleanup(must(tryReserve(must(filepath.Abs("a/" + Name)))).release)
			paths = []string{"a"}
		}
		tree := converted(t, paths...)
		if findings := must(Resume(tree)); findings != nil {
			t.Errorf("live %v: findings are %v", isLive, findings)
		}
		must(Write(t.Context(), tree, nil))
		if string(must(os.ReadFile("a/"+Name))) != releasedJournal || string(must(os.ReadFile("a/6.yaml"))) != after {
			t.Errorf("live %v: the runs disturbed each other", isLive)
		}
	}
}

func TestAnEditBlocksOnlyItsGroup(t *testing.T) {
	for _, edited := range []string{"1.yaml", "2.yaml", "input.yaml", "new/4.yaml"} {
		t.Chdir(t.TempDir())
		want := map[string]string{"1.yaml": before, "2.yaml": before, "3.yaml": before, "input.yaml": after}
		for name, text := range want {
			write(name, text)
		}
		tree := converted(t, ".")
		added := must(tree.Create(tree.Files[0], "new/4.yaml"))
		added.Text = after
		tree.Tie(tree.Files[0].Path, tree.Files[1].Path)
		tree.Tie(tree.Files[1].Path, tree.Files[3].Path, added.Path)
		want[edited], want["3.yaml"] = "edited\n", after
		write(edited, want[edited])

		failures := must(Write(t.Context(), tree, nil))
		if len(failures) != 1 || failures[0].Cause.File.Name != edited || !errors.Is(failures[0].Cause, workspace.ErrEdited) {
			t.Errorf("%s: failures are %v", edited, failures)
		}
		expectFiles(t, want)
	}
}

func TestParallelRunsAllFinish(t *testing.T) {
	t.Chdir(t.TempDir())
	want := map[string]string{}
	for i := range 60 {
		want[fmt.Sprintf("%d.yaml", i)] = after
		write(fmt.Sprintf("%d.yaml", i), before)
	}
	var runs sync.WaitGroup
	for _, paths := range append(slices.Collect(slices.Chunk(slices.Sorted(maps.Keys(want)), 5)), []string{"."}) {
		runs.Go(func() {
			tree := converted(t, paths...)
			findings, resumeErr := Resume(tree)
			failures, err := Write(t.Context(), tree, nil)
			if findings != nil || failures != nil || resumeErr != nil || err != nil {
				t.Errorf("%v: %v, %v, %v, %v", paths, findings, failures, resumeErr, err)
			}
		})
	}
	runs.Wait()
	expectFiles(t, want)
}
