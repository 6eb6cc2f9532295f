package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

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
	addPath := func(path fieldpath.Path, at hcl.Expression) {
		findings = append(findings, oldPath(m, b.address+" names", path, at.Range(), nameOf)...)
	}
	for _, expr := range b.stringsOf(pathArguments...) {
		addPath(fieldpath.Parse(writtenValue(expr)), expr)
	}
	for _, expr := range b.stringsOf("lifecycle.ignore_changes") {
		if traversal, problems := hcl.AbsTraversalForExpr(expr); !problems.HasErrors() {
			addPath(keysOf(traversal[1:]), expr)
		}
	}
	for _, expr := range b.stringsOf(conditionArguments...) {
		isNamed := func(c rules.Condition) bool { return c.Type == writtenValue(expr) }
		if i := slices.IndexFunc(m.RemovedConditions, isNamed); i >= 0 {
			c := m.RemovedConditions[i]
			finding := catalog.OldFieldPath.Findingf(
				"%s waits for %s, which a %s %s never reports", b.address, c.Type, m.To, m.Kind)
			findings = append(findings, errorAt(finding, "Wait for "+c.Instead+".", expr.Range(), nameOf))
		}
	}
	return findings
}

// oldPath returns a finding if the new version does not have a path.
func oldPath(
	m *rules.Migration, subject string, path fieldpath.Path, at hcl.Range, nameOf func(string) string,
) []report.Finding {
	path = slices.Clone(path)
	for i, step := range path {
		if !isExact(step) {
			path[i] = fieldpath.Item
		}
	}
	target := m.Correct(path)
	if target.Rule == nil {
		return nil
	}
	fix := "Take it out."
	if target.Path != nil {
		fix = "Write " + target.Path.String() + "."
	}
	finding := catalog.OldFieldPath.Findingf("%s %s, which a %s %s does not have", subject, path, m.To, m.Kind)
	return []report.Finding{errorAt(finding, fix, at, nameOf)}
}

func errorAt(finding report.Finding, fix string, at hcl.Range, nameOf func(string) string) report.Finding {
	finding.Severity, finding.Fix = report.Error, fix
	finding.File, finding.Line = nameOf(at.Filename), at.Start.Line
	return finding
}

// stringsOf returns the strings that some arguments may have: a list's items, a map's keys, and the
// same for what a function or a condition is given.
func (b *block) stringsOf(names ...string) (exprs []hcl.Expression) {
	var add func(hcl.Expression)
	add = func(expr hcl.Expression) {
		exprs = append(exprs, expr)
		inner, _ := hcl.ExprList(expr) // It is none, then.
		pairs, _ := hcl.ExprMap(expr)
		for _, pair := range pairs {
			inner = append(inner, pair.Key)
		}
		if call, problems := hcl.ExprCall(expr); !problems.HasErrors() {
			inner = call.Arguments
		}
		if choice, ok := expr.(*hclsyntax.ConditionalExpr); ok {
			inner = []hcl.Expression{choice.TrueResult, choice.FalseResult}
		}
		for _, e := range inner {
			add(e)
		}
	}
	for _, name := range names {
		for _, expr := range b.arguments[name] {
			add(expr)
		}
	}
	return exprs
}

func writtenValue(expr hcl.Expression) string {
	v, _ := expr.Value(nil) // What needs a context is unknown.
	return literal(v).single()
}
