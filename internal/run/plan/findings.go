package plan

import (
	"slices"
	"sort"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

// Findings returns all that was reported and not silenced, sorted by place.
func (p *Plan) Findings() []report.Finding {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.findingsWith(p.done)
}

// Silences reports whether the user turned a rule off, for the run or in a document.
func (p *Plan) Silences(rule *catalog.Rule, document string) bool {
	return slices.Contains(p.Ignore, rule.Name) || manifest.Silenced(document, rule)
}

// findingsWith returns the plan's findings and some more, sorted by place and without those that
// the user has silenced.
func (p *Plan) findingsWith(more []report.Finding) []report.Finding {
	type place struct {
		file string
		line int
	}
	hasError := map[place]bool{}
	for _, f := range p.findings {
		if f.Severity == report.Error {
			hasError[place{f.File, f.Line}] = true
		}
	}
	isRedundant := func(f report.Finding) bool { return hasError[place{f.File, f.Line}] }
	findings := slices.Concat(p.findings, slices.DeleteFunc(slices.Clone(p.others), isRedundant), more)

	comments := map[string][]manifest.Ignore{}
	for _, f := range p.Opened() {
		comments[f.Name] = manifest.Ignores(f.Original)
		findings = append(findings, ineffectiveIgnores(f.Name, comments[f.Name])...)
	}
	findings = slices.DeleteFunc(findings, func(f report.Finding) bool {
		return canBeSilenced(f) && (slices.Contains(p.Ignore, f.Rule) || isSilenced(f, comments[f.File]))
	})
	output.SortByPlace(findings)
	return slices.Compact(findings)
}

// canBeSilenced is false for a failure of the run itself, which would then seem to have done its job.
func canBeSilenced(f report.Finding) bool {
	return f.Rule != catalog.InternalError.Name && f.Rule != catalog.EditedFile.Name &&
		f.Rule != catalog.WriteFailed.Name
}

func isSilenced(f report.Finding, ignores []manifest.Ignore) bool {
	first := sort.Search(len(ignores), func(i int) bool { return ignores[i].Last >= f.Line })
	for _, ignore := range ignores[first:] {
		if ignore.First > f.Line {
			break
		}
		if !ignore.Alone && ignore.Silences(f.Rule) {
			return true
		}
	}
	return false
}

// ineffectiveIgnores reports the ignore comments that cannot silence anything.
func ineffectiveIgnores(file string, ignores []manifest.Ignore) []report.Finding {
	var findings []report.Finding
	for _, ignore := range ignores {
		var finding report.Finding
		unknown := slices.IndexFunc(ignore.Rules, func(name string) bool { return catalog.Lookup(name) == nil })
		switch {
		case ignore.Alone:
			finding = catalog.IdleIgnore.Findingf("the comment is in no document, and silences nothing")
			finding.Fix = "Move it below the --- line of each document that it is meant for."
		case unknown >= 0:
			finding = catalog.IdleIgnore.Findingf("no rule is named %s", ignore.Rules[unknown])
			finding.Fix = "Use a name that `capi-migrate explain` lists, and put -- before a reason."
		default:
			continue
		}
		finding.File, finding.Line = file, ignore.Line
		findings = append(findings, finding)
	}
	return findings
}
