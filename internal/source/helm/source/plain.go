package source

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
)

// Plain is a document as a clusterctl template, for code that knows nothing of charts. An escaped
// action is written out, any other is a variable, and a line of actions alone is a comment.
type Plain struct {
	Text string
	// Branched is set if values decide which lines the spec has.
	Branched bool
	// Hidden names the fields of the spec that an action prints lines of, or chooses between.
	Hidden []string

	// originals holds each line of the template by its text here, which may be several lines.
	originals map[string]string
	longest   int
	actions   map[string]string
}

var (
	variable = regexp.MustCompile(`"\$\{HELM_\w+\}"|\$\{HELM_\w+\}`)
	opening  = regexp.MustCompile(`\{\{(?:.*?\}\})?`)
)

// Plain gives one action the same variable in every document.
func (d *Document) Plain() *Plain {
	p := &Plain{originals: map[string]string{}, actions: map[string]string{}}
	var b strings.Builder
	start, end := d.Extent()
	inSpec, field, fieldIndent := false, "", 0
	for _, l := range d.file.lines {
		if l.start < start || l.end > end {
			continue
		}
		text, isComment := p.line(d.file, l)
		if match := keyed.FindStringSubmatch(l.literal); match != nil && l.indent == 0 {
			inSpec, fieldIndent = match[1] == "spec", 0
		} else if match != nil && (fieldIndent == 0 || l.indent == fieldIndent) {
			field, fieldIndent = match[1], l.indent
		}
		splices := l.prints && isComment || l.callsIndent()
		if inSpec && (splices || slices.ContainsFunc(l.control, func(a *gotemplate.Action) bool { return a.Role == gotemplate.Else })) {
			p.Hidden = append(p.Hidden, field)
		}
		p.Branched = p.Branched || inSpec && (splices || len(l.control) > 0)
		p.originals[text], p.longest = d.file.Text[l.start:l.end], max(p.longest, strings.Count(text, "\n"))
		b.WriteString(text)
	}
	p.Text = b.String()
	return p
}

func (p *Plain) line(f *File, l *line) (text string, isComment bool) {
	if l.literal == "" && len(l.actions) > 0 && !slices.ContainsFunc(l.actions, isEscape) {
		return fmt.Sprintf("%s# line %d of the template%s", l.masked[:l.indent], l.number, f.newline), true
	}
	done := l.start
	for _, a := range l.actions {
		text, done = text+f.Text[done:a.Start], a.End
		if isEscape(a) {
			arguments := a.Pipe.Cmds[0].Args
			text += arguments[len(arguments)-1].(*parse.StringNode).Text
			continue
		}
		name := fmt.Sprintf("${HELM_%.6X}", sha256.Sum256([]byte(a.Keyword+a.Body)))
		p.actions[name] = f.Source(a)
		if bare := unwrap(quoted, a.Body); bare != "" {
			p.actions[name], name = "{{ "+bare+" }}", `"`+name+`"`
			p.actions[name] = f.Source(a)
		}
		text += name
	}
	return text + f.Text[done:l.end], false
}

// IsSteady reports whether an object has the same mappings and arguments whatever the values are.
// A ClusterClass's patches are fitted to those.
func (d *Document) IsSteady() bool {
	switch status, m := d.file.migrations.Classify(d.APIVersion, d.Kind); {
	case d.Tangled:
		return false
	case status == rules.Old:
		return isSteady(d.nodes, m.OldShape(), false)
	case status == rules.Current:
		return isSteady(d.nodes, m.NewShape(), false)
	}
	return !d.Plain().Branched
}

func isSteady(nodes []*node, shape *crd.Shape, inBranch bool) bool {
	return (inBranch || slices.ContainsFunc(nodes, func(n *node) bool { return n.kind == entry })) && !slices.ContainsFunc(content(nodes), func(n *node) bool {
		if n.kind != entry {
			return n.kind != block || n.irregular || slices.ContainsFunc(n.arms, func(a arm) bool { return !isSteady(a.nodes, shape, true) })
		}
		field := shape.Field(n.key)
		isArguments := field.At([]string{fieldpath.Item, "name"}) != nil && field.At([]string{fieldpath.Item, changes.ValueKey}) != nil
		if field != nil && field.Form != crd.Struct && !isArguments {
			return false
		}
		return inBranch || isDynamic(n) && (isArguments || !isSteady(n.children, field, false))
	})
}

// Learn lets Template write the actions of another document, whose lines an edit may repeat.
func (p *Plain) Learn(other *Plain) { maps.Copy(p.actions, other.actions) }

// Restore puts the actions back into a message about Text.
func (p *Plain) Restore(message string) string {
	return variable.ReplaceAllStringFunc(message, p.action)
}

// isEscape reports whether an action only prints a constant, as {{ "{{" }} does.
func isEscape(a *gotemplate.Action) bool {
	if a.Role != gotemplate.Output || a.Keyword != "" || a.TrimLeft || a.TrimRight || len(a.Pipe.Cmds) != 1 {
		return false
	}
	command := a.Pipe.Cmds[0]
	text, ok := command.Args[len(command.Args)-1].(*parse.StringNode)
	if !ok || len(command.Args) == 1 {
		return ok
	}
	function := gotemplate.Function(command)
	return len(command.Args) == 2 && (function == "print" || function == "printf" && !strings.Contains(text.Text, "%"))
}

// Template turns an edited Text back into a template. Lines that did not change keep their bytes.
func (p *Plain) Template(edited string) string {
	var b strings.Builder
	for lines := slices.Collect(strings.Lines(edited)); len(lines) > 0; {
		count := min(p.longest, len(lines))
		for count > 0 && p.originals[strings.Join(lines[:count], "")] == "" {
			count--
		}
		if count > 0 {
			b.WriteString(p.originals[strings.Join(lines[:count], "")])
		} else {
			b.WriteString(p.newLine(lines[0]))
		}
		lines = lines[max(count, 1):]
	}
	return b.String()
}

func (p *Plain) newLine(line string) string {
	if comment := strings.TrimLeft(line, " "); strings.HasPrefix(comment, "# line ") {
		for text, original := range p.originals {
			if strings.TrimLeft(text, " ") == comment {
				return original
			}
		}
	}
	var b strings.Builder
	names := variable.FindAllString(line, -1)
	for i, literal := range variable.Split(line, -1) {
		b.WriteString(opening.ReplaceAllStringFunc(literal, escape))
		if i < len(names) {
			b.WriteString(p.action(names[i]))
		}
	}
	return b.String()
}

// action leaves an unknown variable as it is, which the proof then refuses.
func (p *Plain) action(name string) string {
	if action, ok := p.actions[name]; ok {
		return action
	}
	if bare := strings.Trim(name, `"`); bare != name {
		return `"` + p.action(bare) + `"`
	}
	return name
}

func escape(action string) string {
	if strings.Contains(action, "`") {
		return "{{ " + quote(action) + " }}"
	}
	return "{{`" + action + "`}}"
}
