// Package view converts objects that are written in another syntax, or inside one. The source shows them as
// plain YAML, with a ${variable} for each of its expressions. That view is converted and proved like a
// clusterctl template, and the source writes the result back in its own syntax.
package view

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/diff"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass"
	"github.com/capi-migrate/capi-migrate/report"
)

// View is a stream of YAML documents that stands for some of a file.
type View struct {
	Text string
	// Lines holds, for each line of the text, the line of the file that it stands for.
	Lines       []int
	Expressions Expressions
}

// Expressions holds the text of each expression, by its variable.
type Expressions map[string]string

// VariableStart begins each variable.
const VariableStart = "${expression_"

// Variable returns the one that stands for an expression. It is the same in every view, so that a
// reference still finds what it names.
func (e Expressions) Variable(expression string) string {
	sum := sha256.Sum256([]byte(expression))
	variable := fmt.Sprintf("%s%x}", VariableStart, sum[:8])
	e[variable] = expression
	return variable
}

// constantEnd follows the variable of an expression that is never empty.
const constantEnd = "_constant"

// Constant is [Expressions.Variable] for an expression that always prints the same text.
func (e Expressions) Constant(expression string) string { return e.Variable(expression) + constantEnd }

// Replace passes each variable's expression through one function, and the text between them through another.
func (e Expressions) Replace(text string, literal, expression func(string) string) string {
	var b strings.Builder
	for done, at := 0, 0; ; at += len(VariableStart) {
		next := strings.Index(text[at:], VariableStart)
		if next < 0 {
			return b.String() + literal(text[done:])
		}
		at += next
		variable := text[at : at+strings.IndexByte(text[at:], '}')+1]
		if written, ok := e[variable]; ok {
			b.WriteString(literal(text[done:at]) + expression(written))
			done = len(text) - len(strings.TrimPrefix(text[at+len(variable):], constantEnd))
		}
	}
}

// Restore puts the expressions back.
func (e Expressions) Restore(text string) string {
	return e.Replace(text, strings.Clone, strings.Clone)
}

// In returns the expressions in a text.
func (e Expressions) In(text string) (found []string) {
	e.Replace(text, strings.Clone, func(expression string) string {
		found = append(found, expression)
		return ""
	})
	return found
}

// Convert converts the objects in a view of a file. The result's text is that of the view, and all else is
// in the terms of the file. A ClusterClass finds its templates in the view, in its peers and in plain files.
func (v View) Convert(p *plan.Plan, f *workspace.File, peers ...View) manifest.Result {
	// The file's own name would tell of its language, which the view is not in.
	result := manifest.Convert(p.Migrations, "", v.Text, manifest.Options{})
	isClass := func(o manifest.Outcome) bool { return o.Kind == capi.ClassKind && o.State != manifest.NotConverted }
	if slices.ContainsFunc(result.Objects, isClass) {
		convertClasses(p, f, v.Text, &result, peers)
	}
	result.Findings = v.Place(f, result.Findings)
	for i := range result.Objects {
		o := &result.Objects[i]
		o.Object, o.Line, o.Column = v.object(o.Object), v.line(o.Line), 0
	}
	return result
}

func convertClasses(p *plan.Plan, f *workspace.File, before string, result *manifest.Result, peers []View) {
	var sources []clusterclass.Source
	for _, peer := range peers {
		sources = append(sources, clusterclass.Source{Name: f.Name, Text: peer.Text})
	}
	paths := map[string]string{}
	for _, other := range p.Files {
		if other != f && !manifest.IsUneditable(other.Name, other.Original) {
			sources = append(sources, clusterclass.Source{Name: other.Name, Text: other.Original, LastResort: true})
			paths[other.Name] = other.Path
		}
	}
	classes := clusterclass.Convert(f.Name, result.Text, clusterclass.NewLibrary(p.Migrations, sources...))
	origins := diff.Origins(before, result.Text)
	for _, finding := range classes.Findings {
		finding.Line = origins[min(max(finding.Line, 1), len(origins))-1]
		result.Findings = append(result.Findings, finding)
	}
	for _, name := range classes.TemplateSources {
		if path, isOther := paths[name]; isOther && classes.Text != result.Text {
			p.Tie(f.Path, path)
		}
	}
	result.Text = classes.Text
}

// Place turns findings about the view into findings about the file.
func (v View) Place(f *workspace.File, findings []report.Finding) []report.Finding {
	for i := range findings {
		finding := &findings[i]
		finding.File, finding.Line, finding.Column = f.Name, v.line(finding.Line), 0
		finding.Message, finding.Fix = v.Expressions.Restore(finding.Message), v.Expressions.Restore(finding.Fix)
		finding.Object = v.object(finding.Object)
	}
	return findings
}

func (v View) line(number int) int { return v.Lines[min(max(number, 1), len(v.Lines))-1] }

func (v View) object(o report.Object) report.Object {
	restore := v.Expressions.Restore
	o.APIVersion, o.Kind = restore(o.APIVersion), restore(o.Kind)
	o.Namespace, o.Name = restore(o.Namespace), restore(o.Name)
	return o
}

// Checker reports the old fields of an object that has the new version.
type Checker func(*rules.Set, manifest.Object) []report.Finding

// Check runs a checker on each object of the view.
func (v View) Check(migrations *rules.Set, f *workspace.File, check Checker) (findings []report.Finding) {
	for _, part := range yamledit.Split(v.Text) {
		d, err := manifest.Open(f.Name, part, yamledit.Layout{})
		if err != nil {
			continue
		}
		for _, o := range manifest.Objects(migrations, d.Root) {
			for _, finding := range check(migrations, o) {
				findings = append(findings, d.Place(finding, o.Object, nil))
			}
		}
	}
	return v.Place(f, findings)
}

// IsUnreadable reports whether a result is that of a text which is not YAML.
func IsUnreadable(result manifest.Result) bool {
	return slices.ContainsFunc(result.Findings, func(f report.Finding) bool {
		return f.Rule == catalog.ParseError.Name || f.Rule == catalog.UnsupportedTemplate.Name
	})
}

// Leave takes a conversion back. Only its errors remain.
func Leave(result manifest.Result, original string, causes ...report.Finding) manifest.Result {
	left := manifest.Result{Text: original, Objects: slices.Clone(result.Objects)}
	for i, o := range left.Objects {
		if o.State == manifest.Converted {
			left.Objects[i].State = manifest.NotConverted
		}
	}
	left.Findings = slices.DeleteFunc(slices.Concat(result.Findings, causes), func(f report.Finding) bool {
		return f.Severity != report.Error
	})
	return left
}

// ByHand gives the hand edits for the old objects in a stream of documents, which need not parse.
func ByHand(migrations *rules.Set, text string) string {
	var all []string
	for _, part := range yamledit.Split(text) {
		for _, o := range manifest.ScanOld(migrations, part.Text) {
			if m := migrations.For(o.APIVersion, o.Kind); m != nil {
				if edits := manifest.HandEdits(m, part.Text); !slices.Contains(all, edits) {
					all = append(all, edits)
				}
			}
		}
	}
	return strings.Join(all, "\n")
}
