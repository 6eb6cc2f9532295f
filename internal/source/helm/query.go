package helm

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/source"
	"github.com/capi-migrate/capi-migrate/report"
)

// query is a call that asks the cluster about an old version.
type query struct {
	// what is "lookup" or ".Capabilities".
	what      string
	version   *parse.StringNode
	migration *rules.Migration
	// obstacle says why the call cannot be converted.
	obstacle string
}

func findQueries(migrations *rules.Set, f *source.File) []query {
	var queries []query
	for _, tree := range f.Trees {
		gotemplate.Walk(tree.Root, func(n parse.Node) {
			command, ok := n.(*parse.CommandNode)
			if !ok || len(command.Args) < 2 {
				return
			}
			version, ok := command.Args[1].(*parse.StringNode)
			if !ok || !migrations.Mentions(version.Text) {
				return
			}
			q := query{version: version}
			if gotemplate.Function(command) == "lookup" && len(command.Args) > 2 {
				q.readLookup(migrations, tree, command)
			} else if strings.Contains(command.String(), "Capabilities.APIVersions") {
				q.readCapability(migrations, f)
			}
			if q.migration != nil {
				queries = append(queries, q)
			}
		})
	}
	slices.SortFunc(queries, func(a, b query) int { return int(a.version.Pos - b.version.Pos) })
	return queries
}

func (q *query) readLookup(migrations *rules.Set, tree *parse.Tree, call *parse.CommandNode) {
	q.what = "lookup"
	if kind, ok := call.Args[2].(*parse.StringNode); !ok {
		q.migration, q.obstacle = tableOfOwnGroup(migrations, q.version.Text), "its kind is computed"
	} else if q.migration = migrations.For(q.version.Text, kind.Text); q.migration != nil {
		q.obstacle = changedUse(tree, call, q.migration)
	}
}

func (q *query) readCapability(migrations *rules.Set, f *source.File) {
	q.what = ".Capabilities"
	if strings.Count(q.version.Text, "/") == 2 {
		cut := strings.LastIndex(q.version.Text, "/")
		q.migration = migrations.For(q.version.Text[:cut], q.version.Text[cut+1:])
	} else if i := slices.IndexFunc(f.Documents, func(d *source.Document) bool { return d.Migration != nil && d.APIVersion == q.version.Text }); i >= 0 {
		q.migration = f.Documents[i].Migration
	} else {
		q.migration = tableOfOwnGroup(migrations, q.version.Text)
	}
	if q.migration == nil {
		return
	}
	if strings.Contains(f.Text, `"`+q.migration.NewAPIVersion()) {
		q.migration = nil // The chart asks about both.
	} else if len(f.Documents) == 0 && strings.Count(f.Text, q.migration.OldAPIVersion()) > strings.Count(f.Text, `Has "`+q.migration.OldAPIVersion()) {
		q.obstacle = "the template also writes that version"
	}
}

// tableOfOwnGroup returns any table for an old version of a group that no provider shares.
func tableOfOwnGroup(migrations *rules.Set, apiVersion string) *rules.Migration {
	for _, t := range migrations.All() {
		if t.OldAPIVersion() == apiVersion && !slices.Contains([]string{capi.BootstrapGroup, capi.ControlPlaneGroup, capi.InfrastructureGroup}, t.Group) {
			return t
		}
	}
	return nil
}

// obstacle says why a query stays as it is, or is "".
func (c *chart) obstacle(t *template, q query) string {
	for _, o := range c.objects {
		if o.template != t || q.obstacle != "" {
			continue
		}
		if start, end := o.document.Extent(); start <= int(q.version.Pos) && int(q.version.Pos) < end {
			return "it lies among the fields of an old object: convert again to have it looked at"
		}
		if q.what != "lookup" && !o.isActive() {
			return "an object in the same file is left"
		}
	}
	return q.obstacle
}

func (c *chart) queryEdits(t *template) []source.Edit {
	var edits []source.Edit
	for _, q := range t.queries {
		if start := int(q.version.Pos); c.obstacle(t, q) == "" {
			text := strings.Replace(q.version.Quoted, q.migration.OldAPIVersion(), q.migration.NewAPIVersion(), 1)
			edits = append(edits, source.Edit{Start: start, End: start + len(q.version.Quoted), Text: text})
		}
	}
	return edits
}

func (c *chart) queryFindings(t *template) []report.Finding {
	var findings []report.Finding
	for _, q := range t.queries {
		finding := catalog.VersionQuery.Findingf("%s asks for %s", q.what, q.version.Text)
		finding.File, finding.Line = t.Name, t.parsed.LineAt(int(q.version.Pos))
		if obstacle := c.obstacle(t, q); obstacle == "" {
			finding.Severity, finding.Message = report.Info, finding.Message+", and will ask for "+q.migration.To
		} else {
			finding.Message += ", and " + obstacle
			finding.Fix = "Ask for " + q.migration.To + ", and read its fields. `capi-migrate explain FIELD` tells where one went."
		}
		findings = append(findings, finding)
	}
	return findings
}
