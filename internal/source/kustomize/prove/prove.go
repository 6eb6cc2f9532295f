// Package prove makes the changes in memory, has kustomize build the result, and keeps only what
// builds to the conversion of what was built before.
//
// A change ties the objects that it applies to into a group. When an object or a change fails, its
// whole group goes back to how it was. That changes the files, so they are built again, until nothing
// more fails.
package prove

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/build"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/classes"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/trace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
	"github.com/capi-migrate/capi-migrate/report"
)

// Result is what may be written.
type Result struct {
	// Files holds the new text of each file that the conversion owns.
	Files map[*files.File]manifest.Result
	// Changes and Classes hold those that are made.
	Changes []*rewrite.Change
	Classes []*classes.Class
	// Findings say what is not converted, and what the builds warn of.
	Findings []report.Finding
}

type prover struct {
	*groups
	traced     *trace.Result
	classes    map[*trace.Origin]*classes.Class
	components map[string]string
	builds     []*checkedBuild

	results map[*files.File]manifest.Result
	// isBuilt holds the files that go into a build that works. Those of them whose objects are patched
	// are onlyProvedBuilt: such an object may be incomplete in its file.
	isBuilt, onlyProvedBuilt map[*files.File]bool
	// failsAlone holds the objects that do not convert, whatever their group does.
	failsAlone map[*trace.Origin]bool
	// compared remembers the answers of compare, since overlays build most of their base's objects alike.
	compared sync.Map
}

// checkedBuild is a build, the texts of its files when it was last checked, and the outcome.
type checkedBuild struct {
	*build.Build
	texts    []string
	problems []problem
}

// problem is about the object of an origin, or without one about the whole build.
type problem struct {
	report.Finding
	origin *trace.Origin
}

// Run proves a tree's changes against its builds.
func Run(
	ctx context.Context, traced *trace.Result, builds []*build.Build,
	moving map[*trace.Origin]*classes.Class, rewritten rewrite.Result,
) Result {
	p := &prover{
		groups: newGroups(traced, rewritten), traced: traced, classes: moving, components: rewritten.Components,
		results:         map[*files.File]manifest.Result{},
		isBuilt:         map[*files.File]bool{},
		onlyProvedBuilt: map[*files.File]bool{},
		failsAlone:      map[*trace.Origin]bool{},
	}
	for _, b := range builds {
		p.addBuild(b)
	}
	for len(p.isStale) > 0 && ctx.Err() == nil {
		p.render()
		p.checkBuilds(ctx)
	}

	result := Result{Files: p.results, Changes: p.remaining()}
	for _, o := range traced.Origins {
		if moving[o] != nil && p.blocked[o] == nil {
			result.Classes = append(result.Classes, moving[o])
		}
	}
	for _, b := range p.builds {
		for _, found := range b.problems {
			if found.Severity != report.Error {
				result.Findings = append(result.Findings, found.Finding)
			}
		}
	}
	result.Findings = slices.Concat(result.Findings, p.findings, p.blockedFindings())
	return result
}

// addBuild keeps a build that can prove something. If one does not build here, but may elsewhere,
// the objects that it edits are not converted.
func (p *prover) addBuild(b *build.Build) {
	k := b.Kustomization
	isChanged := func(o *trace.Origin) bool { return len(p.changesTo[o]) > 0 && p.blocked[o] == nil }
	edited := values.Filter(b.Edited, isChanged)
	switch {
	case b.Err == nil:
		p.builds = append(p.builds, &checkedBuild{Build: b})
		for _, f := range b.Files {
			p.isBuilt[f] = true
		}
	case len(edited) == 0 && !k.LacksPatch:
	case b.Unreadable == "" && !errors.Is(b.Err, build.ErrRemote):
		p.report(k.Findingf(catalog.BrokenKustomization, "Fix it, and check the output of `kustomize build`.",
			"it did not build before, so its conversion is not proved: %v", b.Err))
	default:
		why := p.report(k.Findingf(catalog.OverlayNotConverted, rewrite.UnreadableFix,
			"it cannot be built here, so no conversion can be proved: %s", cmp.Or(b.Unreadable, b.Err.Error())))
		p.block(why, edited...)
	}
}

func (p *prover) newText(f *files.File) string {
	if result, ok := p.results[f]; ok {
		return result.Text
	}
	return f.Text
}

// checkBuilds builds what has changed since it was last checked, and blocks the groups that fail.
func (p *prover) checkBuilds(ctx context.Context) {
	var due []*checkedBuild
	var builds []*build.Build
	for _, b := range p.builds {
		var texts []string
		for _, f := range b.Files {
			texts = append(texts, p.newText(f))
		}
		if !slices.Equal(texts, b.texts) {
			b.texts = texts
			due, builds = append(due, b), append(builds, b.Build)
		}
	}
	build.Each(builds, func(i int) { due[i].problems = p.check(ctx, builds[i]) })
	for _, b := range due {
		// What a base gets wrong fails its overlays too, so they are judged again once that is undone.
		if slices.ContainsFunc(b.Files, func(f *files.File) bool { return p.isStale[f] }) {
			b.texts = nil
			continue
		}
		for _, found := range b.problems {
			if found.Severity == report.Error {
				p.blockFor(b.Build, found)
			}
		}
	}
}

// blockFor blocks as little as may explain a problem.
func (p *prover) blockFor(b *build.Build, found problem) {
	why := p.report(found.Finding)
	isConverted := func(o *trace.Origin) bool { return o != nil && o.IsOld && p.blocked[o] == nil }
	switch suspects := values.Filter(b.Edited, isConverted); {
	case isConverted(found.origin):
		why.origin = found.origin
		p.block(why, found.origin)
	case len(suspects) > 0:
		p.block(why, suspects...)
	default:
		p.blockFiles(why, b.Files)
	}
}
