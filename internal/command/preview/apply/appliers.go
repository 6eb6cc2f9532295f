// Package apply predicts what a tool would make of an object if it applied a source to it.
//
// The tool is found from the object's managedFields. Where they leave doubt there are several
// appliers, and a prediction stands only if all of them agree.
package apply

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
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

// Options say what is known about the tool.
type Options struct {
	// FieldManager, if set, names the tool that applies the files.
	FieldManager string
	// ForceConflicts says that the tool takes fields from other managers.
	ForceConflicts bool
	// Migrations say where the fields of an older version are now.
	Migrations *rules.Set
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
		return helmAppliers(e.Manager, entries, live, opts.Migrations)
	}
	return nil
}

func serverSide(manager string, opts Options) Applier {
	force := opts.ForceConflicts || !slices.Contains(yielding, manager)
	return Applier{Manager: manager, ServerSide: true, Force: force}
}

// removingAll removes every field of the spec that the source lacks, unless a controller owns it.
func removingAll(manager string, entries []entry, live capi.Object, doubt string) Applier {
	controllers := fieldsOf(entries, func(e entry) bool { return e.Manager != manager && !e.isByHand() })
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
