package embedded

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/source/view"
	"github.com/capi-migrate/capi-migrate/report"
)

// convert edits the object and its paths. After an error they are half rewritten.
func (h held) convert() ([]report.Finding, error) {
	if err := h.checkHolder(); err != nil {
		return nil, err
	}
	before := yamledit.Copy(h.Node)
	result := rewrite.Object(h.Node, h.Migration, rewrite.Options{})
	if err := firstError(result.Findings); err != nil {
		return nil, err
	}
	findings := result.Findings
	for _, dropped := range result.Dropped {
		findings = append(findings, manifest.DroppedFinding(dropped, h.Namespace))
	}
	after, expressions := yamledit.Copy(h.Node), view.Expressions{}
	for _, p := range h.paths {
		steps, err := p.follow(h.Migration, h.Node)
		if err != nil {
			return nil, fmt.Errorf("the path %s %w", p.node.Value, err)
		}
		filled := yamledit.Plain(placeholder.Token(expressions.Variable("the value for " + p.steps.String())))
		if p.writes {
			set(before, p.steps, filled)
		}
		switch {
		case steps == nil:
			dropped := rewrite.Dropped{Rule: h.Migration.Map(p.steps).Rule, Key: p.node, Value: filled}
			findings = append(findings, manifest.DroppedFinding(dropped, ""))
			p.remove()
			continue
		case !slices.Equal(steps, p.steps):
			p.node.Value = p.written(steps)
		}
		if p.writes {
			set(after, steps, filled)
		}
	}
	problems, err := h.prove(before, after, expressions)
	findings = append(findings, problems...)
	for i, finding := range findings {
		findings[i].Message = expressions.Restore(placeholder.Restore(finding.Message))
	}
	return findings, errors.Join(err, firstError(findings))
}

// checkHolder refuses an object whose holder would wait for ever, or otherwise stop working.
func (h held) checkHolder() error {
	if h.obstacle != "" {
		return errors.New(h.obstacle)
	}
	if name := h.omittedArgument(); h.isAnsible && name != "" {
		return fmt.Errorf("the argument %s may be omitted, which in a list would leave its name behind", name)
	}
	for _, c := range h.Migration.RemovedConditions {
		if strings.Contains(h.query, `"`+c.Type+`"`) || strings.Contains(h.query, "'"+c.Type+"'") {
			return fmt.Errorf("the celQuery reads the condition %s, which %s does not have", c.Type, h.Migration.To)
		}
		if h.waitsForReady && c.Type == "Ready" {
			return fmt.Errorf("%s has no Ready condition, so give it a celQuery or readinessChecks", h.Migration.To)
		}
	}
	for _, rule := range h.Migration.Old().Below() {
		// The new version's conditions have the same path.
		if rule.From.Last() != "conditions" && strings.Contains(h.query, rule.From.String()) {
			return fmt.Errorf("the celQuery reads %s, which changes", rule.From)
		}
	}
	return nil
}

func (h held) prove(before, after *yaml.Node, expressions view.Expressions) (findings []report.Finding, err error) {
	hasArguments := slices.ContainsFunc(h.Migration.ArgumentPaths(), func(p fieldpath.Path) bool {
		return yamledit.At(after, p) != nil
	})
	if h.isAnsible {
		maskJinja(after, expressions)
		if key := maskJinja(before, expressions); key != "" && hasArguments {
			return nil, fmt.Errorf("the key %s may be an argument, whose place in the list is not known", key)
		}
	}
	problems, err := view.Compare(h.Migration, before, after)
	for _, problem := range problems {
		if problem.Rule == catalog.InvalidOriginal.Name && h.isAnsible && hasArguments {
			return nil, errors.New("it may be a patch, whose lists replace what maps added to: " + problem.Message)
		}
		problem.Line = manifest.NodeAt(h.Node, problem.Path).Line
		findings = append(findings, problem.Finding)
	}
	return findings, err
}

func firstError(findings []report.Finding) error {
	if i := slices.IndexFunc(findings, func(f report.Finding) bool { return f.Severity == report.Error }); i >= 0 {
		return errors.New(findings[i].Message)
	}
	return nil
}
