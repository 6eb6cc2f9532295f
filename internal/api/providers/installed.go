package providers

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// Load is [With] for the CRDs in some files and folders. Without any it returns [Builtin].
func Load(paths ...string) (*rules.Set, error) {
	if len(paths) == 0 {
		return Builtin(), nil
	}
	installed, err := crd.Read(paths...)
	if err != nil {
		return nil, err
	}
	return With(installed)
}

// With returns the built-in migrations, and those of the providers' kinds whose CRDs serve the new version.
func With(installed crd.Installed) (*rules.Set, error) {
	var all []*rules.Migration
	for _, m := range Builtin().All() {
		if versions, found := installed[schema.GroupKind{Group: m.Group, Kind: m.Kind}]; found {
			var err error
			if m, err = forRelease(m, versions); err != nil {
				return nil, fmt.Errorf("%s: %w", versions.File, err)
			}
		}
		all = append(all, m)
	}
	for _, p := range known {
		for _, k := range p.kinds {
			versions := installed[schema.GroupKind{Group: k.group, Kind: k.name}]
			if p.tool != "" || !slices.Contains(versions.Served, p.to) {
				continue
			}
			m, err := p.migration(k, versions.Schemas[p.from], versions.Schemas[p.to])
			if err != nil {
				return nil, fmt.Errorf("%s: the CRD of %s: %w", versions.File, k.name, err)
			}
			all = append(all, m)
		}
	}
	return rules.NewSet(all...).Offering(offers()), nil
}

// Described returns every migration that has rules, for `explain` and the reference pages. The
// providers' schemas are only sketched from their rules, so it must not convert anything.
var Described = sync.OnceValue(func() *rules.Set {
	all := slices.Clone(Builtin().All())
	for _, p := range known {
		for _, k := range p.kinds {
			if p.tool == "" {
				all = append(all, p.sketch(k))
			}
		}
	}
	return rules.NewSet(all...)
})

// forRelease adapts one of Cluster API's own migrations to the release that a CRD comes from.
func forRelease(builtin *rules.Migration, versions crd.Versions) (*rules.Migration, error) {
	m := builtin.With(builtin.Rules...)
	if !slices.Contains(versions.Served, m.To) {
		return nil, fmt.Errorf("the CRD of %s serves only %s, so it would refuse %s: upgrade to Cluster API %s or "+
			"later first, or give the CRDs of the release that you will run",
			m.Kind, strings.Join(versions.Served, ", "), m.To, capi.FirstWithV1Beta2)
	}
	var err error
	if m.Installed, err = (crd.Definition{OpenAPI: versions.Schemas[m.To]}).Schema(); err != nil {
		return nil, fmt.Errorf("the CRD of %s: %w", m.Kind, err)
	}
	m.Caveats = nil
	for _, caveat := range builtin.Caveats {
		if caveat.Dropped != "" {
			if old := versions.Schemas[m.From]; old == nil || property(old, caveat.Field) != nil {
				continue
			}
			caveat.Message, caveat.Fix = caveat.Dropped, "Take it out, or plan for the change."
		}
		m.Caveats = append(m.Caveats, caveat)
	}
	return m, nil
}

// migration joins a kind's rules to its schemas. old is nil if the CRD no longer has that version.
func (p provider) migration(k kind, old, current *apiextensionsv1.JSONSchemaProps) (m *rules.Migration, err error) {
	if old == nil {
		old = sketchOld(current, k.rules)
	}
	// Another release may lack a field that a rule is about.
	m = p.bare(k)
	m.Rules = slices.DeleteFunc(m.Rules, func(r *rules.Rule) bool {
		return r.From != nil && property(old, r.From) == nil || r.From == nil && property(current, r.To) == nil
	})
	oldHints := crd.Hints{Empties: p.empties, Durations: durations(m.Rules)}
	isMissing := func(path string) bool { return property(current, fieldpath.Parse(path)) == nil }
	newHints := crd.Hints{Empties: p.empties, Pointers: slices.DeleteFunc(slices.Clone(k.pointers), isMissing)}
	if m.OldSchema, err = (crd.Definition{OpenAPI: old, Hints: oldHints}).Schema(); err != nil {
		return nil, err
	}
	if m.NewSchema, err = (crd.Definition{OpenAPI: current, Hints: newHints}).Schema(); err != nil {
		return nil, err
	}
	m = m.With(m.Rules...)
	keepRefusedZeros(m, fieldpath.Path{}, m.OldShape())
	return m, nil
}

// keepRefusedZeros marks each "" and 0 that the old version refused too, below an old path. Such a value
// never meant the same as none, so a conversion keeps it, and reports that both versions refuse it.
func keepRefusedZeros(m *rules.Migration, path fieldpath.Path, old *crd.Shape) {
	for name, field := range old.Fields {
		keepRefusedZeros(m, path.Child(name), field)
	}
	if old.Elem != nil {
		keepRefusedZeros(m, path.Child(fieldpath.Item), old.Elem)
	}
	if now := m.NewShape().At(m.Map(path).Path); now != nil && old.OmitsEmpty && now.Form == old.Form &&
		(old.Form == crd.String || old.Form == crd.Integer) {
		now.OmitsEmpty, now.IsPointer = false, true
	}
}

// bare returns a kind's migration without schemas.
func (p provider) bare(k kind) *rules.Migration {
	m := &rules.Migration{
		Provider: p.name, Group: k.group, Kind: k.name, From: p.from, To: p.to, Rules: rules.Rules(k.rules),
	}
	if p.removedIn != "" {
		m.RemovedIn = p.name + " " + p.removedIn
	}
	return m
}

func durations(all []*rules.Rule) (paths []string) {
	for _, rule := range all {
		if rule.Change == changes.Seconds {
			paths = append(paths, rule.From.String())
		}
	}
	return paths
}

// property returns the schema of a field, or nil.
func property(s *apiextensionsv1.JSONSchemaProps, path fieldpath.Path) *apiextensionsv1.JSONSchemaProps {
	for _, key := range path {
		switch field, found := s.Properties[key]; {
		case found:
			s = &field
		case key == fieldpath.Item && s.Items != nil && s.Items.Schema != nil:
			s = s.Items.Schema
		default:
			return nil
		}
	}
	return s
}
