package kustomize

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass"
	"github.com/capi-migrate/capi-migrate/report"
)

// build is a kustomization that must build afterwards to the conversion of what it builds now.
type build struct {
	*kustomization
	files  []*file
	before []builtObject
	err    error
	// asSources is before, as the class stage reads it.
	asSources []clusterclass.Source
	// proved holds the files' texts at the last proof, and problems its outcome.
	proved   []string
	problems []problem
}

// problem is about the object of an origin, or without one about the whole build.
type problem struct {
	report.Finding
	origin *origin
}

// buildBefore builds the tree as it is.
func (t *tree) buildBefore(ctx context.Context, roots []*kustomization) {
	for _, k := range roots {
		b := &build{kustomization: k}
		for _, part := range closure(k) {
			b.files = append(b.files, t.filesOf(part)...)
		}
		hasWork := func(f *file) bool {
			return f.writable != nil && slices.ContainsFunc(f.objects, func(o *object) bool { return o.origin.isOld })
		}
		if !k.isComponent && k.dir != "" && !k.isGenerated() && slices.ContainsFunc(b.files, hasWork) {
			t.builds = append(t.builds, b)
		}
	}
	t.eachBuild(t.builds, func(b *build) {
		if b.err = ctx.Err(); b.err == nil {
			b.before, b.err = t.run(b.kustomization, func(f *file) string { return f.text })
		}
	})
}

// dropBroken keeps the builds that can prove something.
func (t *tree) dropBroken() {
	t.builds = slices.DeleteFunc(t.builds, func(b *build) bool {
		if b.err != nil {
			t.noteBroken(b)
			return true
		}
		for _, f := range b.files {
			t.isBuilt[f] = true
		}
		return false
	})
}

// noteBroken deals with a kustomization that does not build here. If it may build elsewhere,
// the objects that it edits are left.
func (t *tree) noteBroken(b *build) {
	edited := slices.DeleteFunc(slices.Clone(b.traced.edited), func(o *origin) bool { return len(o.changes) == 0 || o.held != nil })
	switch why := brief(b.err, b.kustomization); {
	case len(edited) == 0 && !b.lacksPatch:
	case b.traced.unseen == "" && !strings.Contains(why, errRemote.Error()):
		t.findings = append(t.findings, b.on(catalog.BrokenKustomization.Findingf("it did not build before, so its conversion is not proved: %s", why),
			"Mend it, and check the output of `kustomize build`."))
	default:
		finding := b.on(catalog.OverlayNotConverted.Findingf("it cannot be built here, so no conversion can be proved: %s", cmp.Or(b.traced.unseen, why)), unseenFix)
		t.findings = append(t.findings, finding)
		for _, o := range edited {
			t.hold(o, causeAt(finding))
		}
	}
}

func (t *tree) newText(f *file) string {
	if result, ok := t.results[f]; ok {
		return result.Text
	}
	return f.text
}

// prove builds what has changed since the last proof, and leaves the groups that fail it.
func (t *tree) prove(ctx context.Context) {
	var due []*build
	for _, b := range t.builds {
		texts := make([]string, len(b.files))
		for i, f := range b.files {
			texts[i] = t.newText(f)
		}
		if !slices.Equal(texts, b.proved) {
			b.proved, b.problems, due = texts, nil, append(due, b)
		}
	}
	t.eachBuild(due, func(b *build) {
		if ctx.Err() == nil {
			b.problems = t.check(b)
		}
	})
	// What a base gets wrong fails its overlays too, so they are judged once that is left.
	for _, b := range due {
		if slices.ContainsFunc(b.files, func(f *file) bool { return t.stale[f] }) {
			b.proved = nil
			continue
		}
		for _, p := range b.problems {
			if p.Severity == report.Error {
				t.leave(b, p)
			}
		}
	}
}

// leave holds back as little as may explain a problem.
func (t *tree) leave(b *build, p problem) {
	t.findings = append(t.findings, p.Finding)
	why := causeAt(p.Finding)
	if p.origin != nil && p.origin.isOld && p.origin.held == nil {
		why.origin = p.origin
		t.hold(p.origin, why)
		return
	}
	suspects := slices.DeleteFunc(slices.Clone(b.traced.edited), func(o *origin) bool { return !o.isOld || o.held != nil })
	for _, o := range suspects {
		t.hold(o, why)
	}
	if len(suspects) == 0 {
		t.holdAll(why, b.kustomization)
	}
}

const byHandFix = "Simplify the patches on that field, or convert this tree by hand."

func (t *tree) check(b *build) (problems []problem) {
	whole := func(format string, args ...any) []problem {
		return []problem{{Finding: b.on(catalog.NotProved.Findingf(format, args...), byHandFix)}}
	}
	after, err := t.run(b.kustomization, t.newText)
	if err != nil {
		return whole("it would no longer build: %s", brief(err, b.kustomization))
	}
	if len(after) != len(b.before) {
		return whole("it would build %d objects instead of %d", len(after), len(b.before))
	}
	now, origins := map[objectID]string{}, map[objectID]*origin{}
	for _, o := range after {
		now[o.id] = o.json
	}
	for _, o := range b.traced.objects {
		origins[objectID{o.Group(), o.Kind(), placeholder.Restore(o.Namespace()), placeholder.Restore(o.Name())}] = o.origin
	}
	for _, was := range b.before {
		if now[was.id] == was.json {
			continue
		}
		from := origins[was.id]
		for _, found := range t.compare(was, now[was.id], from) {
			if found.Rule == catalog.InvalidResult.Name && b.isUsed {
				found.Severity, found.Message = report.Warning, "as "+b.name()+" builds it, "+found.Message
				found.Fix = "Nothing, if only the overlays that complete it are applied."
			}
			if p, shown := t.place(b, found, was.id, from); shown {
				problems = append(problems, p)
			}
		}
	}
	return problems
}

// place puts a finding about a built object where its reader can act on it.
func (t *tree) place(b *build, found verify.Problem, id objectID, from *origin) (p problem, shown bool) {
	p = problem{b.on(found.Finding, found.Fix), from}
	p.Object = report.Object{Kind: id.kind, Namespace: id.namespace, Name: id.name}
	switch {
	case found.Rule == catalog.OverlayReorders.Name || from == nil:
		return p, true
	case found.Severity == report.Error:
		p.Message = "as " + b.name() + " builds it, " + p.Message
	case found.Rule == catalog.InvalidResult.Name:
	case !t.provedByBuilds[from.doc.file], found.Rule == catalog.InvalidOriginal.Name && b.isUsed:
		return p, false
	}
	p.Finding = place{from.doc, manifest.NodeAt(from.node, found.Path)}.on(p.Finding, p.Fix)
	p.Object = from.identity
	return p, true
}
