package halfmigrated

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/utils"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
	"github.com/capi-migrate/capi-migrate/report"
)

// overlayCheck examines the edits of one overlay.
type overlayCheck struct {
	plan *plan.Plan
	// versions holds those at which each kind is among the overlay's resources.
	versions   map[*rules.Migration][]string
	isComplete bool
	// hasStalePatch holds the files in which the kustomize stage has reported a selector that matches nothing.
	hasStalePatch map[string]bool
	held          []held
}

// check examines the edits of every overlay. None is fixed: a merge patch that replaces a list
// does not mean what it meant for a map, and a JSON patch depends on its base.
func (t *overlays) check() (findings []report.Finding) {
	hasStalePatch := map[string]bool{}
	for _, f := range t.Plan.Findings() {
		hasStalePatch[f.File] = hasStalePatch[f.File] || f.Rule == catalog.StalePatch.Name
	}
	for _, o := range t.editing {
		c := overlayCheck{t.Plan, t.versionsIn(o.resources), o.isComplete, hasStalePatch, t.heldIn(o.resources)}
		for _, entry := range o.Entries() {
			// Transformers often remove what a replacement has copied in, which no schema has.
			if entry.Form != tree.Configured {
				findings = append(findings, c.entry(entry)...)
			}
		}
		for _, reference := range o.References {
			if reference.Kind == tree.Replacement {
				findings = append(findings, c.replacement(reference)...)
			}
		}
	}
	return findings
}

func (t *overlays) versionsIn(resources []*files.File) map[*rules.Migration][]string {
	versions := map[*rules.Migration][]string{}
	for _, f := range resources {
		if !t.Converter.Mentions(f.Text) {
			continue
		}
		for _, d := range f.Documents() {
			for _, o := range manifest.Objects(t.Plan.Migrations, d.Root) {
				group, version := values.SplitAPIVersion(o.APIVersion)
				if migration := t.Converter.ForKind(group, o.Kind); migration != nil {
					versions[migration] = append(versions[migration], version)
				}
			}
		}
	}
	return versions
}

// locate returns the findings about a document, at the lines of its file as that was before the run.
func (c overlayCheck) locate(d *files.Document, e *examination) []report.Finding {
	if d.File.Writable == nil {
		return nil
	}
	findings := e.byHand()
	for i := range findings {
		findings[i].Line = d.FileLine(findings[i].Line)
	}
	return c.plan.Place(d.File.Writable, findings)
}

func (c overlayCheck) entry(entry *tree.Entry) []report.Finding {
	own := &examination{}
	targeted := c.selected(own, entry.Target)
	findings := c.locate(entry.Doc, own)
	for _, patch := range entry.Patches {
		opened, err := patch.Doc.OpenCopy() // An examination may change the nodes.
		if err != nil {
			continue
		}
		e, root, migration := &examination{}, opened.Root, targeted
		if objects := manifest.Objects(c.plan.Migrations, root); len(objects) == 1 {
			e.subject = objects[0].Object
		}
		if entry.Target == nil {
			migration = c.selected(e, entry.TargetOf(patch))
		} else if entry.Target.Kind.Text == "" {
			migration = c.plan.Migrations.ForCurrent(e.subject.APIVersion, e.subject.Kind)
		}
		holders := c.heldBy(entry.TargetOf(patch))
		if migration == nil && len(holders) == 0 {
			continue
		}
		for _, h := range holders {
			h.patch(e, root)
		}
		if migration != nil {
			e.patch(root, migration)
			if migration.Kind == capi.ClassKind {
				e.classPatches(root, c.plan.Migrations)
			}
		}
		for _, finding := range c.locate(patch.Doc, e) {
			finding.Column = 0 // In a string, it does not count from the file's margin.
			findings = append(findings, finding)
		}
	}
	return findings
}

// selected returns the migration of the kind that a selector picks, if the edit must be for its new
// version. It reports a selector whose version matches nothing.
func (c overlayCheck) selected(e *examination, s *tree.Selector) *rules.Migration {
	if s == nil {
		return nil
	}
	m := c.plan.Migrations.ForKind(s.Group.Text, s.Kind.Text)
	for present := range c.versions {
		if s.Group.Text == "" && present.Kind == s.Kind.Text {
			m = present
		}
	}
	if m == nil {
		return nil
	}
	matchesNothing := func(actual, fix string) {
		if !c.hasStalePatch[s.File().Name] {
			at := cmp.Or(s.Get("apiVersion").Node, s.Get("version").Node)
			e.refuse(at, fix, "this matches nothing: every %s here is at %s", m.Kind, actual)
		}
	}
	there, version := c.versions[m], s.Version.Text
	allNew := slices.Equal(values.Distinct(there), []string{m.To})
	switch {
	case version == m.From && allNew && c.isComplete:
		matchesNothing(m.To, "Write "+m.To+", and give the edit "+m.To+" fields.")
	case version == m.To && len(there) > 0 && !slices.Contains(there, version) && c.isComplete:
		matchesNothing(there[0], "Convert the base.")
	case version != m.To && (version != "" || !allNew):
		return nil
	}
	return m
}

func (c overlayCheck) replacement(reference *tree.Reference) []report.Finding {
	e := &examination{}
	for _, selection := range reference.Selections() {
		for _, h := range c.heldBy(selection.Selector) {
			for _, field := range selection.Paths {
				h.replacement(e, field)
			}
		}
		migration := c.selected(e, selection.Selector)
		if migration == nil {
			continue
		}
		for _, field := range selection.Paths {
			target := migration.Correct(utils.SmarterPathSplitter(field.Masked(), "."))
			if target.Rule == nil {
				continue
			}
			fix := replacementAdvice(target)
			e.refuse(field.Node, fix, "a %s %s has no %s", migration.To, migration.Kind, field.Text())
		}
	}
	return c.locate(reference.Doc, e)
}
