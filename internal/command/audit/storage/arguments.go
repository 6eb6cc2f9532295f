package storage

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/report"
)

// CheckArguments reports the kubeadm arguments whose value a server-side apply cannot change. While
// an object has managedFields at v1beta1 the server passes each apply through that version's map,
// which hides the fault, so this checks the object as it will be: its appliers converted, and the
// other old entries dropped.
func CheckArguments(set *rules.Set, o capi.Object) []report.Finding {
	// Nobody applies a Machine's own KubeadmConfig, and Cluster API gives up its fields on purpose.
	isGenerated := o.Kind() == "KubeadmConfig" && len(o.Children("metadata", "ownerReferences")) > 0
	status, migration := set.Classify(o.APIVersion(), o.Kind())
	if status == rules.Foreign || status == rules.Unsupported || isGenerated {
		return nil
	}
	entries := o.Children("metadata", "managedFields")
	var lost []string
	shared := map[string][]string{}
	eachArgument(migration, o, func(list []string, name string) {
		argument := list[max(len(list)-2, 0)] + " " + name
		var owners []string
		var owned, applied bool
		for _, entry := range entries {
			if !owns(entry, list, name) {
				continue
			}
			applies := entry.Text("operation") == "Apply"
			owned, applied = true, applied || applies
			if applies || entry.APIVersion() == migration.NewAPIVersion() {
				owners = append(owners, entry.Text("manager"))
			}
		}
		if !owned {
			lost = append(lost, argument)
		} else if len(owners) > 1 && applied {
			slices.Sort(owners)
			managers := strings.Join(owners, " and ")
			shared[managers] = append(shared[managers], argument)
		}
	})

	var findings []report.Finding
	const orElse = `, or an apply that changes one will fail with "name must be unique"`
	if len(lost) > 0 {
		f := catalog.ArgumentOwnership.Findingf("no field manager owns the arguments %s", firstOf(lost))
		findings = append(findings, about(o, f, "apply it once as "+migration.To+" with the values unchanged"+orElse))
	}
	for _, managers := range slices.Sorted(maps.Keys(shared)) {
		f := catalog.ArgumentOwnership.Findingf("%s share the arguments %s", managers, firstOf(shared[managers]))
		findings = append(findings, about(o, f, "leave each argument to one manager"+orElse))
	}
	return findings
}

// eachArgument visits an object's arguments, which are a map at the old version and a list at the new.
func eachArgument(migration *rules.Migration, o capi.Object, visit func(list []string, name string)) {
	lists := migration.ArgumentPaths()
	slices.SortFunc(lists, slices.Compare)
	for _, list := range lists {
		// Only in a list of the type map does each item have owners of its own.
		shape := migration.NewShape().At(list)
		if shape == nil || shape.Schema == nil || len(shape.Schema.XListMapKeys) == 0 {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(o.Child(list...))) {
			visit(list, name)
		}
		for _, argument := range o.Children(list...) {
			visit(list, argument.Text("name"))
		}
	}
}

// owns reports whether a managedFields entry of either version has an argument. Its list has the same path in both.
func owns(entry capi.Object, list []string, name string) bool {
	fields := entry.Child("fieldsV1")
	for _, key := range list {
		fields = fields.Child("f:" + key)
	}
	for field := range fields {
		var item struct{ Name string }
		key, isItem := strings.CutPrefix(field, "k:")
		if field == "f:"+name || isItem && json.Unmarshal([]byte(key), &item) == nil && item.Name == name {
			return true
		}
	}
	return false
}
