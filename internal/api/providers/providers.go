// Package providers holds the migrations, in one file for each provider.
//
// Those of Cluster API's core, kubeadm and Docker come with their schemas and converters, and every
// run makes them. The others are rules alone: [With] joins them to the CRDs that a user runs.
package providers

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// known lists the providers whose own APIs move.
var known = []provider{
	aws, azure, k0smotron, kamaji, metal3, openStack, proxmox, rke2, talos, vSphere, vSphereSupervisor,
}

// provider is one move of a provider's API.
type provider struct {
	name string
	// from and to are API versions.
	from, to string
	// since is the first release that serves to, and removedIn the first that does not serve from, if it is known.
	since, removedIn string
	// empties says which empty values a file loses.
	empties crd.Empties
	// tool names the provider's own converter for files. The kinds then have no rules, and never move.
	tool  string
	kinds []kind
}

// kind is one of a provider's kinds.
type kind struct {
	group, name string
	rules       rules.List
	// pointers names the lists whose empty value the provider's converter keeps.
	pointers []string
}

// plain is a kind without a template.
func plain(group, name string, spec, status rules.List) []kind {
	return []kind{{group: group, name: name, rules: rules.All(rules.Under("spec", spec), rules.Under("status", status))}}
}

// templated is a kind and its template.
func templated(group, name string, spec, status rules.List) []kind {
	template := plain(group, name+"Template", rules.Under("template.spec", spec), nil)
	return append(plain(group, name, spec, status), template...)
}

// named is some kinds without rules.
func named(group string, names ...string) (kinds []kind) {
	for _, name := range names {
		kinds = append(kinds, kind{group: group, name: name})
	}
	return kinds
}

// Builtin returns the set that the commands run with when they are given no CRDs.
var Builtin = sync.OnceValue(func() *rules.Set {
	return rules.NewSet(slices.Concat(coreMigrations(), kubeadmMigrations(), dockerMigrations())...).Offering(offers())
})

func offers() map[schema.GroupVersionKind]rules.Offer {
	all := map[schema.GroupVersionKind]rules.Offer{}
	for _, p := range known {
		for _, k := range p.kinds {
			old := schema.GroupVersionKind{Group: k.group, Version: p.from, Kind: k.name}
			all[old] = rules.Offer{To: p.to, Since: p.name + " " + p.since, Tool: p.tool}
		}
	}
	return all
}

// builtin returns the migration to v1beta2 of a kind whose schemas and converter are in package capi.
func builtin(group, from, kind string, lists ...rules.List) *rules.Migration {
	old := capi.Lookup(group+"/"+from, kind)
	return &rules.Migration{
		Group:             group,
		Kind:              kind,
		ShortNames:        shortNames[kind],
		From:              from,
		To:                old.Current.Version,
		Rules:             rules.Rules(lists...),
		OldSchema:         old.Schema,
		NewSchema:         old.Current.Schema,
		Converter:         old,
		RemovedIn:         "Cluster API " + capi.FirstWithoutV1Beta1,
		Caveats:           caveats(kind),
		RemovedConditions: removedConditions[kind],
	}
}
