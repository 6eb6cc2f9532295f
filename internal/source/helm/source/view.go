package source

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
)

// ManifestView is a document as a clusterctl template, for code that knows nothing of charts. An escaped
// action is written out, any other is a ${HELM_...} variable, and a line of actions alone is a comment.
type ManifestView struct {
	Text string
	// Branched is set if values decide which lines the spec has.
	Branched bool
	// Computed names the fields of the spec that an action prints lines of, or chooses between.
	Computed []string

	// originals holds each line of the template by its text in the view, which has at most longest lines.
	originals map[string]string
	longest   int
	// actions holds each variable's action.
	actions map[string]string
}

var (
	variable = regexp.MustCompile(`"\$\{HELM_\w+\}"|\$\{HELM_\w+\}`)
	opening  = regexp.MustCompile(`\{\{(?:.*?\}\})?`)
)

// AsManifest returns the document's view. An action has the same variable in every view.
func (d *Document) AsManifest() *ManifestView {
	v := &ManifestView{originals: map[string]string{}, actions: map[string]string{}}
	var b strings.Builder
	inSpec, key, fieldIndent := false, "", 0
	for _, l := range d.file.linesOf(d.nodes...) {
		text, isComment := v.line(d.file, l)
		if match := keyPrefix.FindStringSubmatch(l.literal); match != nil && l.indent == 0 {
			inSpec, fieldIndent = match[1] == "spec", 0
		} else if match != nil && (fieldIndent == 0 || l.indent == fieldIndent) {
			key, fieldIndent = match[1], l.indent
		}
		printsLines := l.prints && isComment || l.callsIndent()
		hasElse := slices.ContainsFunc(l.control, func(a *gotemplate.Action) bool { return a.Role == gotemplate.Else })
		if inSpec && (printsLines || hasElse) {
			v.Computed = append(v.Computed, key)
		}
		v.Branched = v.Branched || inSpec && (printsLines || len(l.control) > 0)
		v.originals[text], v.longest = d.file.Text[l.start:l.end], max(v.longest, strings.Count(text, "\n"))
		b.WriteString(text)
	}
	v.Text = b.String()
	return v
}

func (v *ManifestView) line(f *File, l *line) (text string, isComment bool) {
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
		v.actions[name] = f.Source(a)
		if bare := captured(quoteCall, a.Body); bare != "" {
			v.actions[name], name = "{{ "+bare+" }}", `"`+name+`"`
			v.actions[name] = f.Source(a)
		}
		text += name
	}
	return text + f.Text[done:l.end], false
}

// HasFixedStructure reports whether an object has the same mappings and arguments whatever the values are.
// A ClusterClass's patches depend on those.
func (d *Document) HasFixedStructure() bool {
	switch status, m := d.file.migrations.Classify(d.APIVersion, d.Kind); {
	case d.Unclear:
		return false
	case status == rules.Old:
		return hasFixedStructure(d.nodes, m.OldShape(), false)
	case status == rules.Current:
		return hasFixedStructure(d.nodes, m.NewShape(), false)
	}
	return !d.AsManifest().Branched
}

func hasFixedStructure(nodes []*node, shape *crd.Shape, inBranch bool) bool {
	for _, n := range content(nodes) {
		if n.kind != entry {
			if n.kind != block || n.misnested || !hasFixedStructure(n.inBranches(), shape, true) {
				return false
			}
			continue
		}
		value := shape.Field(n.key)
		fields := value.Field(fieldpath.Item)
		isArguments := fields.Field(changes.NameKey) != nil && fields.Field(changes.ValueKey) != nil
		if value != nil && value.Form != crd.Struct && !isArguments {
			continue // A patch sets any other value whole.
		}
		if inBranch || isDynamic(n) && (isArguments || !hasFixedStructure(n.children, value, false)) {
			return false
		}
	}
	return inBranch || slices.ContainsFunc(nodes, func(n *node) bool { return n.kind == entry })
}

// AddActions lets Template write the actions of another document, whose lines an edit may repeat.
func (v *ManifestView) AddActions(other *ManifestView) { maps.Copy(v.actions, other.actions) }

// Restore puts the actions back into a message about Text.
func (v *ManifestView) Restore(message string) string {
	return variable.ReplaceAllStringFunc(message, v.action)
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
func (v *ManifestView) Template(edited string) string {
	var b strings.Builder
	for lines := slices.Collect(strings.Lines(edited)); len(lines) > 0; {
		count := min(v.longest, len(lines))
		for count > 0 && v.originals[strings.Join(lines[:count], "")] == "" {
			count--
		}
		if count > 0 {
			b.WriteString(v.originals[strings.Join(lines[:count], "")])
		} else {
			b.WriteString(v.newLine(lines[0]))
		}
		lines = lines[max(count, 1):]
	}
	return b.String()
}

func (v *ManifestView) newLine(line string) string {
	if comment := strings.TrimLeft(line, " "); strings.HasPrefix(comment, "# line ") {
		for text, original := range v.originals {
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
			b.WriteString(v.action(names[i]))
		}
	}
	return b.String()
}

// action leaves an unknown variable as it is, which the proof then refuses.
func (v *ManifestView) action(name string) string {
	if action, ok := v.actions[name]; ok {
		return action
	}
	if bare := strings.Trim(name, `"`); bare != name {
		return `"` + v.action(bare) + `"`
	}
	return name
}

func escape(action string) string {
	if strings.Contains(action, "`") {
		return "{{ " + strconv.Quote(action) + " }}"
	}
	return "{{`" + action + "`}}"
}
