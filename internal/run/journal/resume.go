package journal

import (
	"fmt"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// Resume gives a tree the texts that an interrupted run did not get to write, and returns the
// findings about that run. It writes nothing.
func Resume(tree *workspace.Tree) ([]report.Finding, error) {
	found, err := find(tree)
	if err != nil {
		return nil, err
	}
	isWritten, isNamed := map[string]bool{}, map[string]bool{}
	for _, g := range found.groups {
		for _, e := range g.written {
			isWritten[e.Path], isNamed[e.Path] = true, true
		}
		for _, e := range g.pending {
			isNamed[e.Path] = true
		}
	}
	if len(isWritten) == 0 {
		return nil, nil // Nothing was written, or all was put back.
	}
	for _, g := range found.groups {
		if err := resumeGroup(tree, g); err != nil {
			return nil, err
		}
	}
	finding := catalog.InterruptedRun.Findingf(
		"a run was interrupted after %d of %d files", len(isWritten), len(isNamed))
	finding.Fix = "Nothing, once `capi-migrate convert` has run to its end. " +
		"Until then, commit and apply none of its files."
	return append(found.notes, finding), nil
}

func resumeGroup(tree *workspace.Tree, g progress) error {
	isOutside := func(e entry) bool { return !tree.Has(e.Path) && (e.Was != "" || !tree.Covers(e.Path)) }
	if len(g.written) == 0 && (g.edited != "" || slices.ContainsFunc(g.pending, isOutside)) {
		return nil // The group is still whole, so any run can convert it afresh.
	}
	var paths []string
	for _, e := range g.pending {
		if err := tree.Resume(e.Path, e.Text); err != nil {
			return fmt.Errorf("an interrupted run has yet to write %w; give the paths that it was given", err)
		}
		paths = append(paths, e.Path)
	}
	tree.Tie(paths...)
	return nil
}
