package source

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/helpers"
)

// mostKeys is how many fields a helper may be named after.
const mostKeys = 3

// late returns the line that converts some siblings at render time.
func (c *converter) late(nodes []*node, at place) string {
	first := nodes[0]
	pad := strings.Repeat(" ", first.indent())
	if len(nodes) == 1 && first.action != nil {
		return pad + c.piped(first, at) + c.file.newline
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

// piped returns a splice's action with a helper in its pipeline.
func (c *converter) piped(n *node, at place) string {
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

func (c *converter) site(nodes []*node, at place) string {
	site := helpers.Site{Migration: c.Migration, Path: at.from, IsList: at.isList()}
	site.Keys, _ = keysOf(nodes)
	for _, rule := range site.Unsupported() {
		finding := catalog.VariableValue.Findingf("a template action may give %s, and the chart cannot make it %s as it renders",
			rule.From, rule.Change.Form)
		finding.Line = nodes[0].first.number
		finding.Fix = fmt.Sprintf("Convert the object by hand, and give %s its %s form. %s", rule.To, c.Migration.To, rule.Change.HandEdit)
		c.Findings = append(c.Findings, finding)
		c.fail(errStuck)
	}
	if len(site.Keys) > mostKeys {
		site.Keys = nil
	}
	c.Sites, c.Late, c.NeedsHelpers = append(c.Sites, site), append(c.Late, nodes[0].first.number), true
	return site.Name(c.names.Chart)
}

func keysOf(nodes []*node) (keys []string, known bool) {
	for _, n := range content(nodes) {
		if n.irregular || n.kind != block && (n.kind != entry || placeholder.In(n.key) || anyGuessed(n.children)) {
			return nil, false
		}
		if n.kind == entry {
			keys = append(keys, n.key)
		}
		for _, a := range n.arms {
			inner, known := keysOf(a.nodes)
			if !known {
				return nil, false
			}
			keys = append(keys, inner...)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys), true
}

// dictOf writes entries as a dict, if they hold nothing but values written as YAML.
func dictOf(nodes []*node) (string, bool) {
	dict := "dict"
	for _, n := range nodes {
		if n.kind != entry || n.value != "" || placeholder.In(n.key) || len(n.children) == 0 || remark.MatchString(n.first.masked) {
			return "", false
		}
		value := unwrap(encoded, n.children[0].pipeline)
		if value == "" || len(n.children) > 1 {
			inner, ok := dictOf(n.children)
			if !ok {
				return "", false
			}
			value = inner
		}
		dict += " " + quote(n.key) + " " + operand(value)
	}
	return dict, true
}

// textOf writes an entry as a pipeline, if it holds nothing but what one action prints.
func textOf(nodes []*node) (string, bool) {
	n := nodes[0]
	if len(nodes) > 1 || n.kind != entry || n.value != "" || placeholder.In(n.key) || len(n.children) != 1 {
		return "", false
	}
	inner := n.children[0]
	if inner.action == nil || inner.guessed || len(inner.children) > 0 || remark.MatchString(n.first.masked) {
		return "", false
	}
	return fmt.Sprintf("%s | nindent 2 | print %q", inner.pipeline, n.key+":"), true
}

// capture moves lines into a named template, and returns the pipeline that renders them.
func (c *converter) capture(nodes []*node, at place) string {
	lines := c.linesOf(nodes)
	start, end := lines[0].start, lines[len(lines)-1].end
	all := c.file.Actions
	from, _ := slices.BinarySearchFunc(all, start, func(a *gotemplate.Action, offset int) int { return a.Start - offset })
	to, _ := slices.BinarySearchFunc(all, end, func(a *gotemplate.Action, offset int) int { return a.Start - offset })
	inside, after := usageOf(all[from:to]), usageOf(all[to:])
	for _, name := range slices.Concat(inside.assigned, slices.DeleteFunc(inside.declared, func(name string) bool { return !slices.Contains(after.free, name) })) {
		if name != "$_" {
			c.fail(errors.New("fields that have to be converted at render time set " + name + ", which other lines use"))
		}
	}
	argument, opening, closing := inside.handOver(!rebindsDot(all[:from]))
	name := c.newName(nodes, at)
	text := fmt.Sprintf("{{/* Fields in their %s form. They are converted where they are included. */ -}}\n{{- define %q }}\n%s", c.Migration.From, name, opening)
	newlines := strings.NewReplacer("\n", c.file.newline)
	c.Defines += newlines.Replace(text) + c.file.Text[start:end] + newlines.Replace(closing+"{{- end -}}\n")
	return fmt.Sprintf("include %q %s", name, argument)
}

func (c *converter) newName(nodes []*node, at place) string {
	path := fieldpath.Path{c.Kind}
	if keys, _ := keysOf(nodes); len(keys) > 0 {
		path = append(path, keys[0])
	} else if len(at.from) > 0 {
		path = append(path, at.from.Last())
	}
	base := c.names.Chart + "." + c.Migration.From + "." + path.String()
	name := base
	for i := 2; c.names.Taken[name]; i++ {
		name = fmt.Sprintf("%s%d", base, i)
	}
	c.names.Taken[name] = true
	return name
}
