package translate

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
)

// emitter writes plans into the class.
type emitter struct {
	*translation
	plans []*planner
	// used holds the nodes that stand in the class already. A second place gets a copy.
	used map[*yaml.Node]bool
}

// sharedEdits is the edits that some templates have in common.
type sharedEdits struct {
	refs  []patching.TemplateRef
	edits []edit
}

func (m *translation) emit(plans []*planner) {
	e := &emitter{translation: m, plans: plans, used: map[*yaml.Node]bool{}}
	for _, target := range m.Targets {
		yamledit.Get(m.node(target.Path), "apiVersion").Value = m.Migration.NewAPIVersion()
	}
	for _, d := range m.Definitions {
		yamledit.Get(m.node(d.Path), "selector", "apiVersion").Value = m.Migration.NewAPIVersion()
	}
	for _, patch := range m.class.Patches {
		definitions := slices.DeleteFunc(slices.Clone(patch.Definitions), func(d *patching.Definition) bool {
			return !slices.Contains(m.Definitions, d)
		})
		if len(definitions) == 0 {
			continue
		}
		if len(definitions) == len(patch.Definitions) {
			e.guardInPlace(patch)
		}
		e.addPatches(patch)
		for _, d := range definitions {
			e.rewriteDefinition(d)
		}
		e.removeIfEmpty(m.node(patch.Path))
	}
}

func (e *emitter) removeIfEmpty(patch *yaml.Node) {
	if len(yamledit.Items(yamledit.Get(patch, "definitions"))) > 0 {
		return
	}
	spec := yamledit.Get(e.root, "spec")
	patches := yamledit.Get(spec, "patches")
	yamledit.Remove(patches, slices.Index(patches.Content, patch))
	if len(patches.Content) == 0 {
		yamledit.Remove(spec, yamledit.Index(spec, "patches"))
	}
}

func sameEdit(a, b edit) bool {
	return a.op == b.op && slices.Equal(a.path, b.path) && a.value.equal(b.value)
}

// groupByEdits puts together the templates that need the same edits.
func (e *emitter) groupByEdits(plans []*planner, editsOf func(*planner) []edit) []sharedEdits {
	var all []sharedEdits
	for _, p := range plans {
		edits := editsOf(p)
		i := slices.IndexFunc(all, func(s sharedEdits) bool { return slices.EqualFunc(s.edits, edits, sameEdit) })
		if i < 0 {
			i = len(all)
			all = append(all, sharedEdits{edits: edits})
		}
		hasRef := func(s sharedEdits) bool { return slices.ContainsFunc(s.refs, p.target.IsSame) }
		switch at := slices.IndexFunc(all, hasRef); {
		case at < 0:
			all[i].refs = append(all[i].refs, p.target.TemplateRef)
		case at != i:
			e.refuse(slices.Concat(edits, all[at].edits)[0].at,
				"Convert the class together with just one of them. "+
					"If an overlay makes them differ, have it add a patch to the class instead.",
				"the rewrite depends on the template, and the input has several different %s named %s",
				p.target.Kind, p.target.Name)
		}
	}
	return slices.DeleteFunc(all, func(s sharedEdits) bool { return len(s.refs) == 0 })
}

// editsAt returns what stands in an old operation's place.
func (p *planner) editsAt(op *patching.Operation) []edit {
	var edits []edit
	for _, s := range p.sections {
		for _, e := range s.edits {
			if s.role == ownPatch && e.at == op {
				edits = append(edits, e)
			}
		}
	}
	return edits
}

// rewriteDefinition splits a definition around the operations that differ between its templates.
func (e *emitter) rewriteDefinition(d *patching.Definition) {
	plans := slices.DeleteFunc(slices.Clone(e.plans), func(p *planner) bool { return !d.Selects(p.target.TemplateRef) })
	if len(plans) == 0 || len(d.Operations) == 0 {
		return
	}
	groupsOf := func(operations []*patching.Operation) []sharedEdits {
		return e.groupByEdits(plans, func(p *planner) (edits []edit) {
			for _, op := range operations {
				edits = append(edits, p.editsAt(op)...)
			}
			return edits
		})
	}
	start, end := 0, len(d.Operations)
	for start < end && len(groupsOf(d.Operations[start:start+1])) == 1 {
		start++
	}
	for end > start && len(groupsOf(d.Operations[end-1:end])) == 1 {
		end--
	}
	parts := slices.Concat(
		groupsOf(d.Operations[:start]), groupsOf(d.Operations[start:end]), groupsOf(d.Operations[end:]))
	parts = slices.DeleteFunc(parts, func(s sharedEdits) bool { return len(s.edits) == 0 })

	node, definitions := e.node(d.Path), yamledit.Get(e.node(d.Patch.Path), "definitions")
	selector, list := yamledit.Copy(yamledit.Get(node, "selector")), yamledit.Get(node, "jsonPatches")
	var operations [][]*yaml.Node
	for _, part := range parts {
		operations = append(operations, e.operations(part.edits))
	}
	comments := e.lostComments(d)
	for _, op := range d.Operations {
		if c := e.changes[op]; c.path != nil && c.value == nil && !c.isArgument && !e.used[e.node(op.Path)] {
			e.report(op.Path, catalog.ClassOperationDropped.Findingf(
				"in patch %s, %s %s was dropped: %s has no empty values",
				d.Patch.Name, op.Op, op.Pointer, e.Migration.To))
		}
	}
	at := slices.Index(definitions.Content, node)
	if len(parts) == 0 {
		list.Content = nil
		yamledit.Remove(definitions, at)
		yamledit.KeepLines(definitions, at, comments)
		return
	}
	list.Content = operations[0]
	yamledit.KeepLines(list, len(list.Content), comments)
	narrow(yamledit.Get(node, "selector"), parts[0].refs, d, e.class)
	for i, part := range parts[1:] {
		own := yamledit.Copy(selector)
		narrow(own, part.refs, d, e.class)
		definitions.Content = slices.Insert(definitions.Content, at+1+i, definition(own, operations[i+1]))
	}
}

// lostComments returns the operations that are gone and had comments, as comments.
func (e *emitter) lostComments(d *patching.Definition) string {
	var b strings.Builder
	for _, op := range d.Operations {
		if n := e.node(op.Path); !e.used[n] && yamledit.HasComments(n) {
			holder := yamledit.Sequence(n)
			yamledit.Remove(holder, 0)
			b.WriteString(holder.FootComment)
		}
	}
	return b.String()
}

func definition(selector *yaml.Node, operations []*yaml.Node) *yaml.Node {
	list := yamledit.Sequence(operations...)
	return yamledit.Mapping(yamledit.String("selector"), selector, yamledit.String("jsonPatches"), list)
}

// narrow makes a definition's selector pick just the given references.
func narrow(selector *yaml.Node, refs []patching.TemplateRef, d *patching.Definition, class *patching.Class) {
	isMismatch := func(ref patching.TemplateRef) bool { return d.Selects(ref) != slices.ContainsFunc(refs, ref.IsSame) }
	if !slices.ContainsFunc(class.Refs, isMismatch) {
		return
	}
	match := yamledit.Mapping()
	for _, s := range refs {
		if yamledit.Get(match, s.Holder) == nil {
			picks := yamledit.Plain("true")
			if s.Worker != "" {
				picks = yamledit.Mapping(yamledit.String("names"), yamledit.Sequence())
			}
			match.Content = append(match.Content, yamledit.String(s.Holder), picks)
		}
		if names := yamledit.Get(match, s.Holder, "names"); names != nil {
			names.Content = append(names.Content, yamledit.String(s.Worker))
		}
	}
	yamledit.Become(yamledit.Get(selector, "matchResources"), match)
}

func (e *emitter) operations(edits []edit) []*yaml.Node {
	var nodes []*yaml.Node
	for _, ed := range edits {
		n := yamledit.Mapping()
		if ed.from != nil && !e.used[e.node(ed.from.Path)] {
			n = e.node(ed.from.Path)
			e.used[n] = true
		}
		setText(n, "op", ed.op)
		setText(n, "path", ed.path.Pointer())
		e.setValue(n, ed.value)
		if !e.isFlow() {
			n.HeadComment += ed.comment
		}
		nodes = append(nodes, n)
	}
	return nodes
}

// isFlow holds for a class that may be JSON, which has no comments and no block style.
func (e *emitter) isFlow() bool { return yamledit.Get(e.root, "spec").Style&yaml.FlowStyle != 0 }

// setText keeps the style of a string that is there, unless it comes to have several lines.
func setText(n *yaml.Node, key, text string) {
	was := yamledit.Get(n, key)
	if was == nil {
		was = yamledit.String("")
		n.Content = append(n.Content, yamledit.String(key), was)
	}
	if was.Value != text && strings.Contains(text, "\n") {
		was.Style = yaml.LiteralStyle
	}
	if was.Value != text {
		was.Tag, was.Value = "!!str", text
	}
}

func (e *emitter) setValue(n *yaml.Node, v *value) {
	at := max(yamledit.Index(n, "value"), yamledit.Index(n, "valueFrom"))
	if v == nil {
		if at >= 0 {
			yamledit.Remove(n, at)
		}
		return
	}
	if at < 0 {
		at = len(n.Content)
		n.Content = append(n.Content, yamledit.String(""), yamledit.Mapping())
	}
	key, was := n.Content[at], n.Content[at+1]
	if v.node != nil {
		key.Value, n.Content[at+1] = "value", e.copyIfUsed(v.node)
		keepComments(key, was, n.Content[at+1])
		return
	}
	if key.Value != "valueFrom" {
		key.Value, n.Content[at+1] = "valueFrom", yamledit.Mapping()
		keepComments(key, was, n.Content[at+1])
	}
	from, kind := n.Content[at+1], "template"
	if v.variable != "" {
		kind = "variable"
	}
	if len(from.Content) == 2 && from.Content[0].Value != kind {
		from.Content[0].Value = kind
	}
	if yamledit.Text(from, kind) != v.template && strings.Contains(v.template, "\n") && !e.isFlow() {
		n.Style, from.Style = 0, 0
	}
	setText(from, kind, cmp.Or(v.variable, v.template))
	if text := yamledit.Get(from, kind); text.Style == 0 && strings.HasPrefix(text.Value, "{") && !e.isFlow() {
		text.Style = yaml.SingleQuotedStyle
	}
}

// keepComments puts the comments of a value that was replaced above its key.
func keepComments(key, was, now *yaml.Node) {
	kept := map[*yaml.Node]bool{}
	yamledit.Walk(now, func(n *yaml.Node) { kept[n] = true })
	yamledit.Walk(was, func(n *yaml.Node) {
		if !kept[n] && n.LineComment != "" {
			key.HeadComment += n.LineComment + "\n"
		}
		if !kept[n] {
			key.HeadComment += strings.TrimLeft(n.HeadComment, "\n") + n.FootComment
		}
	})
}

// copyIfUsed returns a node, or a copy if any of it stands in the class already.
func (e *emitter) copyIfUsed(n *yaml.Node) *yaml.Node {
	taken := false
	yamledit.Walk(n, func(part *yaml.Node) {
		taken = taken || e.used[part]
		e.used[part] = true
	})
	if taken {
		return yamledit.Copy(n)
	}
	return n
}
