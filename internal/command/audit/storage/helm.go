package storage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/lib/shell"
	"github.com/capi-migrate/capi-migrate/report"
)

// helmUse is an object that a Helm release has at an old version.
type helmUse struct {
	// release is empty where the object does not name one.
	release types.NamespacedName
	object  report.Object
	kind    schema.GroupVersionKind
	manager string
	// revision is the record that has the object, or 0 where only managedFields tell.
	revision int
}

// helmUses takes a release's records where they were read, and else its objects' managedFields.
// Those can be wrong: an upgrade or rollback by Helm 3 that changes no field leaves no entry.
func (u OldUses) helmUses() []helmUse {
	uses := u.recordedUses()
	recorded := u.Helm.Current()
	for _, o := range u.Fleet.Objects {
		if _, isRecorded := recorded[o.HelmRelease]; isRecorded || u.Helm.Complete {
			continue
		}
		for _, applier := range u.oldAppliers(o) {
			if applier.Tool == fleet.Helm {
				kind := o.WithVersion(applier.Version)
				uses = append(uses, helmUse{o.HelmRelease, o.Identity(), kind, applier.Manager, 0})
			}
		}
	}
	return uses
}

func (u OldUses) recordedUses() (uses []helmUse) {
	recorded := u.Helm.Current()
	for _, release := range slices.SortedFunc(maps.Keys(recorded), byName) {
		seen := map[fleet.Key]bool{}
		for _, revision := range recorded[release] {
			for _, object := range revision.Objects {
				kind := schema.FromAPIVersionAndKind(object.APIVersion, object.Kind)
				object.Namespace = cmp.Or(object.Namespace, release.Namespace)
				if k := u.Fleet.Kind(kind.GroupKind()); k != nil && !k.Namespaced {
					object.Namespace = ""
				}
				key := fleet.Key{GroupKind: kind.GroupKind(), Namespace: object.Namespace, Name: object.Name}
				live := u.Fleet.Get(key)
				if seen[key] || !u.willBreak(kind) || live == nil && u.Partial {
					continue
				}
				if live != nil {
					object = live.Identity()
				}
				seen[key] = true
				uses = append(uses, helmUse{release, object, kind, "helm", revision.Number})
			}
		}
	}
	return uses
}

func byName(a, b types.NamespacedName) int { return cmp.Compare(a.String(), b.String()) }

func (u OldUses) helmReleases() (findings []report.Finding) {
	for _, use := range u.helmUses() {
		status := u.status(use.kind)
		release := "a Helm release"
		if use.release.Name != "" {
			release = "the Helm release " + use.release.String()
		}
		version := use.kind.Version + statusNote[status]
		f := catalog.OldHelmRelease.Findingf("%s last wrote it as %s", release, version)
		if use.revision > 0 {
			f.Message = fmt.Sprintf("revision %d of %s has it as %s", use.revision, release, version)
		}
		f.Severity, f.Object, f.Fix = severityAt(status), use.object, whenServed(status, use.fix(status))
		findings = append(findings, f)
	}
	return append(findings, u.untracedReleases()...)
}

func (use helmUse) fix(status fleet.VersionStatus) string {
	advice := "run `capi-migrate convert` on the chart and upgrade the release, " +
		"never with Helm 4.0.0 to 4.1.0, which would delete its objects"
	if status >= fleet.Unserved {
		advice = "Helm can no longer read this release: recover it as in docs/fixes.md. That is, " +
			"serve " + use.kind.Version + " again, " + advice
	}
	if use.revision == 0 {
		advice += ". If that is done, audit with --helm-releases, since an upgrade may leave no trace on the objects"
	}
	return fmt.Sprintf("%s:\nhelm upgrade %s CHART --namespace %s --reuse-values", advice,
		shell.Quote(cmp.Or(use.release.Name, "RELEASE")), shell.Quote(cmp.Or(use.release.Namespace, "NAMESPACE")))
}

// untracedReleases reports the releases of which neither a record nor managedFields tell the version,
// as after the migrator has dropped Helm's entries.
func (u OldUses) untracedReleases() []report.Finding {
	recorded := u.Helm.Current()
	traced := map[types.NamespacedName]bool{}
	for _, o := range u.Fleet.Objects {
		_, isRecorded := recorded[o.HelmRelease]
		if o.HelmRelease.Name == "" || isRecorded || u.Fleet.Target(o.GroupKind) == "" {
			continue
		}
		byHelm := slices.ContainsFunc(o.Appliers, func(a fleet.Applier) bool { return a.Tool == fleet.Helm })
		traced[o.HelmRelease] = traced[o.HelmRelease] || byHelm
	}
	var names []string
	for _, release := range slices.SortedFunc(maps.Keys(traced), byName) {
		if !traced[release] || u.Helm.Complete {
			names = append(names, release.String())
		}
	}
	if len(names) == 0 || !u.Upgraded {
		return nil
	}
	f := catalog.NotChecked.Findingf("no managedFields tell the version in these Helm releases: %s", firstOf(names))
	f.Fix = "audit the cluster with --helm-releases"
	if u.Helm.Complete {
		f = catalog.OldHelmRelease.Findingf("objects name Helm releases that have no record in the cluster: %s",
			firstOf(names))
		f.Fix = "nothing, unless Helm keeps its records in SQL: then check `helm get manifest` yourself"
	}
	f.Severity = report.Info
	return []report.Finding{f}
}
