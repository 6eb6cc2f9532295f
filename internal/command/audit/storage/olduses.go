package storage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

// OldUses finds what still names an old version.
type OldUses struct {
	Fleet *fleet.Fleet
	// Upgraded says whether the new version is served, for the kinds whose CRD is not known.
	Upgraded bool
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

// Check reports the uses of old versions on all objects.
func (u OldUses) Check() []report.Finding {
	var findings []report.Finding
	for _, o := range u.Fleet.Objects {
		findings = append(findings, slices.Concat(u.writers(o), u.owners(o), u.templates(o))...)
	}
	return append(findings, u.managedFields()...)
}

// isTool reports whether an entry belongs to a user's tool. An Update entry stays after its writer
// has moved on, and Cluster API's own controllers, which apply as capi-*, move with the upgrade.
func isTool(m fleet.Manager) bool { return m.Applies && !strings.HasPrefix(m.Name, "capi-") }

// Writer is a tool that last applied some objects at an old version.
type Writer struct {
	Manager string `json:"manager"`
	Objects int    `json:"objects"`
}

// Writers returns the tools that still apply an old version, the busiest first.
func (u OldUses) Writers() []Writer {
	counts := map[string]int{}
	for _, o := range u.Fleet.Objects {
		for _, tool := range u.oldTools(o) {
			counts[tool.Name]++
		}
	}
	writers := []Writer{}
	for name, count := range counts {
		writers = append(writers, Writer{name, count})
	}
	slices.SortFunc(writers, func(a, b Writer) int {
		return cmp.Or(b.Objects-a.Objects, cmp.Compare(a.Manager, b.Manager))
	})
	return writers
}

func (u OldUses) oldTools(o *fleet.Object) []fleet.Manager {
	var tools []fleet.Manager
	for _, m := range o.Managers {
		kind := o.WithVersion(m.Version)
		if isTool(m) && (u.status(kind) != fleet.Current || u.isOld(kind)) && !slices.Contains(tools, m) {
			tools = append(tools, m)
		}
	}
	return tools
}

func (u OldUses) writers(o *fleet.Object) (findings []report.Finding) {
	for _, tool := range u.oldTools(o) {
		status := u.status(o.WithVersion(tool.Version))
		f := catalog.OldWriter.Findingf("%s last applied it as %s%s", tool.Name, tool.Version, statusNote[status])
		f.Severity = severityAt(status)
		fix := "run `capi-migrate convert` on that tool's source, and let it apply the result"
		if status == fleet.Current {
			fix = "after the upgrade, " + fix
		}
		findings = append(findings, o.About(f, fix))
	}
	return findings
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
		fix := "if its controller does not update the reference's apiVersion, do so with `kubectl edit`"
		switch cluster := u.Fleet.ClusterOf(o); {
		case o.IsPaused() || cluster != nil && cluster.PausesCluster:
			fix = "resume it or its Cluster, so that the controllers update the reference"
		case cluster != nil && !cluster.Deleted.IsZero():
			fix = "let the deletion of its Cluster finish"
		}
		findings = append(findings, o.About(f, fix))
	}
	return findings
}

func (u OldUses) templates(o *fleet.Object) []report.Finding {
	var old []string
	worst := fleet.Current
	for _, ref := range o.Templates {
		if status := u.status(ref.GroupVersionKind); status != fleet.Current || u.isOld(ref.GroupVersionKind) {
			worst = max(worst, status)
			old = append(old, fmt.Sprintf("%s %s at %s", ref.Kind, ref.Name, ref.Version))
		}
	}
	if len(old) == 0 {
		return nil
	}
	slices.Sort(old)
	f := catalog.OldClassReference.Findingf("refers to %s%s", firstOf(slices.Compact(old)), statusNote[worst])
	f.Severity = severityAt(worst)
	return []report.Finding{o.About(f, "run `capi-migrate convert` on the class's source, which moves its patches too")}
}

// managedFields reports once for each kind, because nearly every object has such entries.
func (u OldUses) managedFields() (findings []report.Finding) {
	type group struct {
		kind   schema.GroupVersionKind
		status fleet.VersionStatus
	}
	var order []group
	objects := map[group][]*fleet.Object{}
	for _, o := range u.Fleet.Objects {
		for _, m := range o.Managers {
			kind := o.WithVersion(m.Version)
			g := group{kind, u.status(kind)}
			listed := objects[g]
			if g.status == fleet.Current || len(listed) > 0 && listed[len(listed)-1] == o {
				continue
			}
			if objects[g] == nil {
				order = append(order, g)
			}
			objects[g] = append(objects[g], o)
		}
	}
	for _, g := range order {
		var names []string
		for _, o := range objects[g] {
			names = append(names, strings.TrimPrefix(o.Namespace+"/"+o.Name, "/"))
		}
		f := catalog.OldManagedFields.Findingf("managedFields at %s%s, on %s: %s",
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
