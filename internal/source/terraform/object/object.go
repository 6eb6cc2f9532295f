// Package object converts a Kubernetes object that is written as an HCL expression.
//
// Its view has the same fields and comments in YAML, and a variable for each expression. What the conversion
// leaves alone is copied from the source, and the rest is written anew. The new expression is then read
// like the first, and must give the YAML that was proved.
package object

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/view"
)

// Object is an expression that has been read.
type Object struct {
	view.View
	*reader
	expr *hclsyntax.ObjectConsExpr
	root *node
}

// Is reports whether an expression is a Kubernetes object, and not only a reference to one.
func Is(e *hclsyntax.ObjectConsExpr) bool {
	has := func(key string) bool { return field(e, key) != nil }
	return has("apiVersion") && has("kind") && (has("metadata") || has("spec"))
}

func field(e *hclsyntax.ObjectConsExpr, name string) hclsyntax.Expression {
	for _, item := range e.Items {
		if literalString(item.KeyExpr) == name {
			return item.ValueExpr
		}
	}
	return nil
}

// Read takes the text of the file in which the expression was parsed.
func Read(migrations *rules.Set, file string, e *hclsyntax.ObjectConsExpr) *Object {
	r := newReader(file, migrations.For(literalString(field(e, "apiVersion")), literalString(field(e, "kind"))))
	o := &Object{reader: r, expr: e, root: r.read(e, nil)}
	o.View = r.viewOf(o.root)
	return o
}

// Convert returns the new expression, which is not indented.
func (o *Object) Convert(p *plan.Plan, f *workspace.File, peers []view.View) manifest.Result {
	original := o.source(o.expr.Range())
	result := o.View.Convert(p, f, peers...)
	for i, finding := range result.Findings {
		result.Findings[i].Fix = wording.Replace(finding.Fix)
	}
	if result.Text == o.Text {
		result.Text = original
		return result
	}
	text, err := o.write(result.Text)
	first := result.Objects[0]
	if err != nil {
		finding := catalog.NotProved.Findingf("the converted object cannot be written as HCL: %v", err)
		finding.File, finding.Line, finding.Object = f.Name, first.Line, first.Object
		finding.Fix = "Put each field and each comment on a line of its own, and convert again."
		return view.Leave(result, original, finding)
	}
	for _, warning := range o.warnings {
		warning.File, warning.Object = f.Name, first.Object
		result.Findings = append(result.Findings, warning)
	}
	result.Text = text
	return result
}

var wording = strings.NewReplacer(
	": ${SECONDS}s", ` = "${var.seconds}s"`,
	": infrastructure.cluster.x-k8s.io/${VERSION}", ` = "infrastructure.cluster.x-k8s.io/${var.version}"`,
)

func (o *Object) write(converted string) (string, error) {
	before, beforeErr := parseView(o.Text)
	after, afterErr := parseView(converted)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return "", err
	}
	o.foldArguments(after)
	text := newPrinter(o, before).value(after)
	return text, o.verify(text, after)
}

func parseView(text string) (*yaml.Node, error) {
	d, err := manifest.Open("", yamledit.Part{Text: text, Line: 1}, yamledit.Layout{})
	if err != nil {
		return nil, err
	}
	yamledit.Walk(d.Root, func(n *yaml.Node) {
		for _, text := range []*string{&n.Value, &n.HeadComment, &n.LineComment, &n.FootComment} {
			*text = placeholder.Restore(*text)
		}
	})
	return d.Root, nil
}

// verify reads the new expression back.
func (o *Object) verify(text string, want *yaml.Node) error {
	expr, problems := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	if problems.HasErrors() {
		return errors.New("it would not parse")
	}
	r := newReader(text, nil)
	r.argumentLists = o.argumentLists
	got, err := parseView(r.viewOf(r.read(expr, nil)).Text)
	if err != nil || !yamledit.Equal(got, want) || r.loops != o.loops {
		return errors.New("it would hold other values")
	}
	kept := comments(text)
	for _, comment := range comments(o.source(o.expr.Range())) {
		if !slices.ContainsFunc(kept, func(c string) bool { return strings.Contains(c, comment) }) {
			return fmt.Errorf("the comment %q would be lost", comment)
		}
	}
	return nil
}

func comments(source string) (lines []string) {
	tokens, _ := hclsyntax.LexExpression([]byte(source), "", hcl.InitialPos) // It has parsed.
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenComment {
			for line := range strings.Lines(string(token.Bytes)) {
				lines = append(lines, strings.TrimSpace(line))
			}
		}
	}
	return lines
}
