package yamledit

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Expansion remembers the aliases and merge keys that [Expand] wrote out.
type Expansion struct {
	root    *yaml.Node
	aliases map[*yaml.Node]*yaml.Node
	merges  map[*yaml.Node][]merge
	// nodes and bytes count what was copied.
	nodes, bytes int
}

// merge is one "<<" entry, and the keys that took its place.
type merge struct {
	key, value *yaml.Node
	index      int
	copies     []*yaml.Node
}

// Expand replaces each alias and merge key by a copy of what it stands for, so that every place
// can be edited alone. Edit nodes in place, then call [Expansion.Fold].
func Expand(root *yaml.Node) (*Expansion, error) {
	x := &Expansion{root: root}
	return x, x.expand(root, nil)
}

// Any reports whether anything was written out.
func (x *Expansion) Any() bool { return x != nil && len(x.aliases)+len(x.merges) > 0 }

// expand is given the anchored nodes that enclose n, to which no alias inside it may refer.
func (x *Expansion) expand(n *yaml.Node, enclosing []*yaml.Node) error {
	if n.Anchor != "" {
		enclosing = append(enclosing, n)
	}
	for i := 0; i < len(n.Content); i++ {
		child := n.Content[i]
		var err error
		switch {
		case IsMapping(n) && i%2 == 0 && child.Tag == mergeTag:
			var added int
			added, err = x.expandMerge(n, i, enclosing)
			i += added - 1
		case child.Kind == yaml.AliasNode:
			n.Content[i], err = x.expandAlias(child, enclosing)
		default:
			err = x.expand(child, enclosing)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (x *Expansion) expandAlias(alias *yaml.Node, enclosing []*yaml.Node) (*yaml.Node, error) {
	if slices.Contains(enclosing, alias.Alias) {
		return nil, errAliases
	}
	Walk(alias.Alias, func(n *yaml.Node) { x.nodes, x.bytes = x.nodes+1, x.bytes+len(n.Value) })
	if x.nodes > MaxAliasNodes || x.bytes > maxAliasBytes {
		return nil, errAliases
	}
	copied := Copy(alias.Alias)
	copied.HeadComment, copied.LineComment = alias.HeadComment, alias.LineComment
	copied.Line, copied.Column = alias.Line, alias.Column
	if x.aliases == nil {
		x.aliases = map[*yaml.Node]*yaml.Node{}
	}
	x.aliases[copied] = alias
	return copied, nil
}

// expandMerge returns how many nodes now stand where the merge key and its value stood.
func (x *Expansion) expandMerge(n *yaml.Node, i int, enclosing []*yaml.Node) (int, error) {
	m := merge{key: n.Content[i], value: n.Content[i+1], index: i}
	added, seen := Mapping(), map[string]bool{}
	for _, source := range mergeSources(m.value) {
		var err error
		if source.Kind == yaml.AliasNode {
			source, err = x.expandAlias(source, enclosing)
		} else {
			err = x.expand(source, enclosing)
		}
		if err != nil {
			return 0, err
		}
		for key, value := range Entries(source) {
			own := Index(n, key.Value)
			if own >= 0 && own < i && !Equal(n.Content[own+1], value) {
				problem := fmt.Sprintf("YAML readers disagree on whether this merge key overrides %q", key.Value)
				const fix = "Move it above that key if the key should win, or else take the key out"
				return 0, &SyntaxError{Line: m.key.Line, Problem: problem, Fix: fix}
			}
			if own < 0 && !seen[key.Value] {
				seen[key.Value] = true
				added.Content = append(added.Content, key, value)
				m.copies = append(m.copies, key)
			}
		}
	}
	n.Content = slices.Replace(n.Content, i, i+2, added.Content...)
	KeepLines(n, i, m.comments())
	if x.merges == nil {
		x.merges = map[*yaml.Node][]merge{}
	}
	x.merges[n] = append(x.merges[n], m)
	return len(added.Content), nil
}

func (m merge) comments() string {
	if m.value.LineComment == "" {
		return m.key.HeadComment
	}
	return m.key.HeadComment + m.value.LineComment + "\n"
}

// Fold puts back each alias and merge key that still stands for what is in its place.
func (x *Expansion) Fold() {
	if x.aliases == nil && x.merges == nil {
		return
	}
	// Compare first and replace afterwards, while every anchored node is still written out.
	f := &foldPlan{Expansion: x, anchored: map[string]*yaml.Node{}}
	f.plan(x.root)
	for _, step := range f.steps {
		step()
	}
}

// foldPlan collects the steps that put aliases and merge keys back.
type foldPlan struct {
	*Expansion
	// anchored holds the nodes that an alias can name at the point reached.
	anchored map[string]*yaml.Node
	steps    []func()
}

func (f *foldPlan) plan(n *yaml.Node) {
	if n.Anchor != "" {
		f.anchored[n.Anchor] = n
	}
	if merges := f.merges[n]; len(merges) == 1 && IsMapping(n) {
		f.planMerge(n, merges[0])
	}
	for _, child := range n.Content {
		alias := f.aliases[child]
		if alias == nil || f.anchored[alias.Value] != alias.Alias || !Equal(child, alias.Alias) {
			f.plan(child)
			continue
		}
		f.steps = append(f.steps, func() {
			if i := slices.Index(n.Content, child); i >= 0 {
				alias.HeadComment, alias.LineComment = child.HeadComment, child.LineComment
				n.Content[i] = alias
			}
		})
	}
}

func (f *foldPlan) planMerge(n *yaml.Node, m merge) {
	supplied := map[string]bool{}
	var redundant []*yaml.Node
	for _, source := range mergeSources(m.value) {
		if source.Kind != yaml.AliasNode || f.anchored[source.Value] != source.Alias || !IsMapping(source.Alias) {
			return
		}
		for key, value := range Entries(source.Alias) {
			i := Index(n, key.Value)
			if i < 0 {
				return
			}
			own := n.Content[i]
			isCopy := own.Line == 0 || slices.Contains(m.copies, own)
			if !supplied[key.Value] && isCopy && Equal(n.Content[i+1], value) && !HasComments(n.Content[i+1]) {
				redundant = append(redundant, own)
			}
			supplied[key.Value] = true
		}
	}
	f.steps = append(f.steps, func() { foldMerge(n, m, redundant, supplied) })
}

func foldMerge(n *yaml.Node, m merge, redundant []*yaml.Node, supplied map[string]bool) {
	at := min(m.index, len(n.Content))
	for i := len(n.Content) - 2; i >= 0; i -= 2 {
		key := n.Content[i]
		key.HeadComment = strings.TrimPrefix(key.HeadComment, m.comments())
		if supplied[key.Value] {
			at = min(at, i) // The merge key goes above whatever overrides it.
		}
		if slices.Contains(redundant, key) {
			n.Content = slices.Delete(n.Content, i, i+2)
			KeepLines(n, i, key.HeadComment)
		}
	}
	n.Content = slices.Insert(n.Content, min(at, len(n.Content)), m.key, m.value)
}
