package plan

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

// shown returns the plan's findings and some more, without those that the user has silenced, in
// the order of their places.
func (p *Plan) shown(more []report.Finding) []report.Finding {
	type place struct {
		file string
		line int
	}
	taken := map[place]bool{}
	for _, f := range p.findings {
		if f.Severity == report.Error {
			taken[place{f.File, f.Line}] = true
		}
	}
	others := slices.DeleteFunc(slices.Clone(p.others), func(f report.Finding) bool { return taken[place{f.File, f.Line}] })
	findings := slices.Concat(p.findings, others, more)
	comments := map[string][]manifest.Ignore{}
	for _, f := range p.Opened() {
		if ignores := manifest.Ignores(f.Original); len(ignores) > 0 {
			comments[f.Name] = ignores
			findings = append(findings, idleIgnores(f.Name, ignores)...)
		}
	}
	findings = slices.DeleteFunc(findings, func(f report.Finding) bool {
		return !isAboutTheRun(f) && (slices.Contains(p.Ignore, f.Rule) || isSilenced(f, comments[f.File]))
	})
	output.SortByPlace(findings)
	return slices.Compact(findings)
}

// isAboutTheRun is true of what cannot be silenced, since the run would seem to have done its job.
func isAboutTheRun(f report.Finding) bool {
	return f.Rule == catalog.InternalError.Name || f.Rule == catalog.EditedFile.Name ||
		f.Rule == catalog.WriteFailed.Name
}

func isSilenced(f report.Finding, ignores []manifest.Ignore) bool {
	first, _ := slices.BinarySearchFunc(ignores, f.Line, func(i manifest.Ignore, line int) int { return i.Last - line })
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

func idleIgnores(file string, ignores []manifest.Ignore) []report.Finding {
	var findings []report.Finding
	for _, ignore := range ignores {
		var finding report.Finding
		switch i := slices.IndexFunc(ignore.Rules, func(name string) bool { return catalog.Lookup(name) == nil }); {
		case ignore.Alone:
			finding = catalog.IdleIgnore.Findingf("the comment is in no document, and silences nothing")
			finding.Fix = "Move it below the --- line of each document that it is meant for."
		case i >= 0:
			finding = catalog.IdleIgnore.Findingf("no rule is named %s", ignore.Rules[i])
			finding.Fix = "Use a name that `capi-migrate explain` lists, and put -- before a reason."
		default:
			continue
		}
		finding.File, finding.Line = file, ignore.Line
		findings = append(findings, finding)
	}
	return findings
}
