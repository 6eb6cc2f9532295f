package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// move is an entry that was taken out, on its way to a path below one of its old ancestors.
// All entries are taken out before any is put back, since one may take another's name.
type move struct {
	rule       *rules.Rule
	key, value *yaml.Node
	ancestor   frame
	depth      int
	path       fieldpath.Path
}

func (m move) distance() int {
	if m.key == m.ancestor.via && len(m.path) == 1 {
		return 0
	}
	return 1
}

// slotName is the key of a marker that holds a place in a mapping. No real key can equal it.
const slotName = "\x00slot"

func (r *rewriter) detach(rule *rules.Rule, key, value *yaml.Node, frames []frame) {
	parent := frames[len(frames)-1]
	if slices.Equal(rule.To, parent.step.To.Child(key.Value)) {
		return
	}
	r.plan(rule, rule.To, key, value, frames)
	if rule.Also != nil {
		r.plan(rule, rule.Also, yamledit.Copy(key), yamledit.Copy(value), frames)
	}
	// Blank lines part the mapping into sections, and stay where they are.
	comments := strings.TrimLeft(key.HeadComment, "\n")
	r.slot(parent).HeadComment, key.HeadComment = strings.TrimSuffix(key.HeadComment, comments), comments
	i := slices.Index(parent.node.Content, key)
	parent.node.Content = slices.Delete(parent.node.Content, i, i+2)
	r.shrunk[parent.node] = true
}

func (r *rewriter) plan(rule *rules.Rule, to fieldpath.Path, key, value *yaml.Node, frames []frame) {
	depth := len(frames) - 1
	for !to.HasPrefix(frames[depth].step.To) {
		depth--
	}
	ancestor := frames[depth]
	r.slot(ancestor)
	r.moves = append(r.moves, move{rule, key, value, ancestor, depth, to[len(ancestor.step.To):]})
}

// slot returns the marker just after the key through which a frame was left.
func (r *rewriter) slot(f frame) *yaml.Node {
	if r.slots[f.via] == nil {
		r.slots[f.via] = yamledit.String(slotName)
		f.node.Content = slices.Insert(f.node.Content, slices.Index(f.node.Content, f.via)+2, r.slots[f.via],
			yamledit.Plain(""))
	}
	return r.slots[f.via]
}

func (r *rewriter) attachAll() {
	// Inner moves come first, so that a mapping is complete when it is merged into another.
	// Then come those that only get a new name, and so keep their place.
	slices.SortStableFunc(r.moves, func(a, b move) int {
		return cmp.Or(cmp.Compare(b.depth, a.depth), cmp.Compare(a.distance(), b.distance()))
	})
	for _, m := range r.moves {
		r.attach(m)
	}
	for _, m := range r.moves {
		removeSlots(m.ancestor.node)
	}
	for mapping := range r.shrunk {
		removeSlots(mapping)
	}
}

func (r *rewriter) attach(m move) {
	parent, slot := m.ancestor.node, r.slots[m.ancestor.via]
	if len(m.path) == 0 {
		r.merge(m, parent, slot, m.key, m.value)
		return
	}
	for _, name := range m.path[:len(m.path)-1] {
		child := yamledit.Get(parent, name)
		switch {
		case child == nil:
			child = yamledit.Mapping()
			insert(parent, slot, keyLike(m.key, name), child)
		case yamledit.IsNull(child) && !r.Partial:
			yamledit.Become(child, yamledit.Mapping())
		case !yamledit.IsMapping(child):
			r.blocked(m, child, name)
			return
		}
		parent, slot = child, nil
	}
	m.key.Value = m.path.Last()
	r.put(m, parent, slot, m.key, m.value)
}

func (r *rewriter) put(m move, parent, slot, key, value *yaml.Node) {
	switch there := yamledit.Get(parent, key.Value); {
	case there == nil:
		insert(parent, slot, key, value)
	case yamledit.IsMapping(there) && (yamledit.IsMapping(value) || yamledit.IsNull(value) && !r.Partial):
		r.merge(m, there, nil, key, value)
	default:
		r.refuse(catalog.InvalidValue, key, "Keep only the "+r.migration.From+" field, with the value that you mean.",
			"%s moves to %s, where %s is set already", m.rule.From, m.rule.To, key.Value)
	}
}

// merge puts the entries of a value into another mapping, below the value's own comments.
func (r *rewriter) merge(m move, into, slot, key, value *yaml.Node) {
	if !yamledit.IsMapping(value) && (!yamledit.IsNull(value) || r.Partial) {
		r.blocked(m, value, key.Value)
		return
	}
	removeSlots(value)
	above := key.HeadComment
	if value.LineComment != "" {
		above += value.LineComment + "\n"
	}
	for innerKey, innerValue := range yamledit.Entries(value) {
		innerKey.HeadComment, above = above+innerKey.HeadComment, ""
		r.put(m, into, slot, innerKey, innerValue)
	}
	if rest := above + value.FootComment; slot != nil {
		slot.HeadComment += rest
	} else {
		into.FootComment += rest
	}
}

func (r *rewriter) blocked(m move, obstacle *yaml.Node, name string) {
	rule, what := catalog.InvalidValue, "not a mapping"
	if placeholder.In(obstacle.Value) {
		rule, what = catalog.VariableValue, "a variable"
	}
	r.refuse(rule, obstacle, "Write "+name+" out as a mapping.", "%s moves to %s, but %s is %s", m.rule.From,
		describe(m.rule.To), name, what)
}

// insert adds an entry before a slot, or at the end.
func insert(mapping, slot, key, value *yaml.Node) {
	at := len(mapping.Content)
	if slot != nil {
		at = slices.Index(mapping.Content, slot)
		key.HeadComment, slot.HeadComment = slot.HeadComment+key.HeadComment, ""
	}
	mapping.Content = slices.Insert(mapping.Content, at, key, value)
}

func removeSlots(mapping *yaml.Node) {
	for i := yamledit.Index(mapping, slotName); i >= 0; i = yamledit.Index(mapping, slotName) {
		lines := mapping.Content[i].HeadComment
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
		yamledit.KeepLines(mapping, i, lines)
	}
}

// keyLike makes a key that is quoted as another is.
func keyLike(other *yaml.Node, name string) *yaml.Node {
	key := yamledit.String(name)
	key.Style = other.Style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle)
	return key
}
