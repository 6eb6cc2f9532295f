package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

// Totals are what the summaries of convert and check have in common.
type Totals struct {
	// NotConverted counts the objects that stay at an old version, and Current those that were at
	// the new one already.
	NotConverted int `json:"left"`
	Current      int `json:"current"`
	// Files names those that change.
	Files    []string `json:"files"`
	Errors   int      `json:"errors"`
	Warnings int      `json:"warnings"`

	Unexamined Unexamined `json:"notExamined"`

	// target names the versions that the objects have or move to.
	target string
}

func (t Totals) errorsAndWarnings() string {
	return output.Plural(t.Errors, "error") + ", " + output.Plural(t.Warnings, "warning")
}

// NotExamined implements [output.Examiner].
func (t Totals) NotExamined(verbose bool) []string { return t.Unexamined.Lines(verbose) }

// Summary counts what convert did, or would do.
type Summary struct {
	Converted int `json:"converted"`
	// Proved counts the converted objects that were compared with what their kind's converter gives,
	// and Validated those that have no converter and passed the schemas. An object in a chart that no
	// values render is neither.
	Proved    int `json:"proved"`
	Validated int `json:"validated"`
	Totals
	// DryRun is set if nothing was written.
	DryRun bool `json:"dryRun"`

	dependsOnRelease bool
}

// Summarize counts the plan's objects and files, and the findings that will be shown.
func (p *Plan) Summarize(findings []report.Finding) Summary {
	s := Summary{Totals: Totals{
		Files:    []string{},
		Errors:   output.Count(findings, report.Error),
		Warnings: output.Count(findings, report.Warning),

		Unexamined: p.Unexamined,
	}}
	s.dependsOnRelease = slices.ContainsFunc(findings, func(f report.Finding) bool {
		return f.Rule == catalog.DependsOnRelease.Name
	})
	for _, f := range p.Changed() {
		s.Files = append(s.Files, f.Name)
	}
	s.NotConverted = p.countEmbedded(findings)
	targets := map[string]bool{}
	for _, objects := range p.objects {
		for _, o := range objects {
			_, migration := p.Migrations.Classify(o.APIVersion, o.Kind)
			if migration != nil {
				targets[migration.To] = true
			}
			s.count(o, migration)
		}
	}
	if len(targets) == 0 {
		for _, migration := range p.Migrations.All() {
			targets[migration.To] = true
		}
	}
	s.target = strings.Join(slices.Sorted(maps.Keys(targets)), " or ")
	return s
}

// countEmbedded counts the old objects that no source has recorded, and that a search has found.
func (p *Plan) countEmbedded(findings []report.Finding) (count int) {
	type place struct {
		file string
		line int
	}
	isRecorded := map[place]bool{}
	for f, objects := range p.objects {
		for _, o := range objects {
			if o.State == manifest.NotConverted {
				isRecorded[place{f.Name, o.Line}] = true
			}
		}
	}
	for _, f := range findings {
		if f.Rule == catalog.EmbeddedObject.Name && !isRecorded[place{f.File, f.Line}] {
			count++
		}
	}
	return count
}

func (s *Summary) count(o manifest.Outcome, migration *rules.Migration) {
	switch o.State {
	case manifest.Current:
		s.Current++
	case manifest.NotConverted:
		s.NotConverted++
	case manifest.Converted:
		s.Converted++
		switch {
		case o.Unverified || migration == nil:
		case migration.Converter != nil:
			s.Proved++
		default:
			s.Validated++
		}
	}
}

// Lines implements [output.Summary].
func (s Summary) Lines() []string {
	lines := []string{s.verdict()}
	if s.Validated > 0 {
		lines = append(lines, fmt.Sprintf("%d proved against a converter, %d validated against schemas only. "+
			"`capi-migrate preview` asks the providers' own webhooks.", s.Proved, s.Validated))
	}
	if s.NotConverted > 0 {
		lines = append(lines, fmt.Sprintf("%s not converted. Follow the fixes above, then convert again.",
			output.Plural(s.NotConverted, "object")))
	}
	if s.Errors+s.Warnings > 0 {
		lines = append(lines, s.errorsAndWarnings()+".")
	}
	return lines
}

func (s Summary) verdict() string {
	converted, changed := "Converted", "Changed"
	if s.DryRun {
		converted, changed = "Would convert", "Would change"
	}
	files := output.Plural(len(s.Files), "file")
	switch {
	case s.Converted > 0:
		return fmt.Sprintf("%s %s in %s.", converted, output.Plural(s.Converted, "object"), files)
	case len(s.Files) > 0:
		return fmt.Sprintf("%s %s.", changed, files)
	case s.NotConverted > 0 || s.Errors > 0:
		return "Nothing was converted."
	case s.Current > 0:
		return fmt.Sprintf("Nothing to convert: %s already at %s.", output.Plural(s.Current, "object"), s.target)
	}
	return "Nothing to convert: found no Cluster API objects."
}

// Changes implements [output.Changer].
func (s Summary) Changes() (heading string, files []string) {
	if s.DryRun {
		return "What would change", s.Files
	}
	return "What changed", s.Files
}

// BeforeMerging implements [output.Changer].
func (s Summary) BeforeMerging() []string {
	if len(s.Files) == 0 {
		return nil
	}
	needs := "The result needs Cluster API " + capi.FirstWithV1Beta2 + " or later."
	if s.dependsOnRelease {
		needs += " Some objects need a later release: see `" + catalog.DependsOnRelease.Name + "` below."
	}
	lines := []string{needs}
	if s.Proved > 0 {
		lines = append(lines, output.Plural(s.Proved, "object")+" proved: the API server would store what Cluster "+
			"API's own converters make of the original. Classes, templates and charts were proved with sample values.")
	}
	if s.Validated > 0 {
		lines = append(lines, output.Plural(s.Validated, "object")+" only validated against the providers' CRDs, "+
			"without their converters. They need the releases that those CRDs came from.")
	}
	if unverified := s.Converted - s.Proved - s.Validated; unverified > 0 {
		lines = append(lines, output.Plural(unverified, "object")+" neither proved nor validated: no values render them.")
	}
	return append(lines, "Admission webhooks and drift were not examined. To see whether Machines would roll, run "+
		"`capi-migrate preview --context CONTEXT PATH` for each management cluster and the path that it applies.")
}

// CheckSummary counts what check found.
type CheckSummary struct {
	// Pending counts the objects that convert would rewrite.
	Pending int `json:"pending"`
	Totals
	// Convertible counts the errors that convert would fix.
	Convertible int `json:"convertible"`
}

// SummarizeCheck counts the plan's objects and files, and the findings of [Plan.Check].
func (p *Plan) SummarizeCheck(findings []report.Finding) CheckSummary {
	s := p.Summarize(findings)
	remaining := output.Count(p.findingsWith(nil), report.Error)
	return CheckSummary{Pending: s.Converted, Totals: s.Totals, Convertible: s.Errors - remaining}
}

// Lines implements [output.Summary].
func (s CheckSummary) Lines() []string {
	if s.Errors == 0 && s.Current+s.Pending+s.NotConverted == 0 {
		return []string{"Passed, but found no Cluster API objects to check: " + s.errorsAndWarnings() + "."}
	}
	if s.Errors == 0 {
		objects := output.Plural(s.Current, "Cluster API object")
		return []string{fmt.Sprintf("Passed, with %s at %s: %s.", objects, s.target, s.errorsAndWarnings())}
	}
	lines := []string{fmt.Sprintf("Not ready for %s: %s.", s.target, s.errorsAndWarnings())}
	if s.Convertible > 0 {
		lines = append(lines, fmt.Sprintf("`capi-migrate convert` fixes %s, in %s.",
			output.Plural(s.Convertible, "error"), output.Plural(len(s.Files), "file")))
	}
	if byHand := s.Errors - s.Convertible; byHand > 0 {
		lines = append(lines, "Fix "+output.Plural(byHand, "error")+" by hand. `capi-migrate explain RULE` tells more.")
	}
	return lines
}
