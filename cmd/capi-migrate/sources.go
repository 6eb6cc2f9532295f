package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/convert"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// isStdin includes /dev/stdin: as a path, it would make convert rewrite the file that the shell opened.
func isStdin(path string) bool { return path == "-" || path == "/dev/stdin" }

// sources holds the flags that say which files a command reads, and how.
type sources struct {
	exclude []string
	crds    crdPaths
	options convert.Options
}

func (s *sources) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&s.exclude, "exclude", nil,
		"skip what matches this `PATTERN`, written as in .gitignore (repeatable)")
	cmd.Flags().StringArrayVar(&s.options.Values, "values", nil,
		"also prove Helm charts with this values `FILE` (repeatable; a.yaml,b.yaml layers them)")
	cmd.Flags().StringSliceVar(&s.options.Ignore, "ignore", nil, "do not report this `RULE` (repeatable)")
	completeFlag(cmd, "ignore", catalog.Names())
	s.crds.addFlag(cmd)
}

func needsPaths(_ *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return errors.New("name a file or folder, or - for stdin")
	}
	if len(paths) > 1 && slices.ContainsFunc(paths, isStdin) {
		return errors.New("- cannot be combined with other paths")
	}
	return nil
}

// plan reads the paths and converts them in memory.
func (s *sources) plan(cmd *cobra.Command, paths []string) (*plan.Plan, error) {
	if err := catalog.Validate(s.options.Ignore); err != nil {
		return nil, fmt.Errorf("--ignore: %w", err)
	}
	migrations, err := s.crds.migrations()
	if err != nil {
		return nil, err
	}
	var progress fileProgress
	s.options.Progress = progress.set
	erase := progress.show(cmd.Context(), cmd.ErrOrStderr())
	defer erase()

	var tree *workspace.Tree
	if isStdin(paths[0]) {
		tree, err = workspace.FromReader("stdin", stdin(cmd))
	} else {
		tree, err = convert.Load(cmd.Context(), migrations, paths, s.exclude)
	}
	if err != nil {
		return nil, err
	}
	convert.SkipCRDs(migrations, tree, s.crds, paths)
	releaseReadBuffers(tree)
	return convert.Plan(cmd.Context(), migrations, tree, s.options)
}
