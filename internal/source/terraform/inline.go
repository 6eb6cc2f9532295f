package terraform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/template"
	"github.com/capi-migrate/capi-migrate/internal/source/terraform/object"
	"github.com/capi-migrate/capi-migrate/internal/source/view"
)

// isManifest reports whether an expression is an object, or a string with the text of some.
func isManifest(n hclsyntax.Node) bool {
	switch e := n.(type) {
	case *hclsyntax.ObjectConsExpr:
		return object.Is(e)
	case *hclsyntax.TemplateExpr:
		return e.Range().End.Line > e.Range().Start.Line && hasLiteral(e, "apiVersion")
	}
	return false
}

func hasLiteral(e *hclsyntax.TemplateExpr, word string) (found bool) {
	_ = hclsyntax.VisitAll(e, func(n hclsyntax.Node) hcl.Diagnostics { // The function has none to return.
		part, ok := n.(*hclsyntax.LiteralValueExpr)
		found = found || ok && strings.Contains(literal(part.Val).single(), word)
		return nil
	})
	return found
}

// manifestsIn returns those that are in no other, in the order of the text, and the arguments of the
// functions that alter them.
func manifestsIn(f *workspace.File) (outermost []hclsyntax.Node, isAltered map[hclsyntax.Node]bool) {
	file, problems := hclsyntax.ParseConfig([]byte(f.Text), f.Name, hcl.InitialPos)
	if problems.HasErrors() {
		return nil, nil // The search of its lines finds what is old.
	}
	var all []hclsyntax.Node
	isAltered = map[hclsyntax.Node]bool{}
	_ = hclsyntax.VisitAll(file.Body.(*hclsyntax.Body), func(n hclsyntax.Node) hcl.Diagnostics { // As above.
		if isManifest(n) {
			all = append(all, n)
		}
		if call, ok := n.(*hclsyntax.FunctionCallExpr); ok && alters(call.Name) {
			for _, argument := range call.Args {
				isAltered[argument] = true
			}
		}
		return nil
	})
	slices.SortStableFunc(all, func(a, b hclsyntax.Node) int {
		return cmp.Compare(a.Range().Start.Byte, b.Range().Start.Byte)
	})
	end := 0
	for _, n := range all {
		if n.Range().Start.Byte >= end {
			outermost, end = append(outermost, n), n.Range().End.Byte
		}
	}
	return outermost, isAltered
}

// convertConfig converts the manifests that are written in a configuration.
func (r *Run) convertConfig(f *workspace.File) manifest.Result {
	manifests, isAltered := manifestsIn(f)
	objects := map[hclsyntax.Node]*object.Object{}
	var peers []view.View
	for _, n := range manifests {
		if e, ok := n.(*hclsyntax.ObjectConsExpr); ok {
			objects[n] = object.Read(r.plan.Migrations, f.Text, e)
			peers = append(peers, objects[n].View)
		}
	}
	whole := view.Patchwork{File: f.Text}
	var rewritten []lineSpan
	addedLines := 0
	for _, n := range manifests {
		start, end := n.Range().Start.Byte, n.Range().End.Byte
		var result manifest.Result
		if o := objects[n]; o != nil {
			result = o.Convert(r.plan, f, peers)
			result.Findings = append(result.Findings, o.Check(r.plan.Migrations, f, r.Check)...)
		} else {
			result, start, end = r.convertHeredoc(f, n.Range())
		}
		if len(result.Objects) == 0 {
			continue
		}
		original := f.Text[start:end]
		result = r.decide(r.managedInline(f, n.Range(), isAltered[n]), result, original)
		lines := strings.Count(result.Text, "\n")
		if objects[n] != nil && result.Text != original {
			first := n.Range().Start.Line + addedLines
			rewritten = append(rewritten, lineSpan{first - 1, first + lines})
		}
		addedLines += lines - strings.Count(original, "\n")
		whole.Add(start, end, result)
	}
	result := whole.Result()
	result.Text = format(result.Text, rewritten)
	return result
}

// lineSpan counts from 0, and ends before its last.
type lineSpan struct{ first, last int }

// format lays some lines out as `terraform fmt` does.
func format(text string, spans []lineSpan) string {
	if len(spans) == 0 {
		return text
	}
	lines := strings.SplitAfter(text, "\n")
	formatted := strings.SplitAfter(string(hclwrite.Format([]byte(text))), "\n")
	for _, s := range spans {
		copy(lines[s.first:s.last], formatted[s.first:s.last])
	}
	return strings.Join(lines, "")
}

// convertHeredoc returns the result for the lines of its body, and their offsets. It finds nothing in one
// that is not YAML, such as a script, which is searched like any other text.
func (r *Run) convertHeredoc(f *workspace.File, at hcl.Range) (result manifest.Result, start, end int) {
	source := strings.TrimRight(f.Text[at.Start.Byte:at.End.Byte], "\r\n")
	body := view.Excerpt{
		Start: at.Start.Byte + strings.IndexByte(source, '\n') + 1,
		End:   at.Start.Byte + strings.LastIndexByte(source, '\n') + 1,
	}
	body.Margin = marginOf(f.Text[body.Start:body.End])
	text, isRegular := body.Text(f.Text)
	if !strings.HasPrefix(source, "<<") || !isRegular || !template.Terraform.IsYAML(text) {
		return manifest.Result{}, body.Start, body.Start
	}
	result = template.Terraform.Convert(r.plan, f, text, at.Start.Line+1, r.Check)
	result.Text = body.Indent(result.Text)
	return result, body.Start, body.End
}

// marginOf returns the indentation that all lines have.
func marginOf(text string) string {
	margin, isFirst := "", true
	for line := range strings.Lines(text) {
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		if strings.TrimSpace(line) != "" && (isFirst || len(indent) < len(margin)) {
			margin, isFirst = indent, false
		}
	}
	return margin
}

// managedInline has one use at least.
func (r *Run) managedInline(f *workspace.File, at hcl.Range, isAltered bool) managed {
	m := newManaged(f, r.evaluation().ofInline[inlinePlace{f.Path, at.Start.Byte}])
	if len(m.uses) > 0 && (!m.isDoubtful() || !r.plan.Silences(catalog.TerraformMayApply, f.Text)) {
		return m
	}
	u := unknownUse(f.Path, at)
	if isAltered || len(m.uses) > 0 && m.uses[0].share == altered {
		u.share = altered
	}
	m.uses = []use{u}
	return m
}

// decide keeps a manifest's conversion if the user has asked for it, and if its resources are known.
func (r *Run) decide(m managed, result manifest.Result, original string) manifest.Result {
	m.objects, m.isChanged, m.inline = result.Objects, result.Text != original, original
	m.isWritten = r.Convert && m.canBeWritten()
	r.managed = append(r.managed, m)
	if !m.isWritten {
		return view.Leave(result, original)
	}
	return result
}
