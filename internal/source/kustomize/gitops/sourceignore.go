package gitops

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// fluxDefaults are the patterns among Flux's default exclusions that can match a YAML file.
var fluxDefaults = gitignore.NewMatcher(parsePatterns(strings.Join([]string{
	".github/", ".circleci/", ".travis.yml", ".gitlab-ci.yml", "appveyor.yml", ".drone.yml", "cloudbuild.yaml",
	"codeship-services.yml", "codeship-steps.yml", ".goreleaser.yml", ".sops.yaml", ".flux.yaml",
}, "\n"), nil))

// SourceIgnore tells which files Flux leaves out when it fetches a repository.
type SourceIgnore struct {
	migrations *rules.Set
	root       string
	// last holds the GitRepository's spec.ignore, which wins over every .sourceignore.
	last []gitignore.Pattern
	// inherited holds, by folder, the patterns of its .sourceignore and of those above it.
	inherited map[string][]gitignore.Pattern
}

// NewSourceIgnore takes the root of a checkout, and the spec.ignore of its GitRepository.
func NewSourceIgnore(migrations *rules.Set, root, specIgnore string) *SourceIgnore {
	return &SourceIgnore{migrations, root, parsePatterns(specIgnore, nil), map[string][]gitignore.Pattern{}}
}

// Excludes is asked of files only: unlike Git, Flux lets a pattern take a file back from an excluded folder.
func (s *SourceIgnore) Excludes(path string) bool {
	steps := s.steps(path)
	patterns := slices.Concat(s.patternsIn(filepath.Dir(path)), s.last)
	if gitignore.NewMatcher(patterns).Match(steps, false) {
		return true
	}
	if !fluxDefaults.Match(steps, false) {
		return false
	}
	// Any pattern turns the defaults off in source-controller, but not in `flux build`. Only Cluster
	// API's objects make that matter here.
	isOurs := func(text []byte) bool { return s.migrations.Mentions(string(text)) }
	return len(patterns) == 0 || !workspace.Glimpse(path, isOurs)
}

func (s *SourceIgnore) patternsIn(dir string) []gitignore.Pattern {
	patterns, known := s.inherited[dir]
	if known || !workspace.IsBelow(dir, s.root) {
		return patterns
	}
	if dir != s.root {
		patterns = s.patternsIn(filepath.Dir(dir))
	}
	if f, err := workspace.ReadOnly(filepath.Join(dir, ".sourceignore")); err == nil {
		patterns = slices.Concat(patterns, parsePatterns(f.Text, s.steps(dir)))
	}
	s.inherited[dir] = patterns
	return patterns
}

func (s *SourceIgnore) steps(path string) []string {
	return strings.FieldsFunc(strings.TrimPrefix(path, s.root), func(r rune) bool { return r == filepath.Separator })
}

func parsePatterns(text string, folder []string) (patterns []gitignore.Pattern) {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, gitignore.ParsePattern(strings.TrimRight(line, "\r\n"), folder))
		}
	}
	return patterns
}
