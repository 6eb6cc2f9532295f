package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/report"
)

// The arguments with which kubernetes_manifest and kubectl_manifest name their object's fields and conditions.
var (
	pathArguments      = []string{"computed_fields", "ignore_fields", "wait.fields", "wait_for.field.key"}
	conditionArguments = []string{"wait.condition.type", "wait_for.condition.type"}
)

// oldPaths reports what a resource names that its object does not have at the new version.
func (b *block) oldPaths(m *rules.Migration, nameOf func(path string) string) (findings []report.Finding) {
	add := func(at hcl.Expression, fix, format string, args ...any) {
		finding := catalog.OldFieldPath.Findingf(format, args...)
		finding.Severity, finding.Fix = report.Error, fix
		finding.File, finding.Line = nameOf(at.Range().Filename), at.Range().Start.Line
		findings = append(findings, finding)
	}
	for _, expr := range b.stringsOf(pathArguments) {
		path := writtenValue(expr)
		if target := m.Correct(fieldpath.Parse(path)); target.Rule != nil {
			fix := "Take it out."
			if target.Path != nil {
				fix = "Write " + target.Path.String() + "."
			}
			add(expr, fix, "%s names %s, which a %s %s does not have", b.address, path, m.To, m.Kind)
		}
	}
	for _, expr := range b.stringsOf(conditionArguments) {
		isNamed := func(c rules.Condition) bool { return c.Type == writtenValue(expr) }
		if i := slices.IndexFunc(m.RemovedConditions, isNamed); i >= 0 {
			c := m.RemovedConditions[i]
			fix := "Wait for " + c.Instead + "."
			add(expr, fix, "%s waits for %s, which a %s %s never reports", b.address, c.Type, m.To, m.Kind)
		}
	}
	return findings
}

// stringsOf returns some arguments, with the items in the place of a list, and the keys in that of a map.
func (b *block) stringsOf(names []string) (exprs []hcl.Expression) {
	for _, name := range names {
		for _, expr := range b.arguments[name] {
			items, _ := hcl.ExprList(expr) // It is none, then.
			pairs, _ := hcl.ExprMap(expr)
			exprs = append(append(exprs, expr), items...)
			for _, pair := range pairs {
				exprs = append(exprs, pair.Key)
			}
		}
	}
	return exprs
}

func writtenValue(expr hcl.Expression) string {
	v, _ := expr.Value(nil) // What needs a context is unknown.
	return literal(v).single()
}
