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

// holderKey is the key under which a branch is parsed, so that it keeps its indentation.
const holderKey = "branch"

// fragment converts a document, or one branch in it, and returns its masked text.
func (c *converter) fragment(nodes []*node, at field, isBranch bool) string {
	inner := content(nodes)
	if len(inner) == 0 {
		return c.verbatim(nodes...)
	}
	var input maskedYAML
	if len(at.from) > 0 {
		input.add(strings.Repeat(" ", at.column)+holderKey+":"+c.file.newline, inner[0].first.number)
	}
	c.write(&input, nodes, at)
	d, err := manifest.OpenMasked("", yamledit.Part{Text: input.text.String(), Line: 1}, c.file.layout)
	if c.fail(err) {
		return ""
	}
	root := d.Root
	if len(at.from) > 0 {
		root = yamledit.Get(root, holderKey)
	}
	if !c.rewrite(root, at, isBranch, input.numbers) {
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
	return c.fillStandIns(masked)
}

func (c *converter) fail(err error) bool {
	c.err = cmp.Or(c.err, err)
	return c.err != nil
}

// rewrite applies the rules to a node, inside a skeleton of its path.
func (c *converter) rewrite(root *yaml.Node, at field, isBranch bool, numbers []int) bool {
	object, migration := yamledit.Nest(at.from, root), c.Migration
	if isBranch {
		// The mapping that holds the branch gets its defaults once.
		migration = migration.Only(func(r *rules.Rule) bool {
			return r.Change != changes.Default || len(r.To) > len(at.to)+1
		})
	}
	fields := FieldIndex{}
	fields.add(object, nil)
	result := rewrite.Object(object, migration, rewrite.Options{Defer: c.pipeValue})
	for _, dropped := range result.Dropped {
		if dropped.Rule.From[0] != "status" {
			result.Findings = append(result.Findings, manifest.DroppedFinding(dropped, ""))
		}
	}
	for _, f := range result.Findings {
		finding := fields.Locate(f)
		finding.Line, finding.Column = numbers[min(max(f.Line, 1), len(numbers))-1], 0
		finding.Message, finding.Fix = placeholder.Restore(f.Message), placeholder.Restore(f.Fix)
		if f.Rule == catalog.VariableValue.Name {
			c.fail(errors.New(finding.Message)) // At render time the value is known.
			continue
		}
		c.Findings = append(c.Findings, finding)
		if f.Severity == report.Error {
			c.fail(errReported)
		}
	}
	holder := at.to
	if at.into != nil {
		holder = at.into
	}
	for _, step := range holder {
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

// maskedYAML is the input of the YAML parser. numbers holds the template's line for each of its own.
type maskedYAML struct {
	text    strings.Builder
	numbers []int
}

func (s *maskedYAML) add(masked string, number int) {
	s.text.WriteString(masked)
	s.numbers = append(s.numbers, number)
}

// write adds nodes to masked YAML, with a stand-in for each part that is not YAML.
func (c *converter) write(s *maskedYAML, nodes []*node, at field) {
	indent := 0
	if inner := content(nodes); len(inner) > 0 {
		indent = inner[0].indent()
	}
	add := func(n *node, masked string) {
		var line string
		switch {
		case at.change().IsArgumentList && len(namesIn(n)) > 0:
			// Under its first name, the part is sorted into its place.
			line = strconv.Quote(namesIn(n)[0]) + ": " + c.newStandIn(standIn{masked, indent, forItems})
		case at.isList():
			line = "- " + c.newStandIn(standIn{masked, indent, forItems})
		case at.change().IsArgumentList:
			line = c.newStandIn(standIn{masked, indent, forItems}) + ": x"
		default:
			line = c.newStandIn(standIn{masked, indent, forEntries}) + ": x"
		}
		s.add(strings.Repeat(" ", indent)+line+c.file.newline, n.first.number)
	}
	for i := 0; i < len(nodes); i++ {
		switch n := nodes[i]; {
		case n.renderTimeRun > 0:
			add(n, c.renderTime(nodes[i:i+n.renderTimeRun], at))
			i += n.renderTimeRun - 1
		case n.kind == blankOrComment:
			s.add(maskComment(n.first), n.first.number)
		case n.into != nil:
			c.writeBelow(s, n, at)
		case n.unwrapped:
			c.write(s, n.inBranches(), at)
		case len(n.pieces) > 1:
			for _, piece := range n.pieces {
				add(piece, c.block(piece, at))
			}
		case n.kind == block:
			add(n, c.block(n, at))
		case n.kind == statement, n.kind == printedLines,
			placeholder.In(n.key) && isDynamic(n) && !at.change().IsArgumentList:
			add(n, c.verbatim(n))
		case n.guard != "":
			add(n, c.guarded(n, at))
		default:
			c.writeEntry(s, n)
		}
	}
}

func (c *converter) writeEntry(s *maskedYAML, n *node) {
	if n.kind == entry {
		c.written = append(c.written, n)
	}
	hasOwnLine := len(n.children) == 0 || !n.children[0].sharesLine
	switch {
	case n.ranged != "":
		token := c.newStandIn(standIn{text: c.argumentRange(n), indent: n.indent(), role: forValue})
		s.add(n.first.masked[:n.valueAt]+" "+token+c.file.newline, n.first.number)
	case n.descend && (hasOwnLine || n.kind == item):
		if hasOwnLine {
			s.add(n.first.masked, n.first.number)
		}
		c.write(s, n.children, n.at)
	case isDynamic(n):
		value := c.verbatim(n)[n.valueAt:]
		if n.descend && n.children[0].renderTimeRun > 0 {
			action := placeholder.Token(c.file.Source(n.children[0].action))
			value = strings.Replace(value, action, c.pipedAction(n.children[0], n.at), 1)
		}
		token := c.newStandIn(standIn{text: value, indent: n.indent(), role: forValue})
		s.add(n.first.masked[:n.valueAt]+" "+token+c.file.newline, n.first.number)
	default:
		for _, l := range c.file.linesOf(n) {
			s.add(l.masked, l.number)
		}
	}
}

// writeBelow adds a block or a guarded entry under the key of its first field, which the rules then move.
func (c *converter) writeBelow(s *maskedYAML, n *node, at field) {
	at.into = n.into
	text, condition, isIf := "", n.guard, true
	if n.kind == block {
		text, condition, isIf = c.block(n, at), n.condition(), n.isPlainIf()
	} else {
		text = c.guarded(n, at)
	}
	role := forField
	if isIf {
		role = forGuardedField
	}
	token := c.newStandIn(standIn{text, n.indent(), role})
	if condition != "" {
		c.emptyTests[token] = condition
	}
	s.add(strings.Repeat(" ", n.indent())+n.entries()[0].key+": "+token+c.file.newline, n.first.number)
}

// guarded returns an entry inside an if.
func (c *converter) guarded(n *node, parent field) string {
	body, guard, into := c.verbatim(n), n.guard, n.into
	if n.descend || n.at.step != nil {
		n.guard, n.into = "", nil
		body = c.fragment([]*node{n}, parent, true)
		n.guard, n.into = guard, into
	} else {
		c.written = append(c.written, n)
	}
	control := func(action string) string {
		return strings.Repeat(" ", n.indent()) + placeholder.Token(action) + c.file.newline
	}
	return control("{{- if "+n.guard+" }}") + body + control("{{- end }}")
}

func (c *converter) block(n *node, at field) string {
	var b strings.Builder
	for _, branch := range n.branches {
		b.WriteString(branch.opener.masked + c.fragment(branch.nodes, at.inside(branch.opener), true))
	}
	return b.String() + n.last.masked
}

func (f *File) linesOf(nodes ...*node) []*line {
	if len(nodes) == 0 {
		return nil
	}
	return f.lines[f.indexOfLine(nodes[0].first) : f.indexOfLine(nodes[len(nodes)-1].last)+1]
}

func (c *converter) verbatim(nodes ...*node) string {
	var b strings.Builder
	for _, l := range c.file.linesOf(nodes...) {
		b.WriteString(l.masked)
	}
	return b.String()
}

// comments returns the comments of a branch whose fields were all dropped.
func (c *converter) comments(nodes []*node) string {
	var b strings.Builder
	for _, l := range c.file.linesOf(nodes...) {
		if !l.hasContent() {
			b.WriteString(l.masked)
		} else if yamlComment.MatchString(l.masked) {
			b.WriteString(l.masked[:l.indent] + "# " + l.masked[l.indent:])
		}
	}
	return b.String()
}
