package translate

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// prepare turns a script into one that means the same, and that the rules can convert.
func (s *script) prepare(step *rules.Step) (*yamledit.Document, error) {
	s.dropEmptyElse()
	document, err := s.parse()
	if err != nil {
		return nil, err
	}
	s.expandMaps(document.Root, step, 0)
	document, err = s.parseAgain()
	if err != nil {
		return nil, err
	}
	s.pinControls(changedFields(document.Root, step))
	return s.parseAgain()
}

func (s *script) parseAgain() (*yamledit.Document, error) {
	if err := s.reread(); err != nil {
		return nil, err
	}
	return s.parse()
}

var bareElse = regexp.MustCompile(`^\{\{-? *else *-?\}\}$`)

// dropEmptyElse takes out a branch that writes {}, which no list of arguments may have.
func (s *script) dropEmptyElse() {
	for i := len(s.lines) - 3; i >= 0; i-- {
		isWhole := i+2 < len(s.lines) && s.lines[i+2].control && s.lines[i+2].after < s.lines[i].after
		if isWhole && bareElse.MatchString(s.lines[i].source()) && s.lines[i+1].source() == "{}" {
			s.lines = slices.Delete(s.lines, i, i+2)
		}
	}
}

// expandMaps writes an argument map that is given as JSON as a range over its entries.
func (s *script) expandMaps(n *yaml.Node, step *rules.Step, indent int) {
	if step == nil || n.Style&yaml.FlowStyle != 0 {
		return
	}
	for key, content := range yamledit.Entries(n) {
		s.expandMaps(content, step.Next(key.Value), key.Column+1)
	}
	source := encoded(placeholder.Restore(n.Value))
	if source == "" || !yamledit.IsBare(n) || !step.Change().IsArgumentList {
		return
	}
	l := &s.lines[n.Line-1]
	if l.branches {
		return
	}
	key, comment, _ := strings.Cut(l.text, n.Value)
	pad := strings.Repeat(" ", indent)
	entries := placeholder.Token(pad + "{{- range $name, $value := " + source + " }}\n" +
		pad + "{{ $name | quote }}: {{ $value | quote }}\n" + pad + "{{- end }}")
	if strings.TrimSpace(key) == "" {
		l.text = entries + comment
		return
	}
	l.text = strings.TrimRight(key, " ") + comment + "\n" + entries
}
