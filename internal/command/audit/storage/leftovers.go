package storage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

// Leftovers finds what still names an old version.
type Leftovers struct {
	Fleet *fleet.Fleet
	// Upgraded says whether v1beta2 is served, for the kinds whose CRD is not known.
	Upgraded bool
}

// Standing returns how near a version of a kind is to its end.
func (l Leftovers) Standing(kind schema.GroupVersionKind) fleet.Standing {
	if k := l.Fleet.Kind(kind.GroupKind()); k != nil {
		return k.Standing(kind.Version)
	}
	if l.Upgraded && fleet.IsOwn(kind.GroupKind()) && kind.Version != capi.V1Beta2 {
		return fleet.Retiring
	}
	return fleet.Current
}

// isAhead reports whether a version of a kind is current, but will retire with the upgrade.
func (l Leftovers) isAhead(kind schema.GroupVersionKind) bool {
	return l.Standing(kind) == fleet.Current && fleet.IsOwn(kind.GroupKind()) && kind.Version != capi.V1Beta2
}

// Check reports the leftovers on all objects.
func (l Leftovers) Check() []report.Finding {
	var findings []report.Finding
	for _, o := range l.Fleet.Objects {
		findings = append(findings, slices.Concat(l.writers(o), l.owners(o), l.templates(o))...)
	}
	return append(findings, l.managedFields()...)
}

// isTool reports whether an entry is a user's tool at work. An Update entry stays after its writer
// has moved on, and Cluster API's own controllers, which apply as capi-*, move with the upgrade.
func isTool(m fleet.Manager) bool { return m.Applies && !strings.HasPrefix(m.Name, "capi-") }

// Writer is a tool that last applied some objects at an old version.
type Writer struct {
	Manager string `json:"manager"`
	Objects int    `json:"objects"`
}

// Writers returns the tools that still apply an old version, the busiest first.
func (l Leftovers) Writers() []Writer {
	counts := map[string]int{}
	for _, o := range l.Fleet.Objects {
		for _, tool := range l.oldTools(o) {
			counts[tool.Name]++
		}
	}
	writers := []Writer{}
	for name, count := range counts {
		writers = append(writers, Writer{name, count})
	}
	slices.SortFunc(writers, func(a, b Writer) int { return cmp.Or(b.Objects-a.Objects, cmp.Compare(a.Manager, b.Manager)) })
	return writers
}

func (l Leftovers) oldTools(o *fleet.Object) []fleet.Manager {
	var tools []fleet.Manager
	for _, m := range o.Managers {
		kind := o.WithVersion(m.Version)
		if isTool(m) && (l.Standing(kind) != fleet.Current || l.isAhead(kind)) && !slices.Contains(tools, m) {
			tools = append(tools, m)
		}
	}
	return tools
}

func (l Leftovers) writers(o *fleet.Object) (findings []report.Finding) {
	for _, tool := range l.oldTools(o) {
		standing := l.Standing(o.WithVersion(tool.Version))
		f := catalog.OldWriter.Findingf("%s last applied it as %s%s", tool.Name, tool.Version, remark(standing))
		f.Severity = severityAt(standing)
		fix := "run `capi-migrate convert` on that tool's source, and let it apply the result"
		if standing == fleet.Current {
			fix = "after the upgrade, " + fix
		}
		findings = append(findings, o.About(f, fix))
	}
	return findings
}

func (l Leftovers) owners(o *fleet.Object) (findings []report.Finding) {
	for _, owner := range o.Owners {
		standing := l.Standing(owner.GroupVersionKind)
		if standing == fleet.Current {
			continue
		}
		f := catalog.OldOwnerReference.Findingf("the ownerReference to its %s is at %s%s", owner.Kind, owner.Version, remark(standing))
		f.Severity = severityAt(standing)
		fix := "if its controller does not raise the reference's apiVersion, do so with `kubectl edit`"
		switch cluster := l.Fleet.ClusterOf(o); {
		case o.IsPaused() || cluster != nil && cluster.PausesCluster:
			fix = "resume it or its Cluster, so that the controllers raise the reference"
		case cluster != nil && !cluster.Deleted.IsZero():
			fix = "let the deletion of its Cluster finish"
		}
		findings = append(findings, o.About(f, fix))
	}
	return findings
}

func (l Leftovers) templates(o *fleet.Object) []report.Finding {
	var old []string
	worst := fleet.Current
	for _, ref := range o.Templates {
		if standing := l.Standing(ref.GroupVersionKind); standing != fleet.Current || l.isAhead(ref.GroupVersionKind) {
			worst = max(worst, standing)
			old = append(old, fmt.Sprintf("%s %s at %s", ref.Kind, ref.Name, ref.Version))
		}
	}
	if len(old) == 0 {
		return nil
	}
	slices.Sort(old)
	f := catalog.OldClassReference.Findingf("refers to %s%s", firstOf(slices.Compact(old)), remark(worst))
	f.Severity = severityAt(worst)
	return []report.Finding{o.About(f, "run `capi-migrate convert` on the class's source, which moves its patches too")}
}

// managedFields reports once for each kind, because nearly every object has such entries.
func (l Leftovers) managedFields() (findings []report.Finding) {
	type group struct {
		kind     schema.GroupVersionKind
		standing fleet.Standing
	}
	var order []group
	objects := map[group][]*fleet.Object{}
	for _, o := range l.Fleet.Objects {
		for _, m := range o.Managers {
			kind := o.WithVersion(m.Version)
			g := group{kind, l.Standing(kind)}
			if listed := objects[g]; g.standing == fleet.Current || len(listed) > 0 && listed[len(listed)-1] == o {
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
			g.kind.Version, remark(g.standing), output.Plural(len(names), g.kind.Kind+" object"), firstOf(names))
		f.Object = report.Object{APIVersion: objects[g][0].APIVersion, Kind: g.kind.Kind}
		switch g.standing {
		case fleet.Unserved:
			f.Severity, f.Fix = report.Warning, "wait for the migrator to drop them before the version leaves the CRD"
		case fleet.Removed:
			f.Severity, f.Fix = report.Error, "put the version back into the CRD, unserved, and let the migrator drop the entries; until then server-side apply fails"
		}
		findings = append(findings, f)
	}
	return findings
}

func remark(standing fleet.Standing) string {
	return map[fleet.Standing]string{fleet.Unserved: ", which is not served", fleet.Removed: ", which the CRD no longer has"}[standing]
}
