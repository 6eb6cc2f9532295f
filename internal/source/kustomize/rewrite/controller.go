package rewrite

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/gitrepo"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/gitops"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/translate"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
	"github.com/capi-migrate/capi-migrate/report"
)

// checkSource applies what is known about a controller's source to the changes to its patches.
func checkSource(s gitops.Source, own []*Change) {
	for _, c := range own {
		switch {
		case s.IsElsewhere() && c.Failure != nil:
			c.Failure.Fix = elsewhereFix(s)
		case len(c.Edits) == 0 || s.Kind == gitops.Local:
		case s.IsElsewhere():
			c.fail(unreadableFinding(c.Place, "patch", s.Why, elsewhereFix(s)))
		case s.Kind == gitops.Unclear:
			c.fail(c.Findingf(catalog.SourceUnclear, s.Fix,
				"the patch may or may not be for the folder here: %s", s.Why))
		default:
			const fix = "If that is wrong, undo the change to this patch, and make it when its source is converted."
			finding := c.Findingf(catalog.SourceAssumed, fix,
				"the patch is assumed to be for the folder here: %s", s.Why)
			if s.Kind == gitops.Conventional {
				finding.Severity = report.Info
			}
			c.Findings = append(c.Findings, finding)
		}
	}
}

func elsewhereFix(s gitops.Source) string {
	if s.Kind == gitops.Pinned {
		return "Rewrite the patch in the commit that moves the pin to a converted revision. " +
			"A range of versions moves by itself, so narrow it until then."
	}
	return "Rewrite the patch when its source is converted. If that is a Git repository of yours, " +
		"convert both checkouts in one run instead."
}

// failRedirected fails the patches of a controller that an overlay points at another folder or source,
// since they were only rewritten for the one that its own file names.
func (r *rewriter) failRedirected() {
	for _, out := range r.traced.Roots {
		for _, o := range out.Objects {
			if !gitops.IsControllerGroup(o.Group()) {
				continue
			}
			written := sourceSettings(values.DecodeObject(o.Origin.Node))
			isNew := func(setting string) bool { return !slices.Contains(written, setting) }
			changed := strings.Join(values.Filter(sourceSettings(o.Object), isNew), " and ")
			for _, c := range r.Changes {
				if changed != "" && c.Doc.Host.Doc == o.Origin.Doc && len(c.Edits) > 0 {
					c.failf("Move the patch into a component that each folder lists, and convert again.",
						"%s has this patch applied elsewhere, with %s", out.Kustomization.Name(), changed)
				}
			}
		}
	}
}

// sourceSettings returns the fields that decide which files a controller's object builds, with their values.
func sourceSettings(o capi.Object) (found []string) {
	names := []string{"path", "repoURL", "targetRevision", "sourceRef.kind", "sourceRef.name", "sourceRef.namespace"}
	for _, spec := range []capi.Object{o.Child("spec"), o.Child("spec", "template", "spec")} {
		for _, source := range append(spec.Children("sources"), spec.Child("source"), spec) {
			for _, name := range names {
				if value := source.Text(strings.Split(name, ".")...); value != "" {
					found = append(found, name+" "+value)
				}
			}
		}
	}
	return found
}

// Untraced reports the patches of controllers whose folder is not followed: the source is elsewhere,
// the path is a template, or another patch gives them to the controller. Outside the paths given, it
// only reports those that may apply to a file of the run.
func Untraced(t *tree.Tree) (findings []report.Finding) {
	owners := map[files.Place]*tree.Kustomization{}
	for _, k := range t.All {
		for _, item := range append(k.Items("patches"), k.Items("patchesJson6902")...) {
			owners[item] = k
		}
	}
	for _, f := range t.ControllerFiles {
		if f.Writable == nil && !sharesRepository(f, t.Plan.Roots) {
			continue
		}
		for _, e := range t.InlineEntries(f.Documents()) {
			k := owners[e.Place]
			if k != nil && k.Dir != "" || e.Doc.IsIgnored() {
				continue
			}
			if m := breakingMigration(t, e); m != nil && (e.IsWritable() || t.MayReachGivenFiles(f, k)) {
				findings = append(findings, untracedFinding(e, k, m))
			}
		}
	}
	return findings
}

func sharesRepository(f *files.File, paths []string) bool {
	repository := gitrepo.Root(f.Path)
	isInside := func(given string) bool { return gitrepo.Root(given) == repository }
	return repository != "" && slices.ContainsFunc(paths, isInside)
}

// untracedFinding is about an entry of a controller, which is nil if it is not known.
func untracedFinding(e *tree.Entry, k *tree.Kustomization, m *rules.Migration) report.Finding {
	if k == nil || !k.Controller.Source.IsElsewhere() {
		return e.Findingf(catalog.OverlayNotConverted, "Rewrite it by hand in the commit that converts its objects.",
			"the patch is for %s, and it is not known which folder it is applied to", m.From)
	}
	finding := unreadableFinding(e.Place, "patch", k.Unreadable, elsewhereFix(k.Controller.Source))
	if !e.IsWritable() {
		finding.Severity = report.Warning // It was not given, and it works until its pin moves.
	}
	return finding
}

// breakingMigration returns the migration of a kind in the run for which an entry would have to change, or nil.
func breakingMigration(t *tree.Tree, e *tree.Entry) *rules.Migration {
	for _, p := range e.Patches {
		own := tree.NewSelector(p.Place)
		if strings.Contains(own.Group.Text, ".") && !t.Converter.Mentions(own.Group.Text) {
			continue
		}
		target := cmp.Or(e.Target, own)
		hasKind := target.Kind.Text != ""
		for _, m := range t.Converter.All() {
			// A target without a kind may pick anything. Only kubeadm's fields are not also another project's.
			if !target.Admits(m) || !hasKind && !strings.HasPrefix(m.Kind, "Kubeadm") {
				continue
			}
			if (hasKind && !target.Version.Matches(m.To) || usesOldFields(p, m)) && runHasKind(t, m.Kind) {
				return m
			}
		}
	}
	return nil
}

func usesOldFields(p *tree.Patch, m *rules.Migration) bool {
	if translate.IsCurrent(p, m) {
		return false
	}
	t := translate.Patch(p, translate.Goal{Migration: m}, translate.Options{})
	return t.NeedsObject || t.Text != p.Doc.Part.Text || values.FirstError(t.Findings) != nil
}

// runHasKind reports whether a file about Cluster API has an object of a kind, at any version.
func runHasKind(t *tree.Tree, kind string) bool {
	declared := regexp.MustCompile(`(?m)^kind: *["']?` + kind + `\b`)
	return slices.ContainsFunc(t.Plan.Files, func(f *workspace.File) bool { return declared.MatchString(f.Text) })
}
