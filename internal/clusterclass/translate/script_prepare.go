package translate

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/rules"
	"github.com/capi-migrate/capi-migrate/internal/yamledit"
)

// prepare turns a script into one that means the same in v1beta1, and that the rules can convert.
func (m *move) prepare(c *change, s *script, step *rules.Step) (*yamledit.Document, error) {
	s.dropEmptyElse()
	document, err := s.parse()
	if err != nil {
		return nil, err
	}
	s.spellOutMaps(document.Root, step, 0)
	if m.guards {
		s.skipWhenEmpty(document.Root, c.Target(), m.seenRefused(c))
	}
	if document, err = s.parseAgain(); err != nil {
		return nil, err
	}
	s.pinControls(document.Root, step)
	return s.parseAgain()
}

func (s *script) parseAgain() (*yamledit.Document, error) {
	if err := s.reread(); err != nil {
		return nil, err
	}
	return s.parse()
}

var bareElse = regexp.MustCompile(`^ *\{\{-? *else *-?\}\} *$`)

// dropEmptyElse takes out a branch that writes {}, which is not YAML beside the other branch's keys.
func (s *script) dropEmptyElse() {
	for i := len(s.lines) - 3; i >= 0; i-- {
		isWhole := i+2 < len(s.lines) && s.lines[i+2].control && s.lines[i+2].after < s.lines[i].after
		if isWhole && bareElse.MatchString(placeholder.Restore(s.lines[i].text)) && strings.TrimSpace(s.lines[i+1].text) == "{}" {
			s.lines = slices.Delete(s.lines, i, i+2)
		}
	}
}

// spellOutMaps writes an argument map that is given as JSON as a range over its entries.
func (s *script) spellOutMaps(n *yaml.Node, step *rules.Step, indent int) {
	if step == nil || n.Style&yaml.FlowStyle != 0 {
		return
	}
	for key, content := range yamledit.Entries(n) {
		s.spellOutMaps(content, step.Next(key.Value), key.Column+1)
	}
	source := encoded(placeholder.Restore(n.Value))
	if source == "" || !yamledit.IsBare(n) || step.Rule == nil || step.Rule.Change != rules.Arguments {
		return
	}
	l := &s.lines[n.Line-1]
	if l.branches {
		return
	}
	key, comment, _ := strings.Cut(l.text, n.Value)
	pad := strings.Repeat(" ", indent)
	entries := placeholder.Token(pad + "{{- range $name, $value := " + source + " }}\n" + pad + "{{ $name | quote }}: {{ $value | quote }}\n" + pad + "{{- end }}")
	if strings.TrimSpace(key) == "" {
		l.text = entries + comment
		return
	}
	l.text = strings.TrimRight(key, " ") + comment + "\n" + entries
	if n.Line == 1 || !strings.Contains(placeholder.Restore(s.lines[n.Line-2].text), "if "+source+" ") {
		wrap(l, l, source)
	}
}

// wrap puts an `if` around some lines.
func wrap(first, last *line, test string) {
	indent := first.text[:first.indent()]
	first.text = indent + placeholder.Token("{{- if "+test+" }}") + "\n" + first.text
	last.text += "\n" + indent + placeholder.Token("{{- end }}")
}

// seenRefused returns the old paths at which an operation gave, beside other fields, an empty
// value that v1beta1 passed over and that v1beta2 may refuse.
func (m *move) seenRefused(c *change) map[string]bool {
	paths := map[string]bool{}
	m.eachSeen(c, func(path rules.Path, seen, whole any) {
		n := yamledit.Encode(seen)
		isEmpty := seen == "" || seen == int64(0) || n.Kind != yaml.ScalarNode && len(n.Content) == 0
		shape := m.newShape(m.Table.Map(path).Path)
		isRefused := seen == nil || isEmpty && shape != nil && shape.OmitsEmpty
		if isRefused && !m.isArguments(path) && !m.isArguments(path[:len(path)-1]) && !m.vanishes(c, whole) {
			paths[path.String()] = true
		}
	})
	return paths
}

// skipWhenEmpty puts an `if` around the fields at some paths whose value is one expression, and
// around the parents that hold nothing else.
func (s *script) skipWhenEmpty(n *yaml.Node, path rules.Path, paths map[string]bool) {
	if n.Style&yaml.FlowStyle != 0 {
		return
	}
	for _, item := range yamledit.Items(n) {
		s.skipWhenEmpty(item, path.Child(rules.Item), paths)
	}
	for key, content := range yamledit.Entries(n) {
		below := path.Child(key.Value)
		leaf, leafPath := content, below
		for yamledit.IsMapping(leaf) && len(leaf.Content) == 2 && s.depthAt(leaf.Content[0].Line) == s.depthAt(key.Line) {
			leaf, leafPath = leaf.Content[1], leafPath.Child(leaf.Content[0].Value)
		}
		if !paths[leafPath.String()] || !s.skipField(key, leaf) {
			s.skipWhenEmpty(content, below, paths)
		}
	}
}

// skipField wraps the lines from a key to a value below it, if they hold nothing else.
func (s *script) skipField(key, leaf *yaml.Node) bool {
	action, lines := strings.TrimSpace(leaf.Value), s.lines[key.Line-1:]
	test, ok := operand(yamledit.Plain(action))
	last := slices.IndexFunc(lines, func(l line) bool { return strings.Contains(l.text, action) })
	if !ok || !placeholder.Is(action) || strings.HasPrefix(test, `"`) || last < 0 || lines[0].indent() != key.Column-1 || lines[0].branches {
		return false
	}
	wrap(&lines[0], &lines[last], test)
	return true
}
