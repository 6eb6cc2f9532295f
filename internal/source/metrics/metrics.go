// Package metrics converts the custom resource configuration of kube-state-metrics, which names
// each kind's version and the paths of its fields.
package metrics

import (
	"context"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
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
	// versionLabel is put on every series, with the version that was read.
	versionLabel = "customresource_version"
)

func holdsConfiguration(text string) bool {
	return strings.Contains(text, kindKey) && providers.Builtin().Mentions(text)
}

// Convert rewrites every configuration: alone in a file, in a chart's values, or in a string. One
// that cannot be edited is left to be reported as another tool's reference.
func Convert(ctx context.Context, p *plan.Plan) {
	p.Revise(ctx, holdsConfiguration, func(d plan.Document) plan.Revision {
		if manifest.Ignored(d.Text) || manifest.IsUneditable(d.File.Name, d.Text) || manifest.IsScript(d.File.Name, d.File.Text) {
			return plan.Revision{}
		}
		return convertText(d.Text, !p.Silences(catalog.HalfMigrated, d.Text))
	})
}

// conversion is that of one document.
type conversion struct {
	plan.Revision
	// finish also mends the old paths of resources that are at v1beta2 already.
	finish bool
}

func convertText(text string, finish bool) plan.Revision {
	document, err := manifest.Open("", yamledit.Part{Text: text, Line: 1}, yamledit.GuessLayout(text))
	if err != nil || document.Root == nil {
		return plan.Revision{}
	}
	c := &conversion{finish: finish}
	if c.search(document.Root); len(c.Pending) > 0 {
		if c.Text, err = document.Print(); err != nil {
			return plan.Revision{}
		}
	}
	return c.Revision
}

func (c *conversion) search(n *yaml.Node) {
	switch {
	case yamledit.Get(n, kindKey) != nil && yamledit.Get(n, "metrics") != nil:
		c.convertResource(n)
	case n.Kind == yaml.ScalarNode && holdsConfiguration(n.Value):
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
		inner := convertText(part.Text, c.finish)
		if text.WriteString(inner.Text); inner.Text == "" {
			text.WriteString(part.Text)
		}
		outside := func(findings []report.Finding) []report.Finding {
			for i := range findings {
				findings[i].Line, findings[i].Column = skim.LineIn(n, part.Line+findings[i].Line-1), 0
			}
			return findings
		}
		c.Findings, c.Done, c.Pending = append(c.Findings, outside(inner.Findings)...), append(c.Done, outside(inner.Done)...), append(c.Pending, outside(inner.Pending)...)
	}
	if text.String() != original {
		n.Value = placeholder.MaskVariables(text.String())
	}
}

// convertResource moves all of one kind's metrics, or none.
func (c *conversion) convertResource(n *yaml.Node) {
	group, kind, version := yamledit.Text(n, kindKey, "group"), yamledit.Text(n, kindKey, "kind"), yamledit.Get(n, kindKey, "version")
	if version == nil {
		return
	}
	r := &resource{migration: providers.Builtin().For(group+"/"+version.Value, kind), isOld: true}
	if version.Value == capi.V1Beta2 && c.finish || version.Value == everyVersion {
		r.migration, r.isOld = providers.Builtin().ForKind(group, kind), false
	}
	if r.migration == nil {
		return
	}
	r.read(n)
	if version.Value == everyVersion {
		if len(r.edits) > 0 || r.obstacle != "" {
			c.Findings = append(c.Findings, everyVersionFinding(kind, version))
		}
		return
	}
	if r.isOld {
		label := catalog.MetricChanged.Findingf("the label %s of these metrics is %s now, and was %s", versionLabel, capi.V1Beta2, version.Value)
		label.Fix = "Change the queries that select or join on it. Each series starts anew."
		r.warn(label, version)
	}

	finding := catalog.NotConverted.Findingf("the metrics of %s read %s, which is not served from Cluster API %s", kind, r.migration.OldAPIVersion(), capi.FirstWithoutV1Beta1)
	if !r.isOld {
		finding = catalog.HalfMigrated.Findingf("the metrics of %s read v1beta2 by v1beta1's paths", kind)
	}
	finding.Line, finding.Column, finding.Fix = version.Line, version.Column, plan.RunConvert
	switch {
	case r.obstacle != "":
		finding.Rule, finding.Message = catalog.MetricChanged.Name, finding.Message+", and "+r.obstacle
		finding.Fix = "Write that metric for v1beta2 or take it out, and convert again. `capi-migrate explain " + kind + "` lists the paths."
		c.Findings = append(c.Findings, finding)
	case r.isOld || len(r.edits) > 0:
		version.Value = capi.V1Beta2
		for _, edit := range r.edits {
			edit()
		}
		c.Pending, c.Done = append(c.Pending, finding), append(c.Done, r.changes...)
	}
}

// everyVersionFinding is for paths that no rewrite can make right for all versions at once.
func everyVersionFinding(kind string, version *yaml.Node) report.Finding {
	finding := catalog.MetricChanged.Findingf(
		"the metrics of %s read every version by v1beta1's paths, some of which have no value from Cluster API %s",
		kind, capi.FirstWithoutV1Beta1)
	finding.Severity, finding.Line, finding.Column = report.Error, version.Line, version.Column
	finding.Fix = "Write `version: v1beta1`, and convert again."
	return finding
}
