package translate

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/capi"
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
// value that v1beta1 passed over and that v1beta2 refuses.
func (m *move) seenRefused(c *change) map[string]bool {
	paths := map[string]bool{}
	m.eachSeen(c, func(path rules.Path, seen, whole any) {
		n := yamledit.Encode(seen)
		isEmpty := seen == "" || seen == int64(0) || n.Kind != yaml.ScalarNode && len(n.Content) == 0
		isRefused := seen == nil || isEmpty && refusesEmpty(m.newShape(m.Table.Map(path).Path))
		if isRefused && !m.isArguments(path) && !m.isArguments(path[:len(path)-1]) && !m.vanishes(c, whole) {
			paths[path.String()] = true
		}
	})
	return paths
}

func refusesEmpty(shape *capi.Shape) bool {
	if shape == nil || !shape.OmitsEmpty || shape.Schema == nil || shape.Schema.ValueValidation == nil {
		return false
	}
	limits := shape.Schema.ValueValidation
	return limits.MinLength != nil || limits.MinItems != nil || limits.MinProperties != nil || limits.Minimum != nil && *limits.Minimum > 0 || limits.Enum != nil
}

// skipWhenEmpty puts an `if` around the fields at some paths whose value is one expression.
func (s *script) skipWhenEmpty(n *yaml.Node, path rules.Path, paths map[string]bool) {
	if n.Style&yaml.FlowStyle != 0 {
		return
	}
	for _, item := range yamledit.Items(n) {
		s.skipWhenEmpty(item, slices.Concat(path, rules.Path{rules.Item}), paths)
	}
	for key, content := range yamledit.Entries(n) {
		below := slices.Concat(path, rules.Path{key.Value})
		s.skipWhenEmpty(content, below, paths)
		action, first := strings.TrimSpace(content.Value), &s.lines[key.Line-1]
		if !paths[below.String()] || !placeholder.Is(action) || first.indent() != key.Column-1 || first.branches {
			continue
		}
		last := slices.IndexFunc(s.lines[key.Line-1:], func(l line) bool { return strings.Contains(l.text, action) }) + key.Line - 1
		if test, ok := operand(yamledit.Plain(action)); ok && last >= key.Line-1 && !strings.HasPrefix(test, `"`) {
			wrap(first, &s.lines[last], test)
		}
	}
}
