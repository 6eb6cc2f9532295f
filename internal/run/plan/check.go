package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// RunConvert is the fix for whatever `convert` would change.
const RunConvert = "Run `capi-migrate convert`."

// Check returns the findings of a plan that will not be written: each change is an error.
func (p *Plan) Check() []report.Finding {
	pending := slices.Concat(p.Pending(), p.pending)
	lines := map[string][]int{}
	for _, finding := range pending {
		lines[finding.File] = append(lines[finding.File], finding.Line)
	}
	for _, f := range p.Changed() {
		pending = append(pending, otherChanges(f, slices.Sorted(slices.Values(lines[f.Name])))...)
	}
	return p.shown(pending)
}

// otherChanges reports the documents that change, and hold none of the lines reported already.
func otherChanges(f *workspace.File, reported []int) []report.Finding {
	if f.New {
		return nil // The change that needs it is reported.
	}
	before, after := yamledit.Split(f.Original), yamledit.Split(f.Text)
	if len(before) != len(after) {
		before, after = []yamledit.Part{{Text: f.Original, Line: 1}}, []yamledit.Part{{Text: f.Text}}
	}
	var findings []report.Finding
	for i, part := range before {
		next, _ := slices.BinarySearch(reported, part.Line)
		if part.Text == after[i].Text || next < len(reported) && reported[next] <= part.Line+strings.Count(strings.TrimSuffix(part.Text, "\n"), "\n") {
			continue
		}
		finding := catalog.NotConverted.Findingf("this is written for v1beta1 objects, and changes with them")
		finding.Fix, finding.File, finding.Line = RunConvert, f.Name, part.Line+linesInCommon(part.Text, after[i].Text)
		findings = append(findings, finding)
	}
	return findings
}

// linesInCommon counts the equal lines at the start of two texts, short of the first one's last.
func linesInCommon(a, b string) int {
	i := 0
	for i < len(a)-1 && i < len(b) && a[i] == b[i] {
		i++
	}
	return strings.Count(a[:i], "\n")
}

// CheckSummary is the account of a run of `check`.
type CheckSummary struct {
	// Pending, Left and Current count Cluster API's objects: those that `convert` would
	// rewrite, those that it would not, and those labelled v1beta2.
	Pending int `json:"pending"`
	Left    int `json:"left"`
	Current int `json:"current"`
	// Files names those that `convert` would change.
	Files    []string `json:"files"`
	Errors   int      `json:"errors"`
	Warnings int      `json:"warnings"`
	// Convertible counts the errors that `convert` would mend.
	Convertible int `json:"convertible"`
}

// SummarizeCheck counts the plan's objects and files, and the findings of [Plan.Check].
func (p *Plan) SummarizeCheck(findings []report.Finding) CheckSummary {
	s := p.Summarize(findings)
	return CheckSummary{
		Pending: s.Converted, Left: s.Left, Current: s.Current, Files: s.Files, Errors: s.Errors, Warnings: s.Warnings,
		Convertible: s.Errors - output.Count(p.shown(nil), report.Error),
	}
}

// Lines implements [output.Summary].
func (s CheckSummary) Lines() []string {
	counts := fmt.Sprintf("%s, %s", output.Plural(s.Errors, "error"), output.Plural(s.Warnings, "warning"))
	if s.Errors == 0 {
		return []string{fmt.Sprintf("Passed, with %s at v1beta2: %s.", output.Plural(s.Current, "Cluster API object"), counts)}
	}
	lines := []string{"Not ready for v1beta2: " + counts + "."}
	if s.Convertible > 0 {
		lines = append(lines, fmt.Sprintf("`capi-migrate convert` mends %s, in %s.", output.Plural(s.Convertible, "error"), output.Plural(len(s.Files), "file")))
	}
	if byHand := s.Errors - s.Convertible; byHand > 0 {
		lines = append(lines, fmt.Sprintf("Mend %s by hand. `capi-migrate explain RULE` tells more.", output.Plural(byHand, "error")))
	}
	return lines
}

// Silences reports whether the user turned a rule off, for the run or in a document.
func (p *Plan) Silences(rule *catalog.Rule, document string) bool {
	return slices.Contains(p.Ignore, rule.Name) || manifest.Silenced(document, rule)
}
