package source

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

// planEntry decides on an entry of the mapping at a place, whose key is written out.
func planEntry(n *node, parent place) effect {
	at := parent.next(n.key)
	at.column = n.indent()
	n.at = at
	if at.change() == changes.Remove {
		// Comments and assignments inside it have to stay in the file.
		return effect{late: isDynamic(n) && anyNode([]*node{n}, func(n *node) bool {
			return n.kind == statement || n.kind == filler || remark.MatchString(n.first.masked)
		})}
	}
	e := planValue(n, at)
	// A splice that may be this entry's sibling could hold any field of the parent.
	if anyGuessed(n.children) && (!at.isList() || at.changesInside() && len(content(n.children)) > 1) && parent.changesInside() {
		return effect{failed: true, targets: parent.anyTarget()}
	}
	e.targets = slices.DeleteFunc(e.targets, func(t target) bool { return t.path.HasPrefix(at.to) && len(at.to) > len(parent.to) })
	e.targets = append(e.targets, target{at.to, !slices.Equal(at.to, parent.to.Child(n.key))})
	if at.step != nil && at.step.Rule != nil && at.step.Rule.Also != nil {
		e.targets = append(e.targets, target{at.step.Rule.Also, true})
	}
	e.fitInto(parent, n)
	return e
}

// fitInto says what an entry is to the mapping round it, given what its value is.
func (e *effect) fitInto(parent place, n *node) {
	at := n.at
	getsParent := len(at.to) > len(parent.to)+1 || !at.to.HasPrefix(parent.to)
	switch {
	case !getsParent && e.isRequiredList(parent, n):
		e.presence, n.assumed, n.guard = solid, n.guard, "" // Values that leave it out did not work before.
	case e.presence == nullable && getsParent && at.chart().PipeKeepsEmpty:
		e.presence = optional // Its new parent is guarded.
	case e.presence == nullable && getsParent, n.forced:
		e.late = true
	case !at.to.HasPrefix(parent.to):
		e.presence = gone
	}
	if e.late && e.presence != solid || e.late && n.value != "" {
		e.presence = optional
	}
	e.failed = e.late && (n.key == "status" && len(parent.from) == 0 || slices.Contains(parent.defaults(), n.key))
}

// isRequiredList reports whether an entry that may come out empty is a list that v1beta1 requires.
func (e *effect) isRequiredList(parent place, n *node) bool {
	return (e.presence == nullable || n.guard != "") && !e.late && !n.forced && n.at.is(crd.List) && parent.requires(n.key)
}

func anyGuessed(nodes []*node) bool {
	return slices.ContainsFunc(nodes, func(n *node) bool {
		return n.guessed || slices.ContainsFunc(n.arms, func(a arm) bool { return anyGuessed(a.nodes) })
	})
}

// planValue returns the effect of an entry, but for the place of its own key.
func planValue(n *node, at place) effect {
	inner := content(n.children)
	isChanged := at.changesInside() || at.change() != changes.Move
	whole := effect{presence: solid, targets: at.anyTarget()}
	switch {
	case len(inner) == 0 && n.value == "":
		return effect{}
	case n.value != "" && n.value[0] != '&':
		return planScalar(n, at)
	case at.change().ChangesValue() && !at.chart().ScalarEntries:
		whole.late = isDynamic(n) || anyNode(inner, func(n *node) bool { return placeholder.In(n.key) })
		return whole
	case !isChanged && at.current() == nil && len(n.children) == 1 && unwrap(encoded, inner[0].pipeline) != "":
		return planEncoded(n, at, unwrap(encoded, inner[0].pipeline))
	case at.is(crd.List) && dropsEmptyInside(at.shape()):
	case !isChanged && at.current() == nil && !at.is(crd.Struct):
		return effect{presence: presenceOfText(n.children)}
	}
	return planOpened(n, at, isChanged)
}

// planOpened is for an entry whose children have to be looked into.
func planOpened(n *node, at place, isChanged bool) effect {
	e, inner := planChildren(n.children, at), content(n.children)
	switch {
	case e.failed && !isChanged && !anyNode(inner, func(n *node) bool { return n.forced || n.run > 0 || n.at.migration != nil && n.at.omitsZero() }):
		return effect{presence: solid}
	case e.failed:
		if e.late, e.presence = true, presenceOfText(n.children); e.presence != solid {
			e.presence = optional
		}
	case e.presence == nullable && at.dropsEmpty(), e.presence != solid && e.presence != gone && len(at.defaults()) > 0:
		e.late = true
	case e.presence == optional:
		e.presence = nullable
	}
	if n.opened = true; len(inner) > 0 && inner[0].sharesLine && inner[0].kind == splice {
		e.owned, e.late = append(e.owned, target{path: at.to}), e.late || len(inner) > 1
	}
	return e
}

// presenceOfText is that of an entry whose children are not looked into.
func presenceOfText(nodes []*node) presence {
	if slices.ContainsFunc(content(nodes), func(n *node) bool {
		return n.kind != block && unwrap(encoded, n.pipeline) == "" && (n.kind != entry || n.value != "" || presenceOfText(n.children) == solid)
	}) {
		return solid
	}
	return nullable
}

// planEncoded is for a field that keeps its form, and is a value written as YAML or JSON.
func planEncoded(n *node, at place, value string) effect {
	switch {
	case dropsEmptyInside(at.shape()):
		return effect{late: true, presence: optional}
	case !at.dropsEmpty() || slices.Contains(at.holds, value):
		return effect{presence: solid}
	case n.sharesLine || at.step != nil:
		return effect{late: true, presence: optional}
	}
	n.guard = value
	return effect{presence: optional}
}

// planScalar is for an entry with a value on its own line.
func planScalar(n *node, at place) effect {
	e := effect{presence: solid}
	computed := isComputed(n.value)
	switch change := at.change(); {
	case slices.Contains([]string{"{}", "[]", `""`, "''", "null", "~"}, n.value) && (at.shape() == nil || at.shape().OmitsEmpty):
		return effect{}
	case !computed && (at.omitsZero() || n.value == "0" && at.is(crd.Integer) && at.shape().OmitsEmpty):
		e.presence = optional
	case !computed && !isDynamic(n):
		e.targets = at.anyTarget()
	case at.changesInside(), change.MakesList, at.omitsZero():
		e.late, e.targets = true, at.anyTarget()
	case change == changes.Move && at.isCollection() && inlineValue(n) != "":
		return planEncoded(n, at, inlineValue(n))
	case change == changes.Move:
	case isDynamic(n) || len(n.children) > 0:
		e.late = true
	case at.chart().NodeSuffices != nil && at.chart().NodeSuffices(strings.Trim(n.value, `"'`)):
	case at.chart().Pipe == "":
		e.late = true
	case slices.ContainsFunc(n.first.actions, func(a *gotemplate.Action) bool { return a.Role != gotemplate.Output || a.Keyword != "" }):
		e.late = true
	case at.chart().PipeKeepsEmpty && mayBeEmpty(strings.Trim(n.value, `"'`), at):
		e.presence = nullable
	}
	return e
}

// inlineValue returns the pipeline whose value an entry writes as JSON, or "".
func inlineValue(n *node) string {
	if !placeholder.Is(n.value) || isDynamic(n) {
		return ""
	}
	return unwrap(inline, pipelineOf(n.value))
}

// mayBeEmpty reports whether a masked scalar is one action, whose value no branch has tested.
func mayBeEmpty(value string, at place) bool {
	return placeholder.Is(value) && !slices.Contains(at.holds, pipelineOf(value))
}

func bodyOf(token string) string {
	body := strings.TrimSuffix(strings.TrimPrefix(placeholder.Restore(token), "{{"), "}}")
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(body, "- "), " -"))
}

// isQuoted reports whether a masked scalar is one action, which quotes its value.
func isQuoted(value string) bool { return placeholder.Is(value) && quoted.MatchString(bodyOf(value)) }

// pipelineOf returns a pipeline that gives the value of a masked scalar, without its quotes.
func pipelineOf(value string) string {
	var parts []string
	for _, token := range placeholder.Tokens(value) {
		before, after, _ := strings.Cut(value, token)
		body := bodyOf(token)
		if bare := unwrap(quoted, body); bare != "" {
			body = bare
		}
		if len(parts) == 0 && before == "" && after == "" {
			return body
		}
		parts, value = append(parts, quote(before), operand(body)), after
	}
	return "print " + strings.Join(slices.DeleteFunc(append(parts, quote(value)), func(part string) bool { return part == `""` }), " ")
}
