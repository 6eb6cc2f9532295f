package source

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/report"
)

// holder is the key under which a branch is parsed, so that it keeps its indentation.
const holder = "branch"

// fragment converts a document, or one branch in it, and returns its masked text.
func (c *converter) fragment(nodes []*node, at place, isBranch bool) string {
	inner := content(nodes)
	if len(inner) == 0 {
		return c.verbatim(nodes)
	}
	var sheet sheet
	if len(at.from) > 0 {
		sheet.add(strings.Repeat(" ", at.column)+holder+":"+c.file.newline, inner[0].first.number)
	}
	c.write(&sheet, nodes, at)
	d, err := manifest.OpenMasked("", yamledit.Part{Text: sheet.text.String(), Line: 1}, c.file.layout)
	if c.fail(err) {
		return ""
	}
	root := d.Root
	if len(at.from) > 0 {
		root = yamledit.Get(root, holder)
	}
	if !c.rewrite(root, at, isBranch, sheet.numbers) {
		return ""
	}
	if len(root.Content) == 0 {
		return c.comments(nodes)
	}
	c.guardParents(root, false)
	masked, _, err := d.PrintMasked()
	if c.fail(err) {
		return ""
	}
	if len(at.from) > 0 {
		_, masked, _ = strings.Cut(masked, "\n")
		masked = realign(masked, inner[0].indent())
	}
	return c.fillHoles(masked)
}

func (c *converter) fail(err error) bool {
	c.err = cmp.Or(c.err, err)
	return c.err != nil
}

// rewrite runs the table on a node, inside a skeleton of its path.
func (c *converter) rewrite(root *yaml.Node, at place, isBranch bool, numbers []int) bool {
	object, migration := yamledit.Nest(at.from, root), c.Migration
	if isBranch {
		// The mapping that holds the branch gets its defaults once.
		migration = migration.Only(func(r *rules.Rule) bool { return r.Change != changes.Default || len(r.To) > len(at.to)+1 })
	}
	result := rewrite.Object(object, migration, rewrite.Options{Defer: c.deferValue})
	for _, dropped := range result.Dropped {
		if finding := manifest.DroppedFinding(dropped, ""); dropped.Rule.From[0] != "status" {
			result.Findings = append(result.Findings, finding)
		}
	}
	for _, finding := range result.Findings {
		finding.Line, finding.Column = numbers[min(max(finding.Line, 1), len(numbers))-1], 0
		finding.Message, finding.Fix = placeholder.Restore(finding.Message), placeholder.Restore(finding.Fix)
		if finding.Rule == catalog.VariableValue.Name {
			c.fail(errors.New(finding.Message))
		} else if c.Findings = append(c.Findings, finding); finding.Severity == report.Error {
			c.fail(errStuck)
		}
	}
	for _, step := range at.to {
		if items := yamledit.Items(object); step == fieldpath.Item && len(items) > 0 {
			object = items[0]
		} else {
			object = yamledit.Get(object, step)
		}
	}
	if object == nil {
		root.Content = nil
	} else if object != root {
		root.Content = object.Content
	}
	return c.err == nil
}

// sheet is masked YAML, with the template's line for each of its own.
type sheet struct {
	text    strings.Builder
	numbers []int
}

func (s *sheet) add(masked string, number int) {
	s.text.WriteString(masked)
	s.numbers = append(s.numbers, number)
}

// write puts nodes on a sheet, with a hole for each part that is not YAML.
func (c *converter) write(s *sheet, nodes []*node, at place) {
	indent := 0
	if inner := content(nodes); len(inner) > 0 {
		indent = inner[0].indent()
	}
	standIn := func(n *node, masked string) {
		h := hole{text: masked, indent: indent, stands: forEntries}
		if at.isList() || at.chart().ScalarEntries {
			h.stands = forItems
		}
		line := c.newHole(h) + ": x"
		if names := namesIn(n); at.chart().ScalarEntries && len(names) > 0 {
			line = quote(names[0]) + ": " + strings.TrimSuffix(line, ": x")
		} else if at.isList() {
			line = "- " + strings.TrimSuffix(line, ": x")
		}
		s.add(strings.Repeat(" ", indent)+line+c.file.newline, n.first.number)
	}
	for i := 0; i < len(nodes); i++ {
		switch n := nodes[i]; {
		case n.run > 0:
			standIn(n, c.late(nodes[i:i+n.run], at))
			i += n.run - 1
		case n.kind == filler:
			s.add(maskFiller(n.first), n.first.number)
		case n.kind == block:
			standIn(n, c.block(n, at))
		case n.kind == statement, n.kind == splice, placeholder.In(n.key) && isDynamic(n):
			standIn(n, c.verbatim(nodes[i:i+1]))
		case n.guard != "":
			standIn(n, c.guarded(n, at))
		default:
			c.writeEntry(s, n)
		}
	}
}

func (c *converter) writeEntry(s *sheet, n *node) {
	if n.kind == entry {
		c.written = append(c.written, n)
	}
	hasOwnLine := len(n.children) == 0 || !n.children[0].sharesLine
	switch {
	case n.opened && (hasOwnLine || n.kind == item):
		if hasOwnLine {
			s.add(n.first.masked, n.first.number)
		}
		c.write(s, n.children, n.at)
	case isDynamic(n):
		value := c.verbatim([]*node{n})[n.valueAt:]
		if first := n.children; n.opened && first[0].run > 0 {
			value = strings.Replace(value, placeholder.Token(c.file.Source(first[0].action)), c.piped(first[0], n.at), 1)
		}
		s.add(n.first.masked[:n.valueAt]+" "+c.newHole(hole{text: value, indent: n.indent(), stands: forValue})+c.file.newline, n.first.number)
	default:
		for _, l := range c.linesOf([]*node{n}) {
			s.add(l.masked, l.number)
		}
	}
}

// guarded returns an entry inside an if.
func (c *converter) guarded(n *node, parent place) string {
	c.written = append(c.written, n)
	body := c.verbatim([]*node{n})
	if parent.chart().ScalarEntries {
		argument := *n
		argument.guard = ""
		body = c.fragment([]*node{&argument}, parent, true)
	}
	control := func(action string) string {
		return strings.Repeat(" ", n.indent()) + placeholder.Token(action) + c.file.newline
	}
	return control("{{- if "+n.guard+" }}") + body + control("{{- end }}")
}

func (c *converter) block(n *node, at place) string {
	var b strings.Builder
	for _, a := range n.arms {
		b.WriteString(a.opener.masked + c.fragment(a.nodes, at.inside(a.opener), true))
	}
	return b.String() + n.last.masked
}

func (c *converter) linesOf(nodes []*node) []*line {
	if len(nodes) == 0 {
		return nil
	}
	return c.file.lines[c.file.indexOfLine(nodes[0].first) : c.file.indexOfLine(nodes[len(nodes)-1].last)+1]
}

func (c *converter) verbatim(nodes []*node) string {
	var b strings.Builder
	for _, l := range c.linesOf(nodes) {
		b.WriteString(l.masked)
	}
	return b.String()
}

// comments returns what is left of a branch whose fields were all dropped.
func (c *converter) comments(nodes []*node) string {
	var b strings.Builder
	for _, l := range c.linesOf(nodes) {
		if !l.hasContent() {
			b.WriteString(l.masked)
		} else if remark.MatchString(l.masked) {
			b.WriteString(l.masked[:l.indent] + "# " + l.masked[l.indent:])
		}
	}
	return b.String()
}

func quote(text string) string { return strconv.Quote(text) }
