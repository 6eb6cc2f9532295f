package helm

import (
	"path"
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
	// function is "lookup" or ".Capabilities".
	function  string
	version   *parse.StringNode
	migration *rules.Migration
	// obstacle says why the call cannot be converted.
	obstacle string
}

func (c *chart) findQueries(f *source.File) []query {
	var queries []query
	for _, tree := range f.Trees {
		gotemplate.Walk(tree.Root, func(n parse.Node) {
			command, ok := n.(*parse.CommandNode)
			if !ok || len(command.Args) < 2 {
				return
			}
			version, ok := command.Args[1].(*parse.StringNode)
			if !ok || !c.migrations.Mentions(version.Text) {
				return
			}
			q := query{version: version}
			if gotemplate.Function(command) == "lookup" && len(command.Args) > 2 {
				q.readLookup(c.migrations, tree, command)
			} else if strings.Contains(command.String(), "Capabilities.APIVersions") {
				q.readCapability(c.migrations, f)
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
	q.function = "lookup"
	kind, ok := call.Args[2].(*parse.StringNode)
	if !ok {
		q.migration, q.obstacle = anyMigrationFrom(migrations, q.version.Text), "its kind is computed"
		return
	}
	q.migration = migrations.For(q.version.Text, kind.Text)
	if q.migration != nil {
		q.obstacle = versionDependence(tree, call, q.migration)
	}
}

// readCapability reads a question about GROUP/VERSION or GROUP/VERSION/KIND.
func (q *query) readCapability(migrations *rules.Set, f *source.File) {
	q.function = ".Capabilities"
	asked := q.version.Text
	isAsked := func(d *source.Document) bool { return d.Migration != nil && d.APIVersion == asked }
	if strings.Count(asked, "/") == 2 {
		q.migration = migrations.For(path.Dir(asked), path.Base(asked))
	} else if i := slices.IndexFunc(f.Documents, isAsked); i >= 0 {
		q.migration = f.Documents[i].Migration
	} else {
		q.migration = anyMigrationFrom(migrations, asked)
	}
	if q.migration == nil {
		return
	}
	old := q.migration.OldAPIVersion()
	if strings.Contains(f.Text, `"`+q.migration.NewAPIVersion()) {
		q.migration = nil // The chart asks about both.
	} else if len(f.Documents) == 0 && strings.Count(f.Text, old) > strings.Count(f.Text, `Has "`+old) {
		q.obstacle = "the template also writes that version"
	}
}

// anyMigrationFrom returns nil for a group that providers share, where the version alone names no kind.
func anyMigrationFrom(migrations *rules.Set, apiVersion string) *rules.Migration {
	shared := []string{capi.BootstrapGroup, capi.ControlPlaneGroup, capi.InfrastructureGroup}
	for _, m := range migrations.All() {
		if m.OldAPIVersion() == apiVersion && !slices.Contains(shared, m.Group) {
			return m
		}
	}
	return nil
}

// obstacle says why a query is not converted, or is "".
func (c *chart) obstacle(t *templateFile, q query) string {
	for _, o := range c.objects {
		if o.templateFile != t || q.obstacle != "" {
			continue
		}
		if start, end := o.document.Extent(); start <= int(q.version.Pos) && int(q.version.Pos) < end {
			return "it lies among the fields of an old object: convert again to have it checked"
		}
		if q.function != "lookup" && o.skipped {
			return "an object in the same file is not converted"
		}
	}
	return q.obstacle
}

func (c *chart) queryEdits(t *templateFile) []source.Edit {
	var edits []source.Edit
	for _, q := range t.queries {
		if start := int(q.version.Pos); c.obstacle(t, q) == "" {
			text := strings.Replace(q.version.Quoted, q.migration.OldAPIVersion(), q.migration.NewAPIVersion(), 1)
			edits = append(edits, source.Edit{Start: start, End: start + len(q.version.Quoted), Text: text})
		}
	}
	return edits
}

func (c *chart) queryFindings(t *templateFile) []report.Finding {
	var findings []report.Finding
	for _, q := range t.queries {
		finding := catalog.VersionQuery.Findingf("%s asks for %s", q.function, q.version.Text)
		finding.File, finding.Line = t.Name, t.parsed.LineAt(int(q.version.Pos))
		if obstacle := c.obstacle(t, q); obstacle == "" {
			finding.Severity = report.Info
			finding.Message += ", and will ask for " + q.migration.To
		} else {
			finding.Message += ", and " + obstacle
			finding.Fix = "Ask for " + q.migration.To + ", and read its fields. " +
				"`capi-migrate explain FIELD` tells where one went."
		}
		findings = append(findings, finding)
	}
	return findings
}
