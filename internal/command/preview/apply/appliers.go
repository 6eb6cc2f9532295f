// Package apply predicts what a tool would make of an object if it applied a source to it.
//
// The tool is found from the object's managedFields. Where they leave doubt there are several
// appliers, and a prediction stands only if all of them agree.
package apply

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/server"
)

// Field managers.
const (
	kubectl           = "kubectl"
	kubectlClientSide = "kubectl-client-side-apply"
	flux              = "kustomize-controller"
)

var (
	// notAppliers have Apply entries, but never apply a user's files.
	notAppliers = []string{"kubectl-last-applied", "crdmigrator"}
	// yielding tools stop at a conflict unless they are told to force. GitOps controllers always force.
	yielding = []string{kubectl, "helm", "Terraform"}
)

// Options are the user's choices.
type Options struct {
	// FieldManager, if set, names the tool that applies the files.
	FieldManager string
	// ForceConflicts says that the tool takes fields from other managers.
	ForceConflicts bool
}

// Applier is one way in which a source may be applied.
type Applier struct {
	Manager string
	// ServerSide tells server-side apply from a three-way merge on the client.
	ServerSide bool
	// Force takes conflicting fields in a server-side apply.
	Force bool
	// Doubt, if set, says why this applier has to be considered besides the first.
	Doubt string

	// previous is what a client-side tool applied last.
	previous capi.Object
	// annotates is set for a tool that records the source in the last-applied annotation.
	annotates bool
}

// String names the manager and its method.
func (a Applier) String() string {
	if a.ServerSide {
		return a.Manager + " (server-side)"
	}
	return a.Manager + " (client-side)"
}

// Appliers returns the ways in which an object may be applied, the likeliest first. A new object is nil.
func Appliers(live capi.Object, opts Options) []Applier {
	entries := entriesOf(live)
	var found []Applier
	for _, e := range entries {
		isListed := slices.ContainsFunc(found, func(a Applier) bool {
			return a.Manager == e.Manager && a.ServerSide == e.isApply()
		})
		if !isListed && (opts.FieldManager == "" || opts.FieldManager == e.Manager) {
			found = append(found, appliersOf(e, entries, live, opts)...)
		}
	}
	for i := range found {
		if i > 0 && found[i].Doubt == "" {
			found[i].Doubt = "both " + found[0].String() + " and " + found[i].String() + " have applied the object"
		}
	}
	switch manager := opts.FieldManager; {
	case len(found) > 0:
		return found
	case manager == kubectlClientSide, manager == "" && lastApplied(live) != nil:
		return []Applier{{Manager: kubectlClientSide, previous: lastApplied(live), annotates: true}}
	case manager != "" && !isHelm(manager):
		return []Applier{serverSide(manager, opts)}
	case live == nil:
		return []Applier{serverSide(kubectl, opts)}
	}
	return []Applier{
		{Manager: kubectl, ServerSide: true, Force: true},
		removingAll(kubectl, entries, live, "managedFields do not say which fields were applied before"),
	}
}

// appliersOf returns none for an entry that no applier made.
func appliersOf(e entry, entries []entry, live capi.Object, opts Options) []Applier {
	switch {
	case e.isApply():
		isController := slices.Contains(notAppliers, e.Manager) || strings.HasPrefix(e.Manager, "capi-")
		if isController || e.fields["f:spec"] == nil {
			return nil
		}
		appliers := []Applier{serverSide(e.Manager, opts)}
		if e.Manager == flux && slices.ContainsFunc(entries, entry.isKubectlEdit) {
			const doubt = "Flux removes fields that were set with kubectl"
			appliers = append(appliers, removingAll(flux, entries, live, doubt))
		}
		return appliers
	case e.fields.At("f:metadata", "f:annotations", "f:"+corev1.LastAppliedConfigAnnotation) != nil:
		return []Applier{{Manager: e.Manager, previous: lastApplied(live), annotates: true}}
	case isHelm(e.Manager):
		// Helm keeps its last manifest in a Secret, which is never read. The manifest had at least the
		// fields that Helm owns, and at most those that no controller owns.
		own := fieldsOf(entries, func(other entry) bool { return other.Manager == e.Manager })
		return []Applier{
			{Manager: e.Manager, previous: owned(live, own)},
			removingAll(e.Manager, entries, live, "only Helm's release Secret says which fields the chart had before"),
		}
	}
	return nil
}

func isHelm(manager string) bool { return strings.Contains(manager, "helm") }

func serverSide(manager string, opts Options) Applier {
	force := opts.ForceConflicts || !slices.Contains(yielding, manager)
	return Applier{Manager: manager, ServerSide: true, Force: force}
}

// removingAll removes every field of the spec that the source lacks, unless a controller owns it.
func removingAll(manager string, entries []entry, live capi.Object, doubt string) Applier {
	controllers := fieldsOf(entries, func(e entry) bool {
		isByHand := strings.HasPrefix(e.Manager, kubectl) || e.Manager == "before-first-apply"
		return e.Manager != manager && !isByHand
	})
	previous := notOwned(capi.Object{"spec": live["spec"]}, controllers)
	own := owned(live, fieldsOf(entries, func(e entry) bool { return e.Manager == manager }))
	if metadata := own["metadata"]; metadata != nil {
		previous["metadata"] = metadata
	}
	return Applier{Manager: manager, previous: previous, Doubt: doubt}
}

func lastApplied(live capi.Object) capi.Object {
	var previous capi.Object
	annotation := live.Text("metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	if json.Unmarshal([]byte(annotation), &previous) != nil {
		return nil
	}
	return previous
}

// entry is an item of managedFields.
type entry struct {
	metav1.ManagedFieldsEntry
	fields capi.Object
}

func (e entry) isApply() bool { return e.Operation == metav1.ManagedFieldsOperationApply }

func (e entry) isKubectlEdit() bool {
	return strings.HasPrefix(e.Manager, kubectl) && e.Subresource == "" && e.fields["f:spec"] != nil
}

// entriesOf returns the latest first.
func entriesOf(live capi.Object) []entry {
	var entries []entry
	items := live.Children("metadata", "managedFields")
	for i, e := range server.Meta(live).GetManagedFields() {
		entries = append(entries, entry{e, items[i].Child("fieldsV1")})
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		if a.Time == nil || b.Time == nil {
			return 0
		}
		return b.Time.Compare(a.Time.Time)
	})
	return entries
}

// fieldSets are the fieldsV1 of some entries, all at the same place in an object.
type fieldSets []capi.Object

func fieldsOf(entries []entry, keep func(entry) bool) (sets fieldSets) {
	for _, e := range entries {
		if keep(e) {
			sets = append(sets, e.fields)
		}
	}
	return sets
}

func (sets fieldSets) child(name string) (children fieldSets) {
	for _, set := range sets {
		if child := set.Child("f:" + name); child != nil {
			children = append(children, child)
		}
	}
	return children
}

// owned returns the part of a mapping that is in any of the sets. As in a merge patch, a list is one value.
func owned(mapping map[string]any, sets fieldSets) map[string]any {
	part := map[string]any{}
	for name, value := range mapping {
		children := sets.child(name)
		if len(children) == 0 {
			continue
		}
		part[name] = value
		if fields, isMapping := value.(map[string]any); isMapping {
			part[name] = owned(fields, children)
		}
	}
	return part
}

// notOwned returns the part of a mapping that is in none of the sets.
func notOwned(mapping map[string]any, sets fieldSets) map[string]any {
	part := maps.Clone(mapping)
	for name, value := range mapping {
		children := sets.child(name)
		if len(children) == 0 {
			continue
		}
		delete(part, name)
		fields, _ := value.(map[string]any)
		isWhole := slices.ContainsFunc(children, func(set capi.Object) bool { return len(set) == 0 })
		if rest := notOwned(fields, children); len(rest) > 0 && !isWhole {
			part[name] = rest
		}
	}
	return part
}
