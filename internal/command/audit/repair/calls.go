package repair

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/lib/shell"
)

// migrateStorage takes every namespace even after a narrower audit, since storedVersions speaks for all.
func (p Planner) migrateStorage(crd string) call {
	i := slices.IndexFunc(p.Fleet.Kinds, func(k *fleet.Kind) bool { return k.Name() == crd })
	if i < 0 {
		return call{}
	}
	k := p.Fleet.Kinds[i]
	if !isUncovered(k) || !k.Serves(k.Storage) {
		return call{}
	}
	subresource := "''"
	if k.HasStatus {
		subresource = "status" // admission webhooks do not see it
	}
	return call{migrateStorage, fmt.Sprintf("migrate %s %s %s", shell.Quote(crd), shell.Quote(k.Storage), subresource)}
}

func isUncovered(k *fleet.Kind) bool {
	return k.GateOff || !fleet.IsOwn(k.GroupKind) && k.Migrator == fleet.MigratorNotSeen
}

func (p Planner) dropEntries(k *fleet.Kind) call {
	// Entries are reported by kind, and no selector finds all objects of one Cluster.
	if k == nil || k.Versions == nil || p.Cluster != "" {
		return call{}
	}
	return call{dropEntries, "drop " + shell.Quote(k.Name()) + " " + p.everywhere()}
}

// newOwnerVersion returns the version to which an ownerReference is raised, or "" if it stays.
func (p Planner) newOwnerVersion(owner fleet.Ref) string {
	version := p.Fleet.NewVersion(owner.GroupKind())
	k := p.Fleet.Kind(owner.GroupKind())
	if version == owner.Version || k != nil && (k.VersionStatus(owner.Version) == fleet.Current || !k.Serves(version)) {
		return ""
	}
	return version
}

func (p Planner) raiseOwners(o *fleet.Object) call {
	if !slices.ContainsFunc(o.Owners, func(owner fleet.Ref) bool { return p.newOwnerVersion(owner) != "" }) {
		return call{}
	}
	return call{raiseOwners, "raise " + p.allLike(o)}
}

// ownerMoves returns the lines that check that each new version is served, and that put a template in
// $moves, which sets $new for an old reference. Kinds are named, since providers share Cluster API's groups.
func (p Planner) ownerMoves() []string {
	kinds := map[[2]string][]string{}
	for _, o := range p.Fleet.Objects {
		for _, owner := range o.Owners {
			version := p.newOwnerVersion(owner)
			raised := schema.GroupVersion{Group: owner.Group, Version: version}
			move, kind := [2]string{owner.GroupVersion().String(), raised.String()}, strconv.Quote(owner.Kind)
			if version != "" && !slices.Contains(kinds[move], kind) {
				kinds[move] = append(kinds[move], kind)
			}
		}
	}
	lines := []string{"moves="}
	byVersions := func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }
	for _, move := range slices.SortedFunc(maps.Keys(kinds), byVersions) {
		slices.Sort(kinds[move])
		template := fmt.Sprintf("{{if and (eq .apiVersion %q) (eq .kind %s)}}{{$new = %q}}{{end}}",
			move[0], strings.Join(kinds[move], " "), move[1])
		lines = append(lines, "kubectl get --raw "+shell.Quote("/apis/"+move[1])+" > /dev/null",
			"moves+="+shell.Quote(template))
	}
	return lines
}

func (p Planner) repairArguments(o *fleet.Object) call {
	repair := o.ArgumentRepair
	switch {
	case repair == nil:
		return call{}
	case repair.Release:
		return call{releaseArguments, "release " + p.only(o)}
	}
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	entry := fmt.Sprintf("/metadata/managedFields/%d", repair.Entry)
	patch, _ := json.Marshal([]operation{ // the fields came from JSON
		{"test", entry + "/manager", repair.Manager},
		{"test", "/metadata/generation", o.Generation},
		{"add", entry + "/fieldsV1/f:spec", repair.Fields},
	})
	// The recipe puts the operations between backticks, in a template.
	operations := strings.ReplaceAll(string(patch[1:len(patch)-1]), "`", `\u0060`)
	return call{claimArguments, "claim " + shell.Quote(operations) + " " + p.only(o)}
}
