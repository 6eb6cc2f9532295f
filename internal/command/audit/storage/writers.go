package storage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/lib/shell"
	"github.com/capi-migrate/capi-migrate/report"
)

// Writer is a tool that last applied some objects at an old version.
type Writer struct {
	Manager string `json:"manager"`
	Objects int    `json:"objects"`
}

// Writers returns the tools that still apply an old version, the busiest first.
func (u OldUses) Writers() []Writer {
	counts := map[string]int{}
	for _, o := range u.Fleet.Objects {
		for _, applier := range u.oldAppliers(o) {
			if applier.Tool != fleet.Helm {
				counts[applier.Manager]++
			}
		}
	}
	for _, use := range u.helmUses() {
		counts[use.manager]++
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

func (u OldUses) oldAppliers(o *fleet.Object) []fleet.Applier {
	return slices.DeleteFunc(slices.Clone(o.Appliers), func(applier fleet.Applier) bool {
		return !u.willBreak(o.WithVersion(applier.Version))
	})
}

func (u OldUses) writers(o *fleet.Object) (findings []report.Finding) {
	for _, applier := range u.oldAppliers(o) {
		fix := "run `capi-migrate convert` on that tool's source, and let it apply the result"
		switch applier.Tool {
		case fleet.Helm:
			continue // reported by release
		case fleet.ClientSide:
			fix += "; if no such source is left, see docs/fixes.md"
		case fleet.Terraform:
			fix = u.terraformFix(o)
		}
		status := u.status(o.WithVersion(applier.Version))
		f := catalog.OldWriter.Findingf("%s last applied it as %s%s",
			applier.Manager, applier.Version, statusNote[status])
		f.Severity = severityAt(status)
		findings = append(findings, o.About(f, whenServed(status, fix)))
	}
	return findings
}

func (u OldUses) terraformFix(o *fleet.Object) string {
	id := fmt.Sprintf("apiVersion=%s/%s,kind=%s", o.Group, u.Fleet.NewVersion(o.GroupKind), o.Kind)
	if o.Namespace != "" {
		id += ",namespace=" + o.Namespace
	}
	return "convert its source as in docs/terraform.md, and import it again before the next apply, which would " +
		"otherwise destroy it. ADDRESS is its name in `terraform state list`. Apply only a plan that replaces nothing:\n" +
		"terraform state rm ADDRESS\n" +
		"terraform import ADDRESS " + shell.Quote(id+",name="+o.Name) + "\n" +
		"terraform plan"
}

// whenServed puts off a fix that needs the new version, while the old one is still the current.
func whenServed(old fleet.VersionStatus, fix string) string {
	if old == fleet.Current {
		return "after the upgrade, " + fix
	}
	return fix
}
