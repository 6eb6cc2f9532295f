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

// maxKeysInName is how many fields a helper may be named after.
const maxKeysInName = 3

// renderTime returns the line that converts some siblings at render time.
func (c *converter) renderTime(nodes []*node, at field) string {
	first := nodes[0]
	pad := strings.Repeat(" ", first.indent())
	if len(nodes) == 1 && first.action != nil {
		return pad + c.pipedAction(first, at) + c.file.newline
	}
	fields, ok := dictOf(nodes)
	if !ok {
		fields, ok = textOf(nodes)
	}
	if !ok {
		fields = c.capture(nodes, at)
	}
	action := fmt.Sprintf("{{- %s | include %q | nindent %d }}", fields, c.site(nodes, at), first.indent())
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
	call := fmt.Sprintf("include %q |%snindent %d", c.site([]*node{n}, at), gap, indent)
	return placeholder.Token(action[:end[3]] + call + action[end[4]:])
}

var lastIndent = regexp.MustCompile(`\|(\s*)n?indent\s+\d+(\s*-?\}\})$`)

// site records that a helper has to convert some nodes, and returns the helper's name.
func (c *converter) site(nodes []*node, at field) string {
	site, line := helpers.Site{Migration: c.Migration, Path: at.from, IsList: at.isList()}, nodes[0].first.number
	site.Keys, _ = keysOf(nodes)
	for _, rule := range site.Unsupported() {
		finding := catalog.VariableValue.Findingf(
			"template actions may give %s, which a chart cannot convert as it renders", rule.From)
		finding.Line = line
		finding.Fix = fmt.Sprintf("Convert the object by hand. In %s, %s must be %s. %s",
			c.Migration.To, rule.To, rule.Change.Form, rule.Change.HandEdit)
		c.Findings = append(c.Findings, FieldFinding{Finding: finding})
		c.fail(errReported)
	}
	if len(site.Keys) > maxKeysInName {
		site.Keys = nil
	}
	c.Sites = append(c.Sites, site)
	c.RenderTimeLines = append(c.RenderTimeLines, line)
	c.NeedsHelpers = true
	return site.Name(c.opts.Chart)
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
	path := fieldpath.Path{c.Kind}
	if keys, _ := keysOf(nodes); len(keys) > 0 {
		path = append(path, keys[0])
	} else if len(at.from) > 0 {
		path = append(path, at.from.Last())
	}
	base := c.opts.Chart + "." + c.Migration.From + "." + path.String()
	name := base
	for i := 2; c.opts.Defined[name]; i++ {
		name = fmt.Sprintf("%s%d", base, i)
	}
	c.opts.Defined[name] = true
	return name
}
