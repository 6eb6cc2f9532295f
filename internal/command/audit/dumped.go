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
	if err := a.read(items); err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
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

// read takes Cluster API's objects before the CRDs of providers, which a reference may bring into the audit,
// and those before their objects.
func (a *dumpAudit) read(items []dump.Item) error {
	var crds, own, others []*dump.Item
	for i := range items {
		switch item := &items[i]; {
		case item.String() == crdKind:
			crds = append(crds, item)
		case fleet.IsOwn(item.GroupKind):
			own = append(own, item)
		default:
			others = append(others, item)
		}
	}
	inReadOrder := func(x, y *dump.Item) int { return fleet.ReadOrder(x.GroupKind) - fleet.ReadOrder(y.GroupKind) }
	slices.SortStableFunc(own, inReadOrder)
	slices.SortStableFunc(others, inReadOrder)
	for _, item := range slices.Concat(own, crds, others) {
		raw, err := item.Object()
		if err != nil {
			return fmt.Errorf("a %s: %w", item.Kind, err)
		}
		if item.String() == crdKind {
			a.addKinds(a.fleet.ReadCRD(raw))
		} else {
			a.add(raw)
		}
	}
	return nil
}

func (a *dumpAudit) add(raw capi.Object) {
	a.fleet.ReadRelease(raw)
	o := fleet.ObjectOf(raw)
	a.fleet.Now = fleet.Latest(a.fleet.Now, o.Newest)
	a.fleet.AllClusters = a.fleet.AllClusters || o.GroupKind == fleet.ClusterKind
	a.hasManagers = a.hasManagers || len(o.Managers) > 0
	isAudited := a.fleet.Kind(o.GroupKind) != nil || a.fleet.AuditsGroup(o.Group) || hasClusterAPIOwner(o) ||
		a.fleet.IsReferenced(o.GroupKind) && o.Group != ""
	if isAudited && a.record(raw, o) {
		a.report(storage.Validate(a.fleet.Migrations, raw)...)
		a.ownership = append(a.ownership, storage.CheckArguments(a.fleet.Migrations, raw)...)
	}
}
