package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// Unexamined is what a run came across and did not look into. "Passed" does not cover it.
type Unexamined struct {
	Providers []ProviderObjects   `json:"providers,omitempty"`
	Remote    []RemoteSource      `json:"remote,omitempty"`
	Skipped   []workspace.Skipped `json:"skipped,omitempty"`
	// IgnoredRules were turned off for the whole run.
	IgnoredRules []string `json:"ignoredRules,omitempty"`
}

// ProviderObjects counts the objects of one kind and version for which the run has no migration.
type ProviderObjects struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Count      int    `json:"count"`
	// MovesTo is the provider's newer version, and Since its first release that serves it.
	MovesTo string `json:"movesTo,omitempty"`
	Since   string `json:"since,omitempty"`
	// Converter names the provider's own tool. Without one, --crds converts the kind.
	Converter string `json:"converter,omitempty"`
}

// RemoteSource is a source of objects that is not among the files, and the first file that names it.
type RemoteSource struct {
	Type RemoteType `json:"type"`
	Name string     `json:"name"`
	File string     `json:"file"`
}

// RemoteType is what a [RemoteSource] is.
type RemoteType string

// The types of remote source. A repository is one of Git, an OCI artifact or a bucket.
const (
	RemoteBase       RemoteType = "base"
	RemoteChart      RemoteType = "chart"
	RemoteRepository RemoteType = "repository"
)

// namesShown is how many names a line lists without --verbose.
const namesShown = 3

// Lines says it in a line for each version of a provider, type of source, and reason to skip.
func (u Unexamined) Lines(verbose bool) []string {
	var lines []string
	for _, kinds := range groupBy(u.Providers, func(o ProviderObjects) [4]string {
		return [4]string{o.APIVersion, o.MovesTo, o.Since, o.Converter}
	}) {
		lines = append(lines, providerLine(kinds))
	}
	for _, sources := range groupBy(u.Remote, func(s RemoteSource) RemoteType { return s.Type }) {
		names := listNames(sources, func(s RemoteSource) string { return s.Name }, verbose)
		lines = append(lines, fmt.Sprintf("%s: %s", output.Plural(len(sources), "remote "+string(sources[0].Type)), names))
	}
	for _, paths := range groupBy(u.Skipped, func(s workspace.Skipped) workspace.SkipReason { return s.Reason }) {
		names := listNames(paths, func(s workspace.Skipped) string { return s.Path }, verbose)
		lines = append(lines, fmt.Sprintf("%s skipped (%s): %s", output.Plural(len(paths), "path"), paths[0].Reason, names))
	}
	if len(u.IgnoredRules) > 0 {
		lines = append(lines, "Turned off with --ignore: "+strings.Join(u.IgnoredRules, ", "))
	}
	return lines
}

func providerLine(kinds []ProviderObjects) string {
	counts := make([]string, len(kinds))
	for i, kind := range kinds {
		counts[i] = fmt.Sprintf("%d %s", kind.Count, kind.Kind)
	}
	first := kinds[0]
	line := first.APIVersion + ": " + strings.Join(counts, ", ")
	switch {
	case first.Converter != "":
		line += fmt.Sprintf(" (%s has %s; convert with %s)", first.Since, first.MovesTo, first.Converter)
	case first.MovesTo != "":
		line += fmt.Sprintf(" (%s has %s; --crds converts, given its CRDs)", first.Since, first.MovesTo)
	}
	return line
}

func listNames[T any](items []T, name func(T) string, verbose bool) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	if verbose {
		return strings.Join(names, ", ")
	}
	return output.FirstOf(names, namesShown)
}

// groupBy keeps the order in which the keys first appear.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	for _, item := range items {
		i := slices.IndexFunc(groups, func(group []T) bool { return key(group[0]) == key(item) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
