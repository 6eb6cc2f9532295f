package audit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/dump"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/storage"
	"github.com/capi-migrate/capi-migrate/report"
)

type dumpAudit struct {
	*collector
	// kubectl hides managedFields unless asked, and then every argument seems to have lost its
	// owner. So those findings wait until some object has shown a manager.
	ownership   []report.Finding
	hasManagers bool
}

// Dump audits the objects of a dump, which may hold CRDs, and may be partial. Ages are measured
// from its newest timestamp.
func Dump(source string, items []dump.Item, set *rules.Set, opts Options) (*Result, error) {
	a := &dumpAudit{collector: newCollector(set, opts)}
	// CRDs say which objects to audit, and Clusters which of them belong together.
	rank := map[string]int{crdKind: -2, fleet.ClusterKind.String(): -1}
	byRank := func(x, y dump.Item) int { return rank[x.String()] - rank[y.String()] }
	for _, item := range slices.SortedStableFunc(slices.Values(items), byRank) {
		raw, err := item.Object()
		if err != nil {
			return nil, fmt.Errorf("%s: a %s: %w", source, item.Kind, err)
		}
		if item.String() != crdKind {
			a.add(raw)
		} else if k := a.fleet.ReadCRD(raw); k != nil && a.fleet.Kind(k.GroupKind) == nil {
			a.setKinds(append(a.fleet.Kinds, k))
		}
	}
	if len(a.fleet.Objects) == 0 && (len(a.fleet.Kinds) == 0 || opts.scope() != "") {
		return nil, errors.New("no Cluster API objects in " + strings.TrimPrefix(opts.scope()+" of "+source, " of "))
	}
	if stageOf(&a.fleet) != BeforeUpgrade {
		// An old view has fields that the webhook fills in, and not every kind shows that it is such a view.
		a.findings = slices.DeleteFunc(a.findings, func(f report.Finding) bool {
			return f.Rule == catalog.ValueDropped.Name && f.Severity == report.Info
		})
	}
	a.skipped("a dump allows no dry run, and may not hold everything")
	if len(a.fleet.Kinds) == 0 {
		a.skipped("the dump has no CRDs, so stored versions and provider contracts are unknown")
	}
	if a.hasManagers {
		a.report(a.ownership...)
	} else {
		a.skipped("the dump has no managedFields, so writers and argument owners are unknown; " +
			"kubectl needs --show-managed-fields")
	}
	return a.result(source), nil
}

const crdKind = capi.CRDKind + ".apiextensions.k8s.io"

func (a *dumpAudit) add(raw capi.Object) {
	o := fleet.ObjectOf(raw)
	a.fleet.Now = fleet.Latest(a.fleet.Now, o.Newest)
	a.fleet.AllClusters = a.fleet.AllClusters || o.GroupKind == fleet.ClusterKind
	a.hasManagers = a.hasManagers || len(o.Managers) > 0
	isAudited := a.fleet.Kind(o.GroupKind) != nil || a.fleet.AuditsGroup(o.Group) || hasClusterAPIOwner(o)
	if isAudited && a.record(raw, o) {
		a.report(storage.Validate(a.fleet.Migrations, raw)...)
		a.ownership = append(a.ownership, storage.CheckArguments(a.fleet.Migrations, raw)...)
	}
}
