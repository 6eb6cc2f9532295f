package tree

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/gitrepo"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

// sourceOverlays applies to Flux's own objects whatever may edit them, since that can pin a source or
// point it elsewhere. Sources decide what is built, so this comes before any build is known, and errs
// on the side of applying too much: it ignores namespaces and labels, and lets any component apply.
type sourceOverlays struct {
	tree *Tree
	// plain holds the kustomization files.
	plain []*Kustomization
	// inline returns the patches in the objects of controllers.
	inline func() []*Entry
}

func newSourceOverlays(t *Tree) *sourceOverlays {
	isPlain := map[*files.File]bool{}
	for _, k := range t.All {
		isPlain[k.File()] = true
	}
	inline := func() (entries []*Entry) {
		for _, f := range t.ControllerFiles {
			for _, e := range t.InlineEntries(f.Documents()) {
				if !isPlain[f] || e.Doc.IsInline() {
					entries = append(entries, e)
				}
			}
		}
		return entries
	}
	return &sourceOverlays{tree: t, plain: slices.Clone(t.All), inline: sync.OnceValue(inline)}
}

// apply implements [gitops.Overlaid].
func (s *sourceOverlays) apply(f *files.File, o capi.Object) (forms []capi.Object, unknown string) {
	builds := s.tree.Including(func(k *Kustomization) bool {
		return f != nil && k.listsFile(func(path string) bool { return path == f.Path })
	})
	result := &overlaidObject{forms: []capi.Object{o}}
	for _, k := range s.plain {
		if namespace := k.Masked("namespace"); builds[k] && namespace != "" {
			result.forms = append(result.forms, values.InNamespace(o, namespace))
		}
		if k.HasEdits() && (builds[k] || k.IsComponent || f == nil) {
			s.tree.ReadEdits(k)
			result.patch(k.Entries()...)
			result.replace(k.References)
		}
	}
	for _, e := range s.inline() {
		if result.mayBePatchedBy(e) && (f == nil || s.mayBuild(e.Doc.Top(), f, builds)) {
			result.patch(e)
		}
	}
	return result.forms, result.unknown
}

// mayBuild is false only for a Flux Kustomization whose folder is here, and does not lead to the file.
func (s *sourceOverlays) mayBuild(controller files.Place, f *files.File, builds map[*Kustomization]bool) bool {
	from := controller.File()
	dir := s.tree.findFolder(from, gitrepo.Root(from.Path), controller.Text("spec", "path")).dir
	if controller.Text("kind") != "Kustomization" || controller.Doc.IsInline() || dir == "" {
		return true
	}
	isBelow := func(k *Kustomization) bool { return builds[k] && workspace.IsBelow(k.Dir, dir) }
	return workspace.IsBelow(f.Path, dir) || slices.ContainsFunc(s.plain, isBelow)
}

// overlaidObject collects the forms of one object. The first is the object as it is written.
type overlaidObject struct {
	forms []capi.Object
	// unknown is where it is edited in a way that cannot be followed.
	unknown string
}

func (o *overlaidObject) mayBePickedBy(s *Selector) bool {
	written := o.forms[0]
	return s.Group.Matches(written.Group()) && s.Kind.Matches(written.Kind()) && s.Name.Matches(written.Name())
}

func (o *overlaidObject) mayBePatchedBy(e *Entry) bool {
	return slices.ContainsFunc(e.Patches, func(p *Patch) bool { return o.mayBePickedBy(e.TargetOf(p)) })
}

func (o *overlaidObject) noteUnknown(at files.Place) {
	o.unknown = cmp.Or(o.unknown, fmt.Sprintf("%s:%d", at.File().Name, at.Line()))
}

// patch applies the entries of one kustomization in turn, and keeps each result.
func (o *overlaidObject) patch(entries ...*Entry) {
	current := o.forms[0]
	for _, e := range entries {
		// A target without a kind is most likely meant for other objects.
		isMeant := e.Target != nil && e.Target.Kind.Text != "" && o.mayBePickedBy(e.Target)
		if isMeant && e.ReadFailure != nil {
			o.noteUnknown(e.Place)
		}
		for _, p := range e.Patches {
			if !o.mayBePickedBy(e.TargetOf(p)) {
				continue
			}
			next, err := e.Apply(p.Node, current)
			switch {
			case next != nil:
				current = next
				o.forms = append(o.forms, next)
			case err != nil && (isMeant || e.Target != nil && e.Target.Name.Text != ""):
				o.noteUnknown(e.Place)
			}
		}
	}
}

// sourcePath matches the paths of the fields that hold a source's URL or revision, and of their parents.
var sourcePath = regexp.MustCompile(
	`^\.?spec(\.values(\.instance)?)?(\.sync)?(\.url|\.ref(\.(commit|name|semver|tag))?)?$`)

// replace notes the replacements that write a URL or a revision.
func (o *overlaidObject) replace(references []*Reference) {
	isSource := func(p *Path) bool { return sourcePath.MatchString(p.Text()) }
	for _, r := range references {
		for _, target := range r.Targets {
			if r.Kind == Replacement && slices.ContainsFunc(target.Paths, isSource) && o.mayBePickedBy(target.Selector) {
				o.noteUnknown(target.Place)
			}
		}
	}
}
