package translate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/logic"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
)

const (
	whyParents = "Adds the parents that the next patches write into. %s leaves out empty ones."
	whyRemoval = "Removes what is there only under these conditions. %s refuses empty values."
)

// added names and describes a patch by its role. A %s stands for the new version.
var added = map[patchRole]struct{ suffix, description string }{
	parentsBefore: {"Parents", whyParents},
	parentsAfter:  {"Parents", whyParents},
	parentsLast:   {"Parents", whyParents},
	removalBefore: {"Reset", whyRemoval},
	removalAfter:  {"Cleanup", whyRemoval},
	continued:     {"Continued", "Continues the patch above, after the values that may be empty."},
	gathering:     {"Arguments", "Sets the arguments of the patches above. %s has them in a sorted list."},
	guarded:       {"IfSet", "Is skipped when its value would be empty, which %s would refuse or store."},
}

func (e *emitter) sectionsOf(patch *patching.Patch) []*section {
	var sections []*section
	for _, p := range e.plans {
		for _, s := range p.sections {
			if s.patch == patch {
				sections = append(sections, s)
			}
		}
	}
	return sections
}

// guardInPlace gives a patch the guard as its own enabledIf, if nothing else is left in it.
func (e *emitter) guardInPlace(patch *patching.Patch) {
	sections := e.sectionsOf(patch)
	i := slices.IndexFunc(sections, func(s *section) bool { return s.role == guarded })
	needsOwnPatch := func(s *section) bool {
		hasOtherGuard := s.role == guarded && !logic.Equal(s.when, sections[i].when)
		return s.level > 0 || s.role == ownPatch || s.role == removalAfter || hasOtherGuard
	}
	if i < 0 || slices.ContainsFunc(sections, needsOwnPatch) {
		return
	}
	for _, s := range sections {
		switch s.role {
		case guarded:
			s.role = ownPatch
		case parentsAfter:
			s.role = parentsLast
		}
	}
	node := e.node(patch.Path)
	if yamledit.Get(node, "enabledIf") == nil {
		at := yamledit.Index(node, "definitions")
		node.Content = slices.Insert(node.Content, at, yamledit.String("enabledIf"), conditionNode(""))
	}
	text, _ := e.conditions.enabledIf(sections[i].when)
	setText(node, "enabledIf", text)
}

func conditionNode(text string) *yaml.Node {
	n := yamledit.String(text)
	n.Style = yaml.SingleQuotedStyle
	if strings.Contains(text, "\n") {
		n.Style = yaml.LiteralStyle
	}
	return n
}

// addPatches writes the patches that must stand before and after one.
func (e *emitter) addPatches(patch *patching.Patch) {
	var distinct []*section
	for _, s := range e.sectionsOf(patch) {
		if s.role != ownPatch && !slices.ContainsFunc(distinct, s.isLike) {
			distinct = append(distinct, s)
		}
	}
	slices.SortStableFunc(distinct, func(a, b *section) int {
		return cmp.Or(cmp.Compare(a.level, b.level), cmp.Compare(a.role, b.role))
	})
	patches, after := yamledit.Get(e.root, "spec", "patches"), 1
	for _, s := range distinct {
		n := yamledit.Mapping()
		setText(n, "name", freeName(patches, patch.Name, added[s.role].suffix))
		setText(n, "description", strings.ReplaceAll(added[s.role].description, "%s", e.Migration.To))
		if text, _ := e.conditions.enabledIf(s.when); text != "" {
			n.Content = append(n.Content, yamledit.String("enabledIf"), conditionNode(text))
		}
		n.Content = append(n.Content, yamledit.String("definitions"), e.definitionsFor(s))
		at := slices.Index(patches.Content, e.node(patch.Path))
		if s.level > 0 || s.role > ownPatch {
			at, after = at+after, after+1
		}
		patches.Content = slices.Insert(patches.Content, at, n)
	}
}

func (s *section) isLike(other *section) bool {
	return s.patch == other.patch && s.role == other.role && s.level == other.level && s.round == other.round &&
		logic.Equal(s.when, other.when)
}

func (e *emitter) definitionsFor(s *section) *yaml.Node {
	list := yamledit.Sequence()
	editsOf := func(p *planner) []edit {
		if i := slices.IndexFunc(p.sections, s.isLike); i >= 0 {
			return p.sections[i].edits
		}
		return nil
	}
	for _, part := range e.groupByEdits(e.plans, editsOf) {
		if len(part.edits) > 0 {
			d := part.edits[0].at.Definition
			selector := yamledit.Copy(yamledit.Get(e.node(d.Path), "selector"))
			narrow(selector, part.refs, d, e.class)
			list.Content = append(list.Content, definition(selector, e.operations(part.edits)))
		}
	}
	return list
}

// freeName returns a name that no patch has, in camelCase or with dashes like its base.
func freeName(patches *yaml.Node, base, suffix string) string {
	if strings.Contains(base, "-") {
		suffix = "-" + strings.ToLower(strings.Replace(suffix, "If", "if-", 1))
	}
	name := base + suffix
	hasName := func(patch *yaml.Node) bool { return yamledit.Text(patch, "name") == name }
	for n := 2; slices.ContainsFunc(patches.Content, hasName); n++ {
		name = base + suffix + strconv.Itoa(n)
	}
	return name
}
