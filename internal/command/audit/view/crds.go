package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
)

// migrationOrder has first the states that need most attention.
var migrationOrder = []audit.MigrationState{audit.Pending, audit.NotStarted, audit.MigrationUnknown, audit.Done}

func isFinished(crd audit.CRD) bool { return crd.Migration == audit.Done && crd.DryRunsFailed == 0 }

// unfinishedFirst orders CRDs by failed dry runs, then by state, then by how many objects they have.
func unfinishedFirst(crds []audit.CRD) []audit.CRD {
	objects := func(crd audit.CRD) int {
		if crd.Objects == nil {
			return 0
		}
		return *crd.Objects
	}
	return slices.SortedStableFunc(slices.Values(crds), func(a, b audit.CRD) int {
		return cmp.Or(b.DryRunsFailed-a.DryRunsFailed,
			slices.Index(migrationOrder, a.Migration)-slices.Index(migrationOrder, b.Migration),
			objects(b)-objects(a))
	})
}

// crdTotal gives "12 of 40 CRDs done; 27 pending, 1 unknown."
func crdTotal(crds []audit.CRD) string {
	counts := map[audit.MigrationState]int{}
	for _, crd := range crds {
		counts[crd.Migration]++
	}
	var rest []string
	for _, state := range migrationOrder {
		if state != audit.Done && counts[state] > 0 {
			rest = append(rest, fmt.Sprintf("%d %s", counts[state], state))
		}
	}
	total := fmt.Sprintf("%d of %s done", counts[audit.Done], output.Plural(len(crds), "CRD"))
	if len(rest) > 0 {
		total += "; " + strings.Join(rest, ", ")
	}
	return total + "."
}

// percentMigrated returns the share of a kind's objects that are stored at the new version, or -1 if it is unknown.
func percentMigrated(crd audit.CRD) int {
	switch {
	case crd.Migration == audit.Done:
		return 100
	case crd.Migration == audit.NotStarted:
		return 0
	case crd.Objects == nil || crd.StoredOld == nil || *crd.Objects == 0:
		return -1
	}
	return 100 * (*crd.Objects - *crd.StoredOld) / *crd.Objects
}
