package embedded

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// path is one of Crossplane's field paths into an object.
type path struct {
	node *yaml.Node
	// prefix leads to the object, and steps go on from there.
	prefix, steps fieldpath.Path
	writes        bool
	// isShared is set if the node also serves as a path into something else.
	isShared bool
	// remove takes the path's patch out. It is nil where that cannot be done.
	remove func()
}

// newPath reads a path such as metadata.labels[example.com/a] or spec.files[0].path.
func newPath(n *yaml.Node, writes bool) path {
	p := path{node: n, writes: writes}
	for rest := n.Value; rest != ""; rest = strings.TrimPrefix(rest, ".") {
		var step string
		if inside, isBracketed := strings.CutPrefix(rest, "["); isBracketed {
			step, rest, _ = strings.Cut(inside, "]")
		} else if end := strings.IndexAny(rest, ".["); end >= 0 {
			step, rest = rest[:end], rest[end:]
		} else {
			step, rest = rest, ""
		}
		p.steps = append(p.steps, strings.Trim(step, `"'`))
	}
	return p
}

// written returns the path's text with other steps.
func (p path) written(steps fieldpath.Path) string {
	var b strings.Builder
	for i, step := range slices.Concat(p.prefix, steps) {
		switch {
		case fieldpath.IsItem(step) || strings.ContainsAny(step, "./"):
			step = "[" + step + "]"
		case i > 0:
			b.WriteByte('.')
		}
		b.WriteString(step)
	}
	return b.String()
}

// follow returns where the path leads in the converted object, or nil if its field is removed.
func (p path) follow(m *rules.Migration, converted *yaml.Node) (fieldpath.Path, error) {
	target := m.Map(p.steps)
	rule := target.Rule
	switch {
	case len(target.Below) > 0:
		return nil, fmt.Errorf("holds fields that change, such as %s", target.Below[0].From)
	case p.writes && len(p.steps) == 1 && (p.steps[0] == "apiVersion" || p.steps[0] == "kind"):
		return nil, errors.New("sets its type")
	case rule == nil || slices.Equal(target.Path, p.steps) && !rule.Change.ChangesValue():
		return p.steps, nil
	case p.isShared:
		return nil, errors.New("must change, and is also a path into something else")
	case target.Path == nil && p.writes && p.remove != nil:
		return nil, nil
	case target.Path == nil || target.Also != nil || rule.IsDeprecation():
		return nil, errors.New("has no one field that takes its place")
	case rule.Change.IsArgumentList && len(target.Rest) == 1:
		list := target.Path[:len(target.Path)-1]
		i := slices.IndexFunc(yamledit.Items(yamledit.At(converted, list)), func(item *yaml.Node) bool {
			return yamledit.Text(item, changes.NameKey) == target.Rest[0]
		})
		if i < 0 {
			return nil, errors.New("adds an argument, and a path can only name a list's item by its index")
		}
		return list.Child(strconv.Itoa(i), changes.ValueKey), nil
	case rule.Change.ChangesValue():
		return nil, fmt.Errorf("names a value that must now be %s", rule.Change.Form)
	}
	return target.Path, nil
}

// maxIndex keeps a path from making a list of any length.
const maxIndex = 1000

// set writes a value as Crossplane does, which makes the parents that are missing.
func set(n *yaml.Node, steps fieldpath.Path, value *yaml.Node) {
	for _, step := range steps {
		if !fieldpath.IsItem(step) {
			if !yamledit.IsMapping(n) {
				yamledit.Become(n, yamledit.Mapping())
			}
			if yamledit.Get(n, step) == nil {
				n.Content = append(n.Content, yamledit.String(step), yamledit.Mapping())
			}
			n = yamledit.Get(n, step)
			continue
		}
		if n.Kind != yaml.SequenceNode {
			yamledit.Become(n, yamledit.Sequence())
		}
		i, _ := strconv.Atoi(step) // The first item stands for all of [*].
		i = min(max(i, 0), maxIndex)
		for len(n.Content) <= i {
			n.Content = append(n.Content, yamledit.Mapping())
		}
		n = n.Content[i]
	}
	yamledit.Become(n, value)
}
