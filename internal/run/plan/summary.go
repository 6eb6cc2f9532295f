package plan

import (
	"fmt"

	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

// Summary counts what a run did, or would do.
type Summary struct {
	// Converted, Left and Current count Cluster API's objects.
	Converted int `json:"converted"`
	Left      int `json:"left"`
	Current   int `json:"current"`
	// Files names those that change.
	Files    []string `json:"files"`
	Errors   int      `json:"errors"`
	Warnings int      `json:"warnings"`
	// DryRun is set if nothing was written.
	DryRun bool `json:"dryRun"`
}

// Summarize counts the plan's objects and files, and the findings that will be shown.
func (p *Plan) Summarize(findings []report.Finding) Summary {
	s := Summary{Files: []string{}, Errors: output.Count(findings, report.Error), Warnings: output.Count(findings, report.Warning)}
	for _, f := range p.Changed() {
		s.Files = append(s.Files, f.Name)
	}
	counts := map[manifest.State]*int{manifest.Converted: &s.Converted, manifest.Left: &s.Left, manifest.Current: &s.Current}
	for _, objects := range p.objects {
		for _, o := range objects {
			*counts[o.State]++
		}
	}
	return s
}

// Lines implements [output.Summary].
func (s Summary) Lines() []string {
	converted, changed := "Converted", "Changed"
	if s.DryRun {
		converted, changed = "Would convert", "Would change"
	}
	var lines []string
	switch {
	case s.Converted > 0:
		lines = append(lines, fmt.Sprintf("%s %s in %s.", converted, output.Plural(s.Converted, "object"), output.Plural(len(s.Files), "file")))
	case len(s.Files) > 0:
		lines = append(lines, fmt.Sprintf("%s %s.", changed, output.Plural(len(s.Files), "file")))
	case s.Left > 0 || s.Errors > 0:
		lines = append(lines, "Nothing was converted.")
	case s.Current > 0:
		lines = append(lines, fmt.Sprintf("Nothing to convert: %s already at v1beta2.", output.Plural(s.Current, "object")))
	default:
		lines = append(lines, "Nothing to convert: found no Cluster API objects.")
	}
	if s.Left > 0 {
		lines = append(lines, fmt.Sprintf("Left %s unchanged. Follow the fixes above, then convert again.", output.Plural(s.Left, "object")))
	}
	if s.Errors+s.Warnings > 0 {
		lines = append(lines, fmt.Sprintf("%s, %s.", output.Plural(s.Errors, "error"), output.Plural(s.Warnings, "warning")))
	}
	return lines
}

// Changes implements [output.Changer].
func (s Summary) Changes() (heading string, files []string) {
	if s.DryRun {
		return "What would change", s.Files
	}
	return "What changed", s.Files
}
