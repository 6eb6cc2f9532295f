// Package transform converts Cluster API objects from v1beta1 to v1beta2 in a kyaml pipeline.
//
// It applies the same rules and the same proof as the capi-migrate command, and does no I/O.
package transform

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/check/contract"
	"github.com/capi-migrate/capi-migrate/internal/check/dependents"
	"github.com/capi-migrate/capi-migrate/internal/check/halfmigrated"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass"
	"github.com/capi-migrate/capi-migrate/internal/source/metrics"
	"github.com/capi-migrate/capi-migrate/report"
)

// Filter converts Cluster API's objects and passes all others on. An object that cannot be
// converted is passed on unchanged, with a finding of severity [report.Error].
type Filter struct {
	// CheckOnly changes nothing, and makes an error of each object that is not yet converted, or
	// only half.
	CheckOnly bool
	// Ignore names the rules whose findings are not reported.
	Ignore []string
	// Report receives every finding. If it is nil, the error findings become Filter's error.
	Report func(report.Finding)
}

var _ kio.Filter = Filter{}

// Filter implements [kio.Filter]. It does not modify the nodes that it is given, and
// returns those that need no change as they are.
func (f Filter) Filter(nodes []*yaml.RNode) ([]*yaml.RNode, error) {
	if err := catalog.Validate(f.Ignore); err != nil {
		return nil, err
	}
	if len(nodes) == 0 {
		return nodes, nil
	}
	var stream strings.Builder
	for _, node := range nodes {
		text, err := node.String()
		if err != nil {
			return nil, err
		}
		stream.WriteString("---\n" + text)
	}
	tree, err := workspace.FromReader("", strings.NewReader(stream.String()))
	if err != nil {
		return nil, err
	}
	p := plan.New(providers.Builtin(), tree)
	p.Ignore = f.Ignore
	ctx := context.Background()
	p.ConvertManifests(ctx)
	halfmigrated.Finish(ctx, p)
	clusterclass.Run(ctx, p, tree.Files)
	metrics.Convert(ctx, p)
	if f.CheckOnly {
		contract.CheckFiles(ctx, p)
	}
	dependents.Find(ctx, p)

	findings, before := p.Findings(), yamledit.Split(tree.Files[0].Original)
	result := nodes
	if f.CheckOnly {
		findings = p.Check()
	} else if result, err = reparse(nodes, before, yamledit.Split(tree.Files[0].Text)); err != nil {
		return nil, err
	}
	return result, f.report(findings, nodes, before)
}

func reparse(nodes []*yaml.RNode, before, after []yamledit.Part) ([]*yaml.RNode, error) {
	if len(before) != len(nodes) || len(after) != len(nodes) {
		return nil, errors.New("a node does not print as one YAML document")
	}
	result := slices.Clone(nodes)
	for i, part := range after {
		if part.Text == before[i].Text {
			continue
		}
		var err error
		if result[i], err = yaml.Parse(strings.TrimPrefix(part.Text, "---\n")); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// report swaps each finding's line in the stream for the file that its node came from.
func (f Filter) report(findings []report.Finding, nodes []*yaml.RNode, parts []yamledit.Part) error {
	var errs []error
	for _, finding := range findings {
		next, _ := slices.BinarySearchFunc(parts, finding.Line+1, func(p yamledit.Part, line int) int { return p.Line - line })
		finding.Line, finding.Column = 0, 0
		if next > 0 && next <= len(nodes) {
			// A node without the annotation has no file to name.
			finding.File, _, _ = kioutil.GetFileAnnotations(nodes[next-1])
		}
		if f.Report != nil {
			f.Report(finding)
		} else if finding.Severity == report.Error {
			errs = append(errs, fmt.Errorf("%s: %s (%s)", finding.Object, finding.Message, finding.Rule))
		}
	}
	return errors.Join(errs...)
}
