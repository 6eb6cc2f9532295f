package plan

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// RunConvert is the fix for whatever `convert` would change.
const RunConvert = "Run `capi-migrate convert`."

// Check returns the findings of a plan that will not be written: each change is an error.
func (p *Plan) Check() []report.Finding {
	pending := slices.Concat(p.pendingObjects(), p.pending)
	lines := map[string][]int{}
	for _, finding := range pending {
		lines[finding.File] = append(lines[finding.File], finding.Line)
	}
	for _, f := range p.Changed() {
		slices.Sort(lines[f.Name])
		pending = append(pending, otherChanges(f, lines[f.Name])...)
	}
	if slices.ContainsFunc(p.Migrations.All(), func(m *rules.Migration) bool { return m.Provider != "" }) {
		for i := range pending {
			if pending[i].Fix == RunConvert {
				pending[i].Fix = "Run `capi-migrate convert` with the same --crds."
			}
		}
	}
	return p.findingsWith(pending)
}

// pendingObjects returns an error for each object that the plan would convert.
func (p *Plan) pendingObjects() []report.Finding {
	var findings []report.Finding
	for _, f := range p.Files {
		for _, o := range p.Objects(f) {
			if o.State != manifest.Converted {
				continue
			}
			finding := catalog.NotConverted.Findingf("%s is an old version", o.APIVersion)
			if m := p.Migrations.For(o.APIVersion, o.Kind); m != nil && m.RemovedIn != "" {
				finding.Message = o.APIVersion + " is not served from " + m.RemovedIn
			}
			finding.Fix, finding.Object = RunConvert, o.Object
			finding.File, finding.Line, finding.Column = f.Name, o.Line, o.Column
			findings = append(findings, finding)
		}
	}
	return findings
}

// otherChanges reports each document that changes and has none of the sorted lines that are
// reported already, such as a kustomize patch.
func otherChanges(f *workspace.File, reported []int) []report.Finding {
	if f.New {
		return nil // The change that needs the new file is reported.
	}
	before, after := yamledit.Split(f.Original), yamledit.Split(f.Text)
	if len(before) != len(after) {
		before, after = []yamledit.Part{{Text: f.Original, Line: 1}}, []yamledit.Part{{Text: f.Text}}
	}
	var findings []report.Finding
	for i, part := range before {
		lastLine := part.Line + strings.Count(strings.TrimSuffix(part.Text, "\n"), "\n")
		next, _ := slices.BinarySearch(reported, part.Line)
		isReported := next < len(reported) && reported[next] <= lastLine
		if isReported || part.Text == after[i].Text {
			continue
		}
		finding := catalog.NotConverted.Findingf("this is written for objects at an old version, and changes with them")
		finding.Fix = RunConvert
		finding.File, finding.Line = f.Name, part.Line+linesInCommon(part.Text, after[i].Text)
		findings = append(findings, finding)
	}
	return findings
}

// linesInCommon counts the equal lines at the start of two texts. It never counts the last line of a.
func linesInCommon(a, b string) int {
	i := 0
	for i < len(a)-1 && i < len(b) && a[i] == b[i] {
		i++
	}
	return strings.Count(a[:i], "\n")
}
