package storage

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/report"
)

// argument is one kubeadm argument of an object.
type argument struct {
	list []string
	name string
	// item is nil at the old version, where the list is a map.
	item capi.Object
}

func (a argument) String() string { return a.list[max(len(a.list)-2, 0)] + " " + a.name }

// ownership holds the arguments whose value a server-side apply cannot change.
type ownership struct {
	newVersion string
	// lost have no owner, and stranded only fleet.BeforeFirstApply.
	lost, stranded []argument
	// shared are listed under their managers' names.
	shared map[string][]argument
	// byRivals is set if any is shared by two managers that may both write again.
	byRivals bool
}

// ownershipOf checks an object as it will be: its appliers converted, and the other old entries dropped.
// While it has managedFields at v1beta1 the server passes each apply through that version's map, which
// hides the fault.
func ownershipOf(set *rules.Set, o capi.Object) ownership {
	// Nobody applies a Machine's own KubeadmConfig, and Cluster API gives up its fields on purpose.
	isGenerated := o.Kind() == "KubeadmConfig" && len(o.Children("metadata", "ownerReferences")) > 0
	status, migration := set.Classify(o.APIVersion(), o.Kind())
	if status == rules.Foreign || status == rules.Unsupported || isGenerated {
		return ownership{}
	}
	found := ownership{newVersion: migration.To, shared: map[string][]argument{}}
	entries := o.Children("metadata", "managedFields")
	eachArgument(migration, o, func(a argument) {
		var all, lasting []string
		applied := false
		for _, entry := range entries {
			if !owns(entry, a) {
				continue
			}
			applies := entry.Text("operation") == "Apply"
			all, applied = append(all, entry.Text("manager")), applied || applies
			if applies || entry.APIVersion() == migration.NewAPIVersion() {
				lasting = append(lasting, entry.Text("manager"))
			}
		}
		switch {
		case len(all) == 0:
			found.lost = append(found.lost, a)
		case slices.Equal(all, []string{fleet.BeforeFirstApply}):
			found.stranded = append(found.stranded, a)
		case len(lasting) > 1 && applied:
			slices.Sort(lasting)
			managers := strings.Join(lasting, " and ")
			found.shared[managers] = append(found.shared[managers], a)
			found.byRivals = found.byRivals || len(lasting) > 2 || !slices.Contains(lasting, fleet.BeforeFirstApply)
		}
	})
	return found
}

// CheckArguments reports the kubeadm arguments whose value a server-side apply cannot change.
func CheckArguments(set *rules.Set, o capi.Object) (findings []report.Finding) {
	add := func(owners string, arguments []argument, fix string) {
		var names []string
		for _, a := range arguments {
			names = append(names, a.String())
		}
		if len(names) > 0 {
			f := catalog.ArgumentOwnership.Findingf("%s the arguments %s", owners, firstOf(names))
			fix += `, or an apply that changes one will fail with "name must be unique"`
			findings = append(findings, about(o, f, fix))
		}
	}
	found := ownershipOf(set, o)
	applyOnce := "apply it once as " + found.newVersion + " with the values unchanged"
	add("no field manager owns", found.lost, applyOnce)
	add("only "+fleet.BeforeFirstApply+" owns", found.stranded, "drop that entry of its managedFields and "+applyOnce)
	for _, managers := range slices.Sorted(maps.Keys(found.shared)) {
		add(managers+" share", found.shared[managers], "leave each argument to one manager")
	}
	return findings
}

// RepairArguments returns the edit that answers all findings of [CheckArguments], or nil where a person
// has to say who is to own the arguments.
func RepairArguments(set *rules.Set, o capi.Object) *fleet.ArgumentRepair {
	found := ownershipOf(set, o)
	switch {
	case found.byRivals:
		return nil
	case len(found.stranded)+len(found.shared) > 0:
		return &fleet.ArgumentRepair{Release: true}
	case len(found.lost) == 0 || found.lost[0].item == nil:
		return nil
	}
	// An applier that has applied since, without these arguments, would delete them if it owned them.
	// So only the one whose entry the migrator has emptied can be given any.
	entries := o.Children("metadata", "managedFields")
	i := slices.IndexFunc(entries, func(entry capi.Object) bool {
		hasSource := fleet.ToolOf(entry) != fleet.NoTool || entry.Text("manager") == "capi-topology"
		return hasSource && entry.Text("operation") == "Apply" && fleet.IsPlaceholder(entry)
	})
	if i < 0 {
		return nil
	}
	return &fleet.ArgumentRepair{Manager: entries[i].Text("manager"), Entry: i, Fields: specFields(found.lost)}
}

// specFields returns the f:spec of a managedFields entry that owns the arguments.
func specFields(arguments []argument) map[string]any {
	spec := map[string]any{}
	for _, a := range arguments {
		fields := spec
		for _, key := range a.list[1:] {
			if fields["f:"+key] == nil {
				fields["f:"+key] = map[string]any{}
			}
			fields = fields["f:"+key].(map[string]any)
		}
		key := encode(map[string]string{"name": a.name, "value": a.item.Text("value")})
		fields["k:"+string(key)] = map[string]struct{}{".": {}, "f:name": {}, "f:value": {}}
	}
	return spec
}

// eachArgument visits an object's arguments, which are a map at the old version and a list at the new.
func eachArgument(migration *rules.Migration, o capi.Object, visit func(argument)) {
	lists := migration.ArgumentPaths()
	slices.SortFunc(lists, slices.Compare)
	for _, list := range lists {
		// Only in a list of the type map does each item have owners of its own.
		shape := migration.NewShape().At(list)
		if shape == nil || shape.Schema == nil || len(shape.Schema.XListMapKeys) == 0 {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(o.Child(list...))) {
			visit(argument{list: list, name: name})
		}
		for _, item := range o.Children(list...) {
			visit(argument{list, item.Text("name"), item})
		}
	}
}

// owns reports whether a managedFields entry of either version has an argument. Its list has the same path in both.
func owns(entry capi.Object, a argument) bool {
	fields := entry.Child("fieldsV1")
	for _, key := range a.list {
		fields = fields.Child("f:" + key)
	}
	for field := range fields {
		var item struct{ Name string }
		key, isItem := strings.CutPrefix(field, "k:")
		if field == "f:"+a.name || isItem && json.Unmarshal([]byte(key), &item) == nil && item.Name == a.name {
			return true
		}
	}
	return false
}
