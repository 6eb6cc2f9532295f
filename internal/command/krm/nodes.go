package krm

import (
	"context"
	"errors"
	"slices"
	"sort"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/command/convert"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// Options are those of the public transform.Filter.
type Options struct {
	// CheckOnly returns the nodes unchanged, with the findings of `check`.
	CheckOnly bool
	// Ignore names the rules that are not reported.
	Ignore []string
}

// Convert runs the stages of [convert.Plan] on kyaml nodes, printed as one stream. It does not
// modify the nodes, and returns those that need no change as they are.
func Convert(migrations *rules.Set, nodes []*yaml.RNode, opts Options) ([]*yaml.RNode, []report.Finding, error) {
	if err := catalog.Validate(opts.Ignore); err != nil || len(nodes) == 0 {
		return nodes, nil, err
	}
	tree, err := asStream(nodes)
	if err != nil {
		return nil, nil, err
	}
	p, err := convert.Plan(context.Background(), migrations, tree, convert.Options{
		Ignore:       opts.Ignore,
		SkipContract: !opts.CheckOnly,
	})
	if err != nil {
		return nil, nil, err
	}
	before := yamledit.Split(p.Files[0].Original)
	if opts.CheckOnly {
		return nodes, withNodeFiles(p.Check(), nodes, before), nil
	}
	converted, err := replaceChanged(nodes, before, yamledit.Split(p.Files[0].Text))
	return converted, withNodeFiles(p.Findings(), nodes, before), err
}

func asStream(nodes []*yaml.RNode) (*workspace.Tree, error) {
	var stream strings.Builder
	for _, node := range nodes {
		text, err := node.String()
		if err != nil {
			return nil, err
		}
		stream.WriteString("---\n" + text)
	}
	return workspace.FromReader("", strings.NewReader(stream.String()))
}

// replaceChanged returns the nodes, with a new one for each document that changed.
func replaceChanged(nodes []*yaml.RNode, before, after []yamledit.Part) ([]*yaml.RNode, error) {
	if len(before) != len(nodes) || len(after) != len(nodes) {
		return nil, errors.New("a node does not print as one YAML document")
	}
	result := slices.Clone(nodes)
	for i, part := range after {
		if part.Text == before[i].Text {
			continue
		}
		node, err := yaml.Parse(strings.TrimPrefix(part.Text, "---\n"))
		if err != nil {
			return nil, err
		}
		result[i] = node
	}
	return result, nil
}

// withNodeFiles replaces each finding's line in the stream by the file that its node came from.
func withNodeFiles(findings []report.Finding, nodes []*yaml.RNode, documents []yamledit.Part) []report.Finding {
	for i := range findings {
		finding := &findings[i]
		next := sort.Search(len(documents), func(j int) bool { return documents[j].Line > finding.Line })
		finding.Line, finding.Column = 0, 0
		if next > 0 && next <= len(nodes) {
			// A node without the annotation has no file to name.
			finding.File, _, _ = kioutil.GetFileAnnotations(nodes[next-1])
		}
	}
	return findings
}
