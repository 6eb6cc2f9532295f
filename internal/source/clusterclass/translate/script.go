package translate

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// script is the text of a valueFrom.template, as lines. Each {{ action }} is replaced by a token, so
// that the rest can be parsed as YAML.
type script struct {
	lines []line
	// actions is by token.
	actions map[string]*gotemplate.Action
}

type line struct {
	text string
	// control is set on a line of actions that print nothing.
	control bool
	// lead is where the line's content begins, after its indentation and any such actions.
	lead int
	// depth counts the if, with and range structures around the line's content, and after those open at its end.
	depth, after int
	// branches is set on a line that has the start, an else or the end of a structure.
	// trims is set on one that ends in -}}.
	branches, trims bool
	// isDictionary marks the text that [dictionary.around] wrote.
	isDictionary bool
	// isEmptyValue is set on a branch that is just [] or {}. It counts as a control line, because it
	// is not YAML beside the entries of another branch.
	isEmptyValue bool
	isDropped    bool
	// shift is the indentation that an `indent` call gives the line's output.
	shift int
}

func (l line) indent() int { return len(l.text) - len(strings.TrimLeft(l.text, " ")) }

// source returns the line as it is written, without the space around it.
func (l line) source() string { return strings.TrimSpace(placeholder.Restore(l.text)) }

func (l line) isContent() bool {
	text := strings.TrimSpace(l.text)
	return !l.control && text != "" && text[0] != '#'
}

func readScript(text string) (*script, error) {
	parsed, err := gotemplate.Parse(text)
	if err != nil {
		return nil, err
	}
	actions := map[string]*gotemplate.Action{}
	for _, a := range parsed.Actions {
		actions[placeholder.Token(parsed.Source(a))] = a
	}
	s, depth := &script{actions: actions}, 0
	for text := range strings.SplitSeq(parsed.Mask(), "\n") {
		l := line{text: text, depth: depth}
		l.lead = l.indent()
		for _, token := range placeholder.Tokens(text) {
			a := actions[token]
			if a == nil {
				continue
			}
			depth += map[gotemplate.Role]int{gotemplate.Open: 1, gotemplate.End: -1}[a.Role]
			isBranch := a.Role == gotemplate.Open || a.Role == gotemplate.Else || a.Role == gotemplate.End
			l.branches = l.branches || isBranch
			l.trims = a.TrimRight && strings.HasSuffix(strings.TrimSpace(text), token)
			rest := strings.TrimLeft(text[l.lead:], " ")
			if a.Role != gotemplate.Output && strings.HasPrefix(rest, token) {
				l.lead, l.depth = len(text)-len(rest)+len(token), depth
			}
		}
		l.control, l.after = l.lead > l.indent() && strings.TrimSpace(text[l.lead:]) == "", depth
		l.shift = shiftOf(actions[strings.TrimSpace(text)])
		s.lines = append(s.lines, l)
	}
	s.markEmptyValues()
	return s, nil
}

func (s *script) markEmptyValues() {
	for i := 1; i+1 < len(s.lines); i++ {
		text, above, below := strings.TrimSpace(s.lines[i].text), s.lines[i-1], s.lines[i+1]
		if (text == "[]" || text == "{}") && above.control && above.branches && below.control && below.branches {
			s.lines[i].control, s.lines[i].isEmptyValue = true, true
		}
	}
}

// reread works the lines out again from their text, which may have gained actions and line breaks.
func (s *script) reread() error {
	var texts []string
	for _, l := range s.lines {
		texts = append(texts, l.text)
	}
	again, err := readScript(placeholder.Restore(strings.Join(texts, "\n")))
	if err == nil {
		*s = *again
	}
	return err
}

func (s *script) hasControl() bool {
	return slices.ContainsFunc(s.lines, func(l line) bool { return l.control })
}

// depthAt takes a node's line, which is 0 for a node that is new.
func (s *script) depthAt(number int) int {
	if number < 1 || number > len(s.lines) {
		return 0
	}
	return s.lines[number-1].depth
}

const (
	controlMark = "#control:"
	movedMark   = "#moved:"
	// pin begins the keys that [script.pinControls] adds.
	pin = "pinnedControl"
)

var (
	maskedControl = regexp.MustCompile(`(?m)^ *` + controlMark + `(\w+)$`)
	scaffolding   = regexp.MustCompile(`(?ms)^ *(?:` + pin + `\d+: x|` + movedMark + `.*` + movedMark + `)\n?`)
)

// parse reads the lines as YAML. A control line becomes a comment, as far in as the next content,
// where it cannot cut a block scalar short.
func (s *script) parse() (*yamledit.Document, error) {
	texts, indent := make([]string, len(s.lines)), 0
	for i, l := range slices.Backward(s.lines) {
		texts[i] = l.text
		if l.control {
			texts[i] = strings.Repeat(" ", indent) + controlMark + placeholder.Token(l.text)
		} else if strings.TrimSpace(l.text) != "" {
			indent = l.indent()
		}
	}
	text := strings.Join(texts, "\n")
	document, err := yamledit.Parse(text, yamledit.GuessLayout(text))
	switch {
	case err != nil:
		return nil, errors.New("it is not YAML until it has run")
	case document.Root == nil:
		return nil, errors.New("it has no YAML of its own")
	}
	return document, nil
}

// printScript returns the template that a document stands for. The printer insists on every
// comment, so those that have moved to other operations are put in and taken out again.
func printScript(document *yamledit.Document, movedOut string) (string, error) {
	if movedOut != "" {
		yamledit.KeepLines(document.Root, 0, movedMark+"\n"+movedOut+movedMark+"\n")
	}
	printed, _, err := document.Print()
	printed = scaffolding.ReplaceAllString(printed, "")
	return placeholder.Restore(maskedControl.ReplaceAllStringFunc(printed, func(comment string) string {
		return placeholder.Restore(maskedControl.FindStringSubmatch(comment)[1])
	})), err
}

// changedField is an entry of a mapping that a rule is about, or that leads to one.
type changedField struct {
	key, mapping *yaml.Node
	parent, step *rules.Step
}

// changedFields returns those in a node and below it, parents first.
func changedFields(n *yaml.Node, step *rules.Step) (found []changedField) {
	for _, item := range yamledit.Items(n) {
		found = append(found, changedFields(item, step.Next(fieldpath.Item))...)
	}
	for key, content := range yamledit.Entries(n) {
		if next := step.Next(key.Value); next != nil {
			found = append(found, changedField{key, n, step, next})
			found = append(found, changedFields(content, next)...)
		}
	}
	return found
}

// leavesParent reports whether the field moves to another parent or is removed, and is not just renamed.
func (f changedField) leavesParent() bool {
	rule := f.step.Rule
	return rule != nil && (rule.Also != nil || len(rule.To) != len(f.parent.To)+1 || !rule.To.HasPrefix(f.parent.To))
}

// keepsItsLines reports whether the field only gets new parents of its own, which can stand in its place.
func (f changedField) keepsItsLines() bool {
	rule, depth := f.step.Rule, len(f.parent.To)
	if rule.Also != nil || len(rule.To) <= depth || !rule.To.HasPrefix(f.parent.To) {
		return false
	}
	for key := range yamledit.Entries(f.mapping) {
		to := f.parent.To.Child(key.Value)
		if other := f.parent.Next(key.Value); other != nil {
			to = other.To
		}
		if key != f.key && to.HasPrefix(rule.To[:depth+1]) {
			return false
		}
	}
	return true
}

// pinControls keeps control lines in their places. They are parsed as comments, and a comment moves with
// the field below it. So a dummy entry is put between the two, which [printScript] takes out again.
func (s *script) pinControls(fields []changedField) {
	for _, f := range fields {
		above := f.key.Line - 2
		for above >= 0 && !s.lines[above].control && !s.lines[above].isContent() {
			above--
		}
		if f.leavesParent() && above >= 0 && s.lines[above].control {
			s.lines[above].text += "\n" + strings.Repeat(" ", f.key.Column-1) + pin + strconv.Itoa(above) + ": x"
		}
	}
}
