package halfmigrated

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/utils"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/report"
)

// scope is what one overlay's edits apply to.
type scope struct {
	// versions holds those at which each of Cluster API's kinds is there.
	versions map[*rules.Migration][]string
	complete bool
}

// check examines the edits of every overlay. None is mended: a merge patch that replaces a list
// does not mean what it meant for a map, and a JSON patch depends on its base.
func (t *overlays) check() []report.Finding {
	var findings []report.Finding
	objects := map[*file][]manifest.Object{}
	for _, o := range t.all {
		if len(o.words) == 0 {
			continue
		}
		files, complete := o.reach()
		s := scope{map[*rules.Migration][]string{}, complete}
		for _, f := range files {
			if _, read := objects[f]; !read {
				objects[f] = objectsIn(f)
			}
			for _, object := range objects[f] {
				if migration := providers.Builtin().ForKind(object.Group(), object.Kind); migration != nil {
					s.versions[migration] = append(s.versions[migration], strings.TrimPrefix(object.APIVersion, migration.Group+"/"))
				}
			}
		}
		findings = append(findings, t.checkOverlay(o, s)...)
	}
	return t.withoutRepeats(findings)
}

const matchesNothing = "this matches nothing: "

// withoutRepeats drops what the kustomize stage has found already, by building the tree.
func (t *overlays) withoutRepeats(findings []report.Finding) []report.Finding {
	if len(findings) == 0 {
		return nil
	}
	stale := map[string]bool{}
	for _, f := range t.Findings() {
		stale[f.File] = stale[f.File] || f.Rule == catalog.StalePatch.Name
	}
	return slices.DeleteFunc(findings, func(f report.Finding) bool { return stale[f.File] && strings.HasPrefix(f.Message, matchesNothing) })
}

func (t *overlays) checkOverlay(o *overlay, s scope) []report.Finding {
	var findings []report.Finding
	own := &examination{}
	for _, p := range o.patches {
		migration := own.target(p.target, s)
		switch {
		case p.inline != nil:
			own.absorb(examinePatch(skim.Text(p.inline), p.target, migration, s), func(line int) int { return skim.LineIn(p.inline, line) })
		case p.file != nil:
			findings = append(findings, t.Place(p.file, examinePatch(p.file.Text, p.target, migration, s).byHand())...)
		}
	}
	for _, replacement := range o.items("replacements") {
		f := t.open(o, yamledit.Text(replacement, "path"))
		if f == nil {
			own.replacement(replacement, s)
			continue
		}
		inFile, root := &examination{}, skim.Read(f.Text)
		for _, item := range slices.Concat(yamledit.Items(root), []*yaml.Node{root}) {
			inFile.replacement(item, s)
		}
		findings = append(findings, t.Place(f, inFile.byHand())...)
	}
	return append(findings, t.Place(o.file, own.byHand())...)
}

func examinePatch(text string, target *yaml.Node, targeted *rules.Migration, s scope) *examination {
	all := &examination{}
	for _, part := range yamledit.Split(text) {
		e, root, migration := &examination{}, skim.Read(part.Text), targeted
		if objects := manifest.Objects(providers.Builtin(), root); len(objects) == 1 {
			e.subject = objects[0].Object
		}
		if target == nil {
			group, version, _ := strings.Cut(e.subject.APIVersion, "/")
			migration = e.selected(yamledit.Get(root, "apiVersion"), group, version, e.subject.Kind, s)
		} else if yamledit.Text(target, "kind") == "" {
			migration = providers.Builtin().ForCurrent(e.subject.APIVersion, e.subject.Kind)
		}
		if migration == nil || root == nil {
			continue
		}
		for _, op := range yamledit.Items(root) {
			e.operation(op, migration)
		}
		if yamledit.IsMapping(root) {
			if e.fields(root, migration); migration.Kind == capi.ClassKind {
				e.classPatches(root, migration.Set())
			}
		}
		all.absorb(e, func(line int) int { return part.Line + line - 1 })
	}
	return all
}

func (e *examination) target(target *yaml.Node, s scope) *rules.Migration {
	return e.selected(yamledit.Get(target, "version"), yamledit.Text(target, "group"), yamledit.Text(target, "version"), yamledit.Text(target, "kind"), s)
}

// selected returns the table of the kind that an edit applies to, if all of it is at v1beta2.
func (e *examination) selected(at *yaml.Node, group, version, kind string, s scope) *rules.Migration {
	migration := providers.Builtin().ForKind(group, kind)
	for present := range s.versions {
		if group == "" && present.Kind == kind {
			migration = present
		}
	}
	there := s.versions[migration]
	allNew := len(there) > 0 && !slices.ContainsFunc(there, func(v string) bool { return v != capi.V1Beta2 })
	switch {
	case migration == nil:
		return nil
	case version == migration.From && allNew && s.complete:
		e.refuse(at, "Write "+capi.V1Beta2+", and give the edit v1beta2 fields.", matchesNothing+"every %s here is at %s", kind, capi.V1Beta2)
		return migration
	case version == capi.V1Beta2 && len(there) > 0 && !slices.Contains(there, version) && s.complete:
		e.refuse(at, "Convert the base.", matchesNothing+"every %s here is at %s", kind, there[0])
		return migration
	case version == capi.V1Beta2, version == "" && allNew:
		return migration
	}
	return nil
}

func (e *examination) replacement(replacement *yaml.Node, s scope) {
	source := yamledit.Get(replacement, "source")
	e.fieldPath(yamledit.Get(source, "fieldPath"), e.target(source, s))
	for _, target := range yamledit.Items(yamledit.Get(replacement, "targets")) {
		migration := e.target(yamledit.Get(target, "select"), s)
		for _, path := range yamledit.Items(yamledit.Get(target, "fieldPaths")) {
			e.fieldPath(path, migration)
		}
	}
}

func (e *examination) fieldPath(path *yaml.Node, migration *rules.Migration) {
	if path == nil || migration == nil {
		return
	}
	target := migration.Correct(utils.SmarterPathSplitter(path.Value, "."))
	if fix := "Use " + strings.Join(target.Path, ".") + "."; target.Rule != nil {
		if target.Path == nil {
			fix = PointerAdvice(target)
		}
		e.refuse(path, fix, "a v1beta2 %s has no %s", migration.Kind, path.Value)
	}
}
