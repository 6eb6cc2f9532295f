// Package template converts YAML that is a text template in Jinja or in Terraform's language.
//
// The view has a variable for each expression, and none of the lines that hold only tags:
//
//	spec:                               spec:
//	{% if paused %}                       paused: true
//	  paused: true                        clusterName: ${expression_1f…}
//	{% endif %}
//	  clusterName: {{ name }}
//
// Once that is converted, each tag is put back between the lines that it stood between. The verifier then
// compares the two templates with each branch taken and not taken. A field that has moved into or out of a
// block fails there, and the template is left as it is.
package template

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/view"
	"github.com/capi-migrate/capi-migrate/report"
)

// Language is a template language.
type Language struct {
	// split cuts a text into pieces, which joined give the text again.
	split func(text string) ([]piece, error)
	// wording adapts the fixes, which are written for clusterctl's variables.
	wording *strings.Replacer
}

// role is what a piece of a template does.
type role int

const (
	literal role = iota
	expression
	comment
	// statement prints nothing, but changes what later expressions mean.
	statement
	opensIf
	opensLoop
	// opensScope begins a block that is always rendered once.
	opensScope
	// opensBranch is an elif, and opensElse an else.
	opensBranch
	opensElse
	closes
)

func (r role) opens() bool { return r == opensIf || r == opensLoop || r == opensScope }

type piece struct {
	role role
	text string
	// eatsIndent is set on a tag that strips the indentation of the line below it.
	eatsIndent bool
}

// tag is a piece that stands on a line of its own, or with other tags.
type tag struct {
	piece
	// written is its whole line. It is empty for all but the first tag on one.
	written string
	// line is the tag's own in the file. above counts the lines of the view above it.
	line, above int
}

// Template is a parsed template.
type Template struct {
	view.View
	language Language
	source   string
	tags     []tag
}

// refusal is why a template cannot be converted.
type refusal struct {
	// line is 0 where the cause has no place.
	line   int
	reason string
}

func (r *refusal) Error() string { return r.reason }

func refuse(line int, format string, args ...any) error {
	return &refusal{line, fmt.Sprintf(format, args...)}
}

// Convert converts a template that begins on a line of a file. check may be nil.
func (l Language) Convert(p *plan.Plan, f *workspace.File, text string, line int, check view.Checker) manifest.Result {
	t, err := l.parse(text, line)
	result := manifest.Result{}
	if err == nil {
		result, err = t.convert(p, f)
	}
	if err != nil {
		result = leave(p, f, text, line, result, err)
	}
	if check != nil && t != nil {
		result.Findings = append(result.Findings, t.Check(p.Migrations, f, check)...)
	}
	return result
}

func (t *Template) convert(p *plan.Plan, f *workspace.File) (manifest.Result, error) {
	var peers []view.View
	if len(t.tags) == 0 {
		peers = append(peers, t.View) // With blocks, the view is only one of the forms that it takes.
	}
	result := t.Convert(p, f, peers...)
	if view.IsUnreadable(result) {
		cause := result.Findings[0]
		return manifest.Result{}, refuse(cause.Line, "without its tags, %s", cause.Message)
	}
	for i, finding := range result.Findings {
		result.Findings[i].Fix = t.language.wording.Replace(finding.Fix)
		if t.isSetInEachBranch(finding) {
			result.Findings[i].Fix = "If a block chooses between two values, write the field once, " +
				"with the choice as its value. Otherwise: " + result.Findings[i].Fix
		}
	}
	if result.Text == t.Text {
		result.Text = t.source
		return result, nil
	}
	converted := &Template{View: view.View{Text: result.Text, Expressions: t.Expressions}}
	converted.tags = t.placeTags(result.Text)
	if err := t.checkLayout(converted); err != nil {
		return result, err
	}
	if err := t.prove(p.Migrations, converted); err != nil {
		return result, err
	}
	result.Text = converted.print()
	return result, nil
}

// isSetInEachBranch reports whether a finding may be about a field that the view has once for each branch.
func (t *Template) isSetInEachBranch(f report.Finding) bool {
	return (f.Rule == catalog.DuplicateArgument.Name || f.Rule == catalog.InvalidValue.Name) &&
		slices.ContainsFunc(t.tags, func(tag tag) bool { return tag.role == opensBranch || tag.role == opensElse })
}

// leave keeps a template as it is, with the hand edits for its old objects.
func leave(p *plan.Plan, f *workspace.File, text string, line int, result manifest.Result, err error) manifest.Result {
	if len(result.Objects) == 0 {
		result.Objects = manifest.ScanOld(p.Migrations, text)
		for i := range result.Objects {
			result.Objects[i].Line += line - 1
		}
	}
	i := slices.IndexFunc(result.Objects, func(o manifest.Outcome) bool { return o.State != manifest.Current })
	if i < 0 {
		return manifest.Result{Text: text, Objects: result.Objects}
	}
	finding := catalog.UnsupportedTemplate.Findingf("the template cannot be converted: %v", err)
	if r, ok := errors.AsType[*refusal](err); ok && r.line > 0 {
		finding.Message += fmt.Sprintf(" (line %d)", r.line)
	}
	finding.File, finding.Line, finding.Object = f.Name, result.Objects[i].Line, result.Objects[i].Object
	if finding.Fix = view.ByHand(p.Migrations, text); finding.Fix == "" {
		finding.Fix = "Write the objects' versions out, and convert again."
	}
	return view.Leave(result, text, finding)
}

// print returns the template's text.
func (t *Template) print() string {
	var b strings.Builder
	lines, done := slices.Collect(strings.Lines(t.Text)), 0
	for _, tag := range t.tags {
		b.WriteString(strings.Join(lines[done:tag.above], "") + tag.written)
		done = tag.above
	}
	b.WriteString(strings.Join(lines[done:], ""))
	text := b.String()
	for variable, written := range t.Expressions {
		if strings.HasPrefix(written, jinjaComment) {
			text = strings.ReplaceAll(text, "#"+variable, variable)
		}
	}
	return t.Expressions.Restore(text)
}

// IsYAML reports whether a text is a template whose view parses.
func (l Language) IsYAML(text string) bool {
	t, err := l.parse(text, 1)
	return err == nil && isYAML(t.Text)
}

// isYAML reports whether a text parses as it stands.
func isYAML(text string) bool {
	return !slices.ContainsFunc(yamledit.Split(text), func(part yamledit.Part) bool {
		_, err := manifest.Open("", part, yamledit.Layout{})
		return err != nil
	})
}
