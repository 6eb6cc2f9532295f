// Package providers holds the migrations that ship with the program, in one file for each provider:
// Cluster API's core, kubeadm and Docker.
package providers

import (
	"slices"
	"sync"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// Builtin returns the set that the commands run with. Every other package is given a set.
var Builtin = sync.OnceValue(func() *rules.Set {
	return rules.NewSet(slices.Concat(coreMigrations(), kubeadmMigrations(), dockerMigrations())...)
})

// builtin returns the migration to v1beta2 of a kind whose schemas and converter are in package capi.
func builtin(group, from, kind string, lists ...rules.List) *rules.Migration {
	old := capi.Lookup(group+"/"+from, kind)
	return &rules.Migration{
		Group:             group,
		Kind:              kind,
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
