package apply

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// IsHelm reports whether the tool is Helm, or is built on it.
func (a Applier) IsHelm() bool { return isHelm(a.Manager) }

func isHelm(manager string) bool { return strings.Contains(manager, "helm") }

// helmAppliers brackets Helm's last manifest, which is in a Secret and so is never read. It had at
// least the fields that Helm owns at the source's version. It may also have had those that were edited
// by hand since, and those that Helm owns under an old path: an upgrade that only changes the version
// leaves no trace in managedFields.
func helmAppliers(manager string, entries []entry, live capi.Object, migrations *rules.Set) []Applier {
	own := fieldsOf(entries, func(e entry) bool { return e.Manager == manager })
	most := removingAll(manager, entries, live, "only Helm's release Secret says which fields the chart had before")
	// Without the entry of the object's creation, Helm may have set any field that no controller owns.
	if slices.ContainsFunc(own, func(set capi.Object) bool { return set.At("f:spec", ".") != nil }) {
		moved := movedFields(own, live, migrations.ForCurrent(live.APIVersion(), live.Kind()))
		possible := slices.Concat(own, moved, fieldsOf(entries, entry.isByHand))
		most.previous = without(most.previous, notOwned(most.previous, possible))
	}
	return []Applier{{Manager: manager, previous: owned(live, own)}, most}
}

// movedFields returns the new paths of the fields that some sets have at their old paths, except for
// those that only hold the old schema's default.
func movedFields(sets fieldSets, live capi.Object, m *rules.Migration) (moved fieldSets) {
	if m == nil {
		return nil
	}
	for _, rule := range m.Rules {
		at := sets
		for _, step := range rule.From {
			at = at.child(step)
		}
		if len(rule.From) == 0 || len(rule.To) == 0 || len(at) == 0 || isOldDefault(m, rule.From, live.At(rule.To...)) {
			continue
		}
		set := map[string]any{}
		for _, step := range slices.Backward(rule.To) {
			set = map[string]any{"f:" + step: set}
		}
		moved = append(moved, set)
	}
	return moved
}

func isOldDefault(m *rules.Migration, path fieldpath.Path, value any) bool {
	schema := *m.OldSchema.Structural()
	var fallback any
	for _, step := range path {
		schema = schema.Properties[step]
		parent, _ := fallback.(map[string]any)
		fallback = parent[step]
		if fallback == nil {
			fallback = schema.Default.Object
		}
	}
	// As JSON, since one has its numbers as floats.
	want, wantErr := json.Marshal(fallback)
	got, gotErr := json.Marshal(value)
	return fallback != nil && wantErr == nil && gotErr == nil && string(want) == string(got)
}
