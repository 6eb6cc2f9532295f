// Package metrics converts the custom resource configuration of kube-state-metrics, which names
// each kind's version and the paths of its fields.
package metrics

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/report"
)

const (
	kindKey = "groupVersionKind"
	// everyVersion makes kube-state-metrics read each version that is served.
	everyVersion = "*"
	// VersionLabel is put on every series, with the version that was read.
	VersionLabel = "customresource_version"
)

func holdsConfiguration(migrations *rules.Set, text string) bool {
	return strings.Contains(text, kindKey) && migrations.Mentions(text)
}

// Convert rewrites every configuration: alone in a file, in a chart's values, or in a string. One
// that cannot be edited is reported later, as another tool's reference.
func Convert(ctx context.Context, p *plan.Plan) {
	wants := func(text string) bool { return holdsConfiguration(p.Migrations, text) }
	p.Revise(ctx, wants, func(d plan.Document) plan.Revision {
		isReadOnly := manifest.IsUneditable(d.File.Name, d.Text) || manifest.IsScript(d.File.Name, d.File.Text)
		if isReadOnly || manifest.Ignored(d.Text) {
			return plan.Revision{}
		}
		return convertText(p.Migrations, p.Cache, d.Text, !p.Silences(catalog.HalfMigrated, d.Text))
	})
}

// conversion is that of one document.
type conversion struct {
	plan.Revision
	migrations *rules.Set
	// finish also fixes the old paths of resources that have the new version already.
	finish bool
}

func convertText(migrations *rules.Set, cache *yamledit.Cache, text string, finish bool) plan.Revision {
	document, err := manifest.OpenCached(cache, "", yamledit.Part{Text: text, Line: 1}, yamledit.GuessLayout(text))
	if err != nil || document.Root == nil {
		return plan.Revision{}
	}
	c := &conversion{migrations: migrations, finish: finish}
	c.search(document.Root)
	if len(c.Pending) > 0 {
		c.Text, err = document.Print()
		if err != nil {
			return plan.Revision{}
		}
	}
	return c.Revision
}

func (c *conversion) search(n *yaml.Node) {
	switch {
	case yamledit.Get(n, kindKey) != nil && yamledit.Get(n, "metrics") != nil:
		c.convertResource(n)
	case n.Kind == yaml.ScalarNode && holdsConfiguration(c.migrations, n.Value):
		c.convertString(n)
	default:
		for _, child := range n.Content {
			c.search(child)
		}
	}
}

func (c *conversion) convertString(n *yaml.Node) {
	if n.Style&yaml.FoldedStyle != 0 {
		return // Its lines would be written anew.
	}
	var text strings.Builder
	original := placeholder.Restore(n.Value)
	for _, part := range yamledit.Split(original) {
		inner := convertText(c.migrations, nil, part.Text, c.finish)
		text.WriteString(cmp.Or(inner.Text, part.Text))
		outside := func(findings []report.Finding) []report.Finding {
			for i := range findings {
				findings[i].Line, findings[i].Column = skim.LineIn(n, part.Line+findings[i].Line-1), 0
			}
			return findings
		}
		c.Findings = append(c.Findings, outside(inner.Findings)...)
		c.Done = append(c.Done, outside(inner.Done)...)
		c.Pending = append(c.Pending, outside(inner.Pending)...)
	}
	if text.String() != original {
		n.Value = placeholder.MaskVariables(text.String())
	}
}

// convertResource moves all of one kind's metrics, or none.
func (c *conversion) convertResource(n *yaml.Node) {
	version := yamledit.Get(n, kindKey, "version")
	if version == nil {
		return
	}
	kind := yamledit.Text(n, kindKey, "kind")
	status, migration := c.migrations.Classify(yamledit.Text(n, kindKey, "group")+"/"+version.Value, kind)
	isWanted := status == rules.Old || status == rules.Current && c.finish || version.Value == everyVersion
	if migration == nil || !isWanted {
		return
	}
	r := &resource{migration: migration, isOld: status == rules.Old}
	r.read(n)
	hasOldPaths := len(r.edits) > 0 || r.obstacle != "" || r.readsRemoved && version.Value == everyVersion
	if !r.isOld && !hasOldPaths {
		return
	}

	finding := catalog.HalfMigrated.Findingf("the metrics of %s read %s by %s's paths",
		kind, migration.To, migration.From)
	if r.isOld {
		finding = catalog.NotConverted.Findingf("the metrics of %s read %s, which %s",
			kind, migration.OldAPIVersion(), endOfService(migration))
		label := catalog.MetricChanged.Findingf("the label %s of these metrics is %s now, and was %s",
			VersionLabel, migration.To, version.Value)
		label.Fix = "Change the queries that select or join on it. Each series starts anew."
		r.warn(label, version)
	}
	finding.Line, finding.Column = version.Line, version.Column
	switch {
	case version.Value == everyVersion:
		// No rewrite can make the paths right for all versions at once.
		finding.Rule = catalog.MetricChanged.Name
		finding.Message = fmt.Sprintf("the metrics of %s read every version by the paths of %s, which %s",
			kind, migration.From, endOfService(migration))
		finding.Fix = "Write `version: " + migration.From + "`, and convert again."
		c.Findings = append(c.Findings, finding)
	case r.obstacle != "":
		finding.Rule = catalog.MetricChanged.Name
		finding.Message += ", and " + r.obstacle
		finding.Fix = "Write that metric for " + migration.To + " or take it out, and convert again. " +
			"`capi-migrate explain " + kind + "` lists the paths."
		c.Findings = append(c.Findings, finding)
	default:
		version.Value = migration.To
		for _, edit := range r.edits {
			edit()
		}
		finding.Fix = plan.RunConvert
		c.Pending = append(c.Pending, finding)
		c.Done = append(c.Done, r.warnings...)
	}
}

func endOfService(migration *rules.Migration) string {
	if migration.RemovedIn != "" {
		return "is not served from " + migration.RemovedIn
	}
	return "is replaced by " + migration.To
}
