package storage

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/helm"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

// OldUses finds what still names an old version.
type OldUses struct {
	Fleet *fleet.Fleet
	// Upgraded says whether the new version is served, for the kinds whose CRD is not known.
	Upgraded bool
	// Partial is set when the fleet is only a namespace or a Cluster.
	Partial bool
	// Helm is empty unless the records of releases were read.
	Helm helm.Records
}

func (u OldUses) status(kind schema.GroupVersionKind) fleet.VersionStatus {
	if k := u.Fleet.Kind(kind.GroupKind()); k != nil {
		return k.VersionStatus(kind.Version)
	}
	if u.Upgraded && u.isOld(kind) {
		return fleet.Deprecated
	}
	return fleet.Current
}

// isOld reports whether Cluster API moves a kind away from this version, now or with the upgrade.
func (u OldUses) isOld(kind schema.GroupVersionKind) bool {
	target := u.Fleet.Target(kind.GroupKind())
	return target != "" && kind.Version != target
}

// willBreak reports whether a version is old, or will be after the upgrade.
func (u OldUses) willBreak(kind schema.GroupVersionKind) bool {
	return u.status(kind) != fleet.Current || u.isOld(kind)
}

// Check reports the uses of old versions on all objects.
func (u OldUses) Check() []report.Finding {
	var findings []report.Finding
	for _, o := range u.Fleet.Objects {
		findings = append(findings, slices.Concat(u.writers(o), u.owners(o), u.templates(o), u.providerTemplates(o))...)
	}
	return slices.Concat(findings, u.helmReleases(), u.managedFields())
}

func (u OldUses) owners(o *fleet.Object) (findings []report.Finding) {
	for _, owner := range o.Owners {
		status := u.status(owner.GroupVersionKind)
		if status == fleet.Current {
			continue
		}
		f := catalog.OldOwnerReference.Findingf("the ownerReference to its %s is at %s%s",
			owner.Kind, owner.Version, statusNote[status])
		f.Severity = severityAt(status)
		findings = append(findings, o.About(f, "set the reference's apiVersion to one that is served"))
	}
	return findings
}

func (u OldUses) templates(o *fleet.Object) []report.Finding {
	var old []string
	worst := fleet.Current
	fix := "run `capi-migrate convert` on the class's source, which moves its patches too"
	for _, ref := range o.Templates {
		if u.movesWithCRDs(ref.GroupVersionKind) {
			fix = convertWithCRDs
		}
		if u.willBreak(ref.GroupVersionKind) {
			worst = max(worst, u.status(ref.GroupVersionKind))
			old = append(old, fmt.Sprintf("%s %s at %s", ref.Kind, ref.Name, ref.Version))
		}
	}
	if len(old) == 0 {
		return nil
	}
	slices.Sort(old)
	f := catalog.OldClassReference.Findingf("refers to %s%s", firstOf(slices.Compact(old)), statusNote[worst])
	f.Severity = severityAt(worst)
	return []report.Finding{o.About(f, fix)}
}

const convertWithCRDs = "run `kubectl get crd -l cluster.x-k8s.io/provider -o yaml > crds.yaml`, and then " +
	"`capi-migrate convert --crds crds.yaml` on the class's source, which moves its patches too"

// movesWithCRDs reports whether `convert` can move a provider's kind to a version that this cluster serves.
func (u OldUses) movesWithCRDs(kind schema.GroupVersionKind) bool {
	offer, found := u.Fleet.Migrations.Offer(kind)
	k := u.Fleet.Kind(kind.GroupKind())
	return found && offer.Tool == "" && k != nil && k.Serves(offer.To)
}

// providerTemplates reports a class's references to providers' old versions that are still served. They end
// with a release of the provider, so they are not in the way of Cluster API's upgrade.
func (u OldUses) providerTemplates(o *fleet.Object) []report.Finding {
	var old []string
	for _, ref := range o.Templates {
		if u.movesWithCRDs(ref.GroupVersionKind) && !u.willBreak(ref.GroupVersionKind) {
			old = append(old, fmt.Sprintf("%s %s at %s", ref.Kind, ref.Name, ref.Version))
		}
	}
	if len(old) == 0 {
		return nil
	}
	slices.Sort(old)
	f := catalog.OldProviderReference.Findingf("refers to %s, and the provider serves a newer version",
		firstOf(slices.Compact(old)))
	return []report.Finding{o.About(f, convertWithCRDs)}
}

// managedFields reports once for each kind, because nearly every object has such entries.
func (u OldUses) managedFields() (findings []report.Finding) {
	type group struct {
		kind   schema.GroupVersionKind
		status fleet.VersionStatus
	}
	var order []group
	objects := map[group][]*fleet.Object{}
	managers := map[group][]string{}
	for _, o := range u.Fleet.Objects {
		for _, m := range o.Managers {
			kind := o.WithVersion(m.Version)
			g := group{kind, u.status(kind)}
			if g.status == fleet.Current {
				continue
			}
			if objects[g] == nil {
				order = append(order, g)
			}
			objects[g] = append(objects[g], o)
			managers[g] = append(managers[g], m.Name)
		}
	}
	for _, g := range order {
		var names []string
		for _, o := range slices.Compact(objects[g]) {
			names = append(names, strings.TrimPrefix(o.Namespace+"/"+o.Name, "/"))
		}
		slices.Sort(managers[g])
		f := catalog.OldManagedFields.Findingf("managedFields of %s at %s%s, on %s: %s",
			firstOf(slices.Compact(managers[g])),
			g.kind.Version, statusNote[g.status], output.Plural(len(names), g.kind.Kind+" object"), firstOf(names))
		f.Object = report.Object{APIVersion: objects[g][0].APIVersion, Kind: g.kind.Kind}
		switch g.status {
		case fleet.Unserved:
			f.Severity = report.Warning
			f.Fix = "wait for the migrator to drop them before the version leaves the CRD"
		case fleet.Removed:
			f.Severity = report.Error
			f.Fix = "put the version back into the CRD, unserved, and let the migrator drop the entries; " +
				"until then server-side apply fails"
		}
		findings = append(findings, f)
	}
	return findings
}

// statusNote follows the name of a version in a message.
var statusNote = map[fleet.VersionStatus]string{
	fleet.Unserved: ", which is not served",
	fleet.Removed:  ", which the CRD no longer has",
}
