package source

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/helpers"
)

// renderTime returns the line that converts some siblings at render time.
func (c *converter) renderTime(nodes []*node, at field) string {
	first := nodes[0]
	pad := strings.Repeat(" ", first.indent())
	if len(nodes) == 1 && first.action != nil {
		return pad + c.pipedAction(first, at) + c.file.newline
	}
	site := c.newSite(nodes, at)
	fields, ok := dictOf(nodes)
	if site.IsValue = ok; !ok {
		fields, ok = textOf(nodes)
	}
	if !ok {
		fields, site.Column = c.capture(nodes, at), first.indent()
	}
	action := fmt.Sprintf("{{- %s | include %q | nindent %d }}", fields, c.use(site, first), first.indent())
	return pad + placeholder.Token(action) + c.file.newline
}

// pipedAction returns the action of some printed lines, with a helper in its pipeline.
func (c *converter) pipedAction(n *node, at field) string {
	action := c.file.Source(n.action)
	if !n.sharesLine && !n.action.TrimLeft {
		action = "{{- " + strings.TrimPrefix(action[len("{{"):], " ")
	}
	end := lastIndent.FindStringSubmatchIndex(action)
	gap := action[end[2]:end[3]]
	indent := n.indent()
	if !at.isList() {
		indent = (n.level + 1) / 2 // A guessed level is the key's own, which only items may share.
	}
	call := fmt.Sprintf("include %q |%snindent %d", c.use(c.newSite([]*node{n}, at), n), gap, indent)
	return placeholder.Token(action[:end[3]] + call + action[end[4]:])
}

var lastIndent = regexp.MustCompile(`\|(\s*)n?indent\s+\d+(\s*-?\}\})$`)

func (c *converter) newSite(nodes []*node, at field) helpers.Site {
	site := helpers.Site{Migration: c.Migration, Path: at.from}
	site.Keys, _ = keysOf(nodes)
	printsText := anyNode(nodes, func(n *node) bool { return n.kind == printedLines && n.encodedValue() == "" })
	site.FollowsField = printsText && nodes[0].kind != entry && nodes[0].at.followsField
	site.MayEndDocument = printsText && len(at.from) == 0
	return site
}

// use records that a helper converts a site, which begins at a node, and returns the helper's name.
func (c *converter) use(site helpers.Site, first *node) string {
	line := first.first.number
	for _, rule := range site.Unsupported() {
		finding := catalog.VariableValue.Findingf(
			"template actions may give %s, which a chart cannot convert as it renders", rule.From)
		finding.Line = line
		finding.Fix = fmt.Sprintf("Convert the object by hand. In %s, %s must be %s. %s",
			c.Migration.To, rule.To, rule.Change.Form, rule.Change.HandEdit)
		c.Findings = append(c.Findings, FieldFinding{Finding: finding})
		c.fail(errReported)
	}
	c.RenderTimeLines = append(c.RenderTimeLines, line)
	return c.helpers.Site(site)
}

// keysOf returns the sorted keys that some nodes may write, and whether they can write no others.
func keysOf(nodes []*node) (keys []string, known bool) {
	for _, n := range content(nodes) {
		if n.misnested || n.kind != block && (n.kind != entry || placeholder.In(n.key) || anyGuessed(n.children)) {
			return nil, false
		}
		if n.kind == entry {
			keys = append(keys, n.key)
		}
		inner, known := keysOf(n.inBranches())
		if !known {
			return nil, false
		}
		keys = append(keys, inner...)
	}
	slices.Sort(keys)
	return slices.Compact(keys), true
}

// isBareKey reports whether a node is a written-out key that has children, and nothing else on its line.
func isBareKey(n *node) bool {
	return n.kind == entry && n.value == "" && !placeholder.In(n.key) && len(n.children) > 0 &&
		!yamlComment.MatchString(n.first.masked)
}

// dictOf writes entries as a dict, if they hold nothing but values written as YAML.
func dictOf(nodes []*node) (string, bool) {
	dict := "dict"
	for _, n := range nodes {
		if !isBareKey(n) {
			return "", false
		}
		value := n.children[0].encodedValue()
		if value == "" || len(n.children) > 1 {
			inner, ok := dictOf(n.children)
			if !ok {
				return "", false
			}
			value = inner
		}
		dict += " " + strconv.Quote(n.key) + " " + operand(value)
	}
	return dict, true
}

// textOf writes an entry as a pipeline, if it holds nothing but what one action prints.
func textOf(nodes []*node) (string, bool) {
	n := nodes[0]
	if len(nodes) > 1 || !isBareKey(n) || len(n.children) > 1 {
		return "", false
	}
	inner := n.children[0]
	if inner.action == nil || inner.levelGuessed || len(inner.children) > 0 {
		return "", false
	}
	return fmt.Sprintf("%s | nindent 2 | print %q", inner.pipeline, n.key+":"), true
}

// capture moves lines into a named template, and returns the pipeline that renders them.
func (c *converter) capture(nodes []*node, at field) string {
	start, end := nodes[0].first.start, nodes[len(nodes)-1].last.end
	all, from, to := c.file.Actions, c.file.IndexFrom(start), c.file.IndexFrom(end)
	inside, after := usageOf(all[from:to]), usageOf(all[to:])
	for _, name := range slices.Concat(inside.assigned, inside.declared) {
		if name != "$_" && (slices.Contains(inside.assigned, name) || slices.Contains(after.free, name)) {
			c.fail(fmt.Errorf("fields that have to be converted at render time set %s, which other lines use", name))
		}
	}
	argument, opening, closing := inside.passScope(!rebindsDot(all[:from]))
	name := c.newName(nodes, at)
	head := fmt.Sprintf("{{/* Fields in their %s form. They are converted where they are included. */ -}}\n"+
		"{{- define %q }}\n%s", c.Migration.From, name, opening)
	newlines := strings.NewReplacer("\n", c.file.newline)
	c.Defines += newlines.Replace(head) + c.file.Text[start:end] + newlines.Replace(closing+"{{- end -}}\n")
	return fmt.Sprintf("include %q %s", name, argument)
}

func (c *converter) newName(nodes []*node, at field) string {
	name := c.Kind
	if keys, _ := keysOf(nodes); len(keys) > 0 && keys[0] != "spec" {
		name = keys[0]
	} else if len(at.from) > 0 && at.from.Last() != "spec" && at.from.Last() != fieldpath.Item {
		name = at.from.Last()
	}
	return c.opts.Names.Reserve(c.opts.Chart + "." + c.Migration.From + "." + name)
}
