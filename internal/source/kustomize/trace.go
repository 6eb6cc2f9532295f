package kustomize

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/report"
)

// origin is an object as a resource file has it.
type origin struct {
	place
	identity report.Object
	isOld    bool
	// isEdited is set if a patch or a replacement completes the object.
	isEdited bool
	// held says why the object stays as it is.
	held *cause
	// isStuck is set if it does not convert on its own.
	isStuck bool
	// class is set for a ClusterClass whose references move.
	class *class
	// changes are those that cannot be written without the object.
	changes []*change
}

// object is an object at some point of a build. It is never changed, so builds share it.
type object struct {
	capi.Object
	origin *origin
	// names and namespaces hold all that it has had, since a patch may use an earlier one.
	names, namespaces []string
	// last is the latest patch that was applied to it.
	last *step
}

// step is one patch applied to one object.
type step struct {
	entry  *entry
	patch  *patch
	before *object
	after  capi.Object
	// among holds the objects that the entry chose from.
	among []*object
	// via is the outermost component through which the entry came, if any.
	via *inclusion
	// isFinal is set for the last step that changes a class in some build.
	isFinal bool
	// ideal is the conversion of after. Actual is set where the converted tree gives something else
	// here: an object whose arguments are not yet right, or a class on its way.
	ideal, actual capi.Object
	// completion is set, instead of entry and patch, for a step that the old tree does not have.
	completion *completion
}

func (s *step) reach(result capi.Object) {
	if s.actual = result; sameBody(result, s.ideal) {
		s.actual = nil
	}
}

// scope is what a kustomization has gathered. Tracing follows kustomize closely enough to tell
// what each patch meets; only the proof's builds decide what is written.
type scope struct {
	objects []*object
	unseen  string
	// via is set while a component is traced.
	via *inclusion
	// edited holds the objects that this kustomization and its components change.
	edited []*origin
}

func (o *object) with(value capi.Object) *object {
	next := *o
	next.Object = value
	if !slices.Contains(o.names, value.Name()) {
		next.names = append(slices.Clip(o.names), value.Name())
	}
	if namespace := cmp.Or(value.Namespace(), "default"); !slices.Contains(o.namespaces, namespace) {
		next.namespaces = append(slices.Clip(o.namespaces), namespace)
	}
	return &next
}

func (t *tree) objectsIn(path string) []*object {
	f := t.open(path)
	if f == nil {
		return nil
	}
	if !f.isResource {
		f.isResource = true
		for _, d := range f.documents() {
			for _, o := range manifest.Objects(providers.Builtin(), d.root) {
				value, _ := decode(o.Node).(map[string]any)
				from := &origin{place: place{d, o.Node}, identity: o.Object, isOld: migrationOf(value) != nil}
				f.objects, t.origins = append(f.objects, (&object{origin: from}).with(value)), append(t.origins, from)
			}
		}
	}
	return f.objects
}

// trace follows a kustomization once, however many others build on it.
func (t *tree) trace(k *kustomization) *scope {
	if k.traced != nil {
		return k.traced
	}
	k.traced = &scope{}
	if k.isComponent {
		k.traced.unseen = "no kustomization here uses the component " + k.name()
	}
	if k.extends != nil {
		// A controller adds its own entries to the folder's lists.
		own := *k
		own.inputs = k.inputs[1:]
		t.traceInto(k.traced, k.extends, &own)
	} else {
		t.traceInto(k.traced, k)
	}
	return k.traced
}

func (t *tree) traceInto(s *scope, parts ...*kustomization) {
	var early, late []transformer
	for _, k := range parts {
		s.unseen = cmp.Or(s.unseen, k.unseen)
		for _, in := range k.inputs {
			if in.base == nil {
				s.objects = append(s.objects, t.objectsIn(in.path)...)
			} else if !in.base.isComponent {
				base := t.trace(in.base)
				s.objects, s.unseen = append(s.objects, base.objects...), cmp.Or(s.unseen, base.unseen)
			}
		}
		t.generate(s, k)
		for _, in := range k.inputs {
			if outer := s.via; in.base != nil && in.base.isComponent {
				s.via = cmp.Or(outer, &inclusion{k, in.item, in.base})
				t.traceInto(s, in.base)
				s.via = outer
			}
		}
		early, late = append(early, k.early...), append(late, k.late...)
	}
	for _, transformer := range slices.Concat(early, late) {
		transformer.trace(s)
	}
}

func (e *entry) trace(s *scope) {
	if e.unread != nil {
		// Without a target, a patch that stands in the entry itself may name its object.
		target := cmp.Or(e.target, newSelector(e.doc, e.node))
		for _, o := range s.objects {
			if migrationOf(o.Object) != nil && target.picks(o) {
				e.unread.origins, e.unread.isSilent = append(e.unread.origins, o.origin), false
			}
		}
	}
	for _, p := range e.patches {
		target := e.target
		if target == nil {
			target = p.ownTarget()
		}
		among, isNamed := s.objects, false
		s.objects = make([]*object, 0, len(among))
		for _, o := range among {
			if target.picks(o) {
				isNamed = isNamed || target.name.text == placeholder.Restore(o.Name()) || e.target == nil
				s.edited = append(s.edited, o.origin)
				if o = e.apply(p, o, among, s.via); o == nil {
					continue
				}
			}
			s.objects = append(s.objects, o)
		}
		if !isNamed {
			e.unseen = cmp.Or(e.unseen, s.unseen)
		}
		if target.missed != nil {
			e.missed = target.missed
		}
	}
}

// ownTarget is the selector of a merge patch that has no target.
func (p *patch) ownTarget() *selector {
	s := newSelector(p.doc, p.doc.root)
	s.name = newPattern(fieldText(p.doc.root, "metadata", "name"))
	s.namespace = newPattern(cmp.Or(fieldText(p.doc.root, "metadata", "namespace"), "default"))
	return s.literally()
}

// apply returns nil for an object that the patch deletes.
func (e *entry) apply(p *patch, o *object, among []*object, via *inclusion) *object {
	after, err := e.run(p.doc.root, o.Object)
	if err != nil {
		p.failsOn = o
		return o
	}
	applied := &step{entry: e, patch: p, before: o, after: after, among: among, via: via}
	p.steps, o.origin.isEdited = append(p.steps, applied), true
	if after == nil {
		return nil
	}
	next := o.with(after)
	next.last = applied
	return next
}

// inclusion is an entry of a kustomization's components.
type inclusion struct {
	owner *kustomization
	item  *yaml.Node
	// component is the kustomization that the entry names.
	component *kustomization
}
