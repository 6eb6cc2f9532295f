package source

import (
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

// planEntry decides on an entry of a mapping. Its key is written out.
func planEntry(n *node, parent field) effect {
	at := parent.next(n.key)
	at.column = n.indent()
	n.at = at
	if at.change() == changes.Remove {
		// Comments and assignments inside it have to stay in the file.
		return effect{renderTime: isDynamic(n) && n.contains(func(n *node) bool {
			return n.kind == statement || n.kind == blankOrComment || yamlComment.MatchString(n.first.masked)
		})}
	}
	e := planValue(n, at)
	// Printed lines that may be this entry's siblings could hold any field of the parent.
	mayBeSiblings := anyGuessed(n.children) && (!at.isList() || at.changesInside() && len(content(n.children)) > 1)
	if mayBeSiblings && parent.changesInside() {
		return effect{needsParent: true, targets: parent.possibleTargets()}
	}
	if condition := valueCondition(n, at); n.forceGuard && condition != "" && !e.renderTime {
		e.needsGuard, e.when, e.isVague = true, []string{condition}, false
	}
	e.needsGuard = e.needsGuard || n.forceGuard && e.presence == nullable && e.condition() != ""
	if slices.ContainsFunc(e.targets, func(t target) bool { return !t.path.HasPrefix(at.to) }) {
		e.isVague = true // A guard would also hide the fields that move out of the entry.
	}
	if len(at.to) > len(parent.to) {
		e.targets = slices.DeleteFunc(e.targets, func(t target) bool { return t.path.HasPrefix(at.to) })
	}
	e.targets = append(e.targets, target{at.to, !slices.Equal(at.to, parent.to.Child(n.key))})
	if at.step != nil && at.step.Rule != nil && at.step.Rule.Also != nil {
		e.targets = append(e.targets, target{at.step.Rule.Also, true})
	}
	e.fitInto(parent, n)
	return e
}

// fitInto turns the effect of an entry's value into that of the entry on the mapping around it.
func (e *effect) fitInto(parent field, n *node) {
	at := n.at
	getsNewParent := len(at.to) > len(parent.to)+1 || !at.to.HasPrefix(parent.to)
	mayBeNull := e.presence == nullable
	switch {
	case n.forceRenderTime, e.renderTime:
		e.renderTime = true
	case !getsNewParent && e.isRequiredList(parent, n):
		if e.needsGuard {
			n.assumed = e.condition()
		}
		e.presence = alwaysPresent // Values that leave it out did not work before.
	case !getsNewParent && n.descend && isNeverLeftOut(parent, n):
		e.presence = alwaysPresent
	case mayBeNull && getsNewParent && at.chart().PipeKeepsEmpty && !e.needsGuard:
		e.presence = optional // Its new parent is guarded.
	case e.needsGuard, mayBeNull && getsNewParent:
		e.renderTime = !e.putUnderGuard(parent, n)
	case !at.to.HasPrefix(parent.to):
		e.presence = absent
	case mayBeNull && e.hasGuards && !at.patched:
		e.putUnderGuard(parent, n) // Server-side apply refuses the null that the guards inside would leave.
	}
	if e.renderTime && (e.presence != alwaysPresent || n.value != "") {
		e.presence, e.isVague = optional, true
	}
	e.needsGuard = false
	isStatus := n.key == "status" && len(parent.from) == 0
	e.needsParent = e.renderTime && (isStatus || parent.replacesDefault(n.key))
}

// isRequiredList reports whether an entry that may come out empty is a list that the old version requires.
func (e *effect) isRequiredList(parent field, n *node) bool {
	mayBeEmpty := e.presence == nullable || e.needsGuard
	return mayBeEmpty && !n.forceGuard && !e.hasGuards && n.at.is(crd.List) && parent.requires(n.key)
}

// isNeverLeftOut reports whether the new version refuses an object without an entry, as it does with an empty one.
func isNeverLeftOut(parent field, n *node) bool {
	mayGoWithSpec := len(parent.from) == 1 && n.key == "template" // A template is valid without any spec.
	return !mayGoWithSpec && !n.at.is(crd.List) && slices.Contains(parent.shape().Limits().Required, n.key)
}

func anyGuessed(nodes []*node) bool {
	return slices.ContainsFunc(nodes, func(n *node) bool { return n.levelGuessed || anyGuessed(n.inBranches()) })
}

// planValue returns the effect of an entry's value.
func planValue(n *node, at field) effect {
	inner := content(n.children)
	hasChange := at.changesInside() || at.change() != changes.Move
	switch {
	case len(inner) == 0 && n.value == "":
		return effect{}
	case at.change().IsArgumentList && argumentMap(n) != "":
		n.ranged = argumentMap(n)
		return guardedBy(n.ranged, at)
	case n.value != "" && n.value[0] != '&':
		return planScalar(n, at)
	case at.change().ChangesValue() && !at.change().IsArgumentList:
		isComputed := isDynamic(n) || anyNode(inner, func(n *node) bool { return placeholder.In(n.key) })
		return effect{presence: alwaysPresent, targets: at.possibleTargets(), renderTime: isComputed}
	case !hasChange && at.newRules() == nil && encodedSource(n) != "":
		return planEncoded(at, encodedSource(n))
	case at.is(crd.List) && (dropsEmptyInside(at.shape()) || at.next(fieldpath.Item).is(crd.Struct)):
	case !hasChange && at.newRules() == nil && !at.is(crd.Struct):
		return effectOfText(n.children)
	}
	return planInside(n, at, hasChange)
}

// planInside is for an entry whose children have to be planned one by one.
func planInside(n *node, at field, hasChange bool) effect {
	e, inner := planChildren(n.children, at), content(n.children)
	needsHelper := func(n *node) bool {
		return n.forceRenderTime || n.renderTimeRun > 0 || n.at.migration != nil && n.at.omitsZero()
	}
	switch {
	case e.needsParent && !hasChange && !anyNode(inner, needsHelper):
		return effect{presence: alwaysPresent}
	case e.needsParent:
		e.renderTime, e.presence = true, presenceOfText(n.children)
		if e.presence != alwaysPresent {
			e.presence = optional
		}
	case (e.presence == optional || e.presence == nullable) && len(at.defaults()) > 0:
		e.renderTime = true
	case e.presence == nullable && at.dropsEmpty():
		e.needsGuard = true
	case e.presence == optional:
		e.presence = nullable
	}
	n.descend = true
	if len(inner) > 0 && inner[0].sharesLine && inner[0].kind == printedLines {
		e.owned, e.renderTime = append(e.owned, target{path: at.to}), e.renderTime || len(inner) > 1
	}
	return e
}

// presenceOfText is that of an entry whose children are not planned.
func presenceOfText(nodes []*node) presence {
	for _, n := range content(nodes) {
		mayBeNull := n.kind == entry && n.value == "" && presenceOfText(n.children) != alwaysPresent
		if n.kind != block && n.encodedValue() == "" && !mayBeNull {
			return alwaysPresent
		}
	}
	return nullable
}

// effectOfText is that of an entry whose children are not planned.
func effectOfText(nodes []*node) effect {
	e := effect{presence: presenceOfText(nodes)}
	for _, n := range nodes {
		if n.kind == block && n.condition() != "" && presenceOfText(n.inBranches()) == alwaysPresent {
			e.when = append(e.when, n.condition())
		} else if n.kind != blankOrComment {
			e.isVague = true
		}
	}
	return e
}

// planEncoded is for a field that keeps its form, and is a value written as YAML or JSON.
func planEncoded(at field, value string) effect {
	switch {
	case dropsEmptyInside(at.shape()):
		return effect{renderTime: true, presence: optional}
	case !at.dropsEmpty():
		return effect{presence: alwaysPresent}
	}
	return guardedBy(value, at)
}

// guardedBy is the effect of a value that is left out while a pipeline is empty.
func guardedBy(pipeline string, at field) effect {
	if at.isTested(pipeline) {
		return effect{presence: alwaysPresent}
	}
	return effect{presence: optional, when: []string{pipeline}, needsGuard: true}
}

// planScalar is for an entry with a value on its own line.
func planScalar(n *node, at field) effect {
	e := effect{presence: alwaysPresent}
	computed := isComputed(n.value)
	isEmpty := slices.Contains([]string{"{}", "[]", `""`, "''", "null", "~"}, n.value)
	switch change := at.change(); {
	case isEmpty && (at.shape() == nil || at.shape().OmitsEmpty):
		return effect{}
	case !computed && mayBeDroppedZero(n, at):
		e.presence = optional
	case !computed && !isDynamic(n):
		e.targets = at.possibleTargets()
	case at.omitsZero() && change == changes.Move && !at.isCollection() && valueAction(n) != nil:
		return guardedBy(valueCondition(n, at), at)
	case at.changesInside(), change.MakesList, at.omitsZero():
		e.renderTime, e.targets = true, at.possibleTargets()
	case change == changes.Move && at.isCollection() && inlineValue(n) != "":
		return planEncoded(at, inlineValue(n))
	case change == changes.Move:
	case isDynamic(n) || len(n.children) > 0:
		e.renderTime = true
	case at.nodeSuffices(n.value):
	case at.chart().Pipe == "", slices.ContainsFunc(n.first.actions, isControl):
		e.renderTime = true
	case at.chart().PipeKeepsEmpty && mayBeEmpty(n):
		e.presence, e.when = nullable, []string{valueCondition(n, at)}
		e.isVague = e.when[0] == ""
	}
	return e
}

func isControl(a *gotemplate.Action) bool { return a.Role != gotemplate.Output || a.Keyword != "" }

// mayBeDroppedZero reports whether the conversion may leave out a value that is written out.
func mayBeDroppedZero(n *node, at field) bool {
	return at.omitsZero() || n.value == "0" && at.is(crd.Integer) && at.shape().OmitsEmpty
}

// inlineValue returns the pipeline whose value an entry writes as JSON, or "".
func inlineValue(n *node) string {
	if !placeholder.Is(n.value) || isDynamic(n) {
		return ""
	}
	return captured(toJSONCall, pipelineOf(n.value))
}

// mayBeEmpty reports whether an entry's scalar is one action, whose value has no default and no branch has tested.
func mayBeEmpty(n *node) bool {
	value := strings.Trim(n.value, `"'`)
	return placeholder.Is(value) && !n.at.isTested(pipelineOf(value)) && !hasDefault(valueAction(n))
}

// hasDefault reports whether an action ends in a default that is not empty, and at most quotes the result.
func hasDefault(a *gotemplate.Action) bool {
	if a == nil {
		return false
	}
	commands := a.Pipe.Cmds
	if len(commands) > 1 && commands[len(commands)-1].String() == "quote" {
		commands = commands[:len(commands)-1]
	}
	last := commands[len(commands)-1]
	return gotemplate.Function(last) == "default" && len(last.Args) > 1 &&
		last.Args[1].Type() == parse.NodeString && !operandMayPrintNothing(last.Args[1], false)
}

func bodyOf(token string) string {
	body := strings.TrimSuffix(strings.TrimPrefix(placeholder.Restore(token), "{{"), "}}")
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(body, "- "), " -"))
}

// isQuoted reports whether a masked scalar is one action, which quotes its value.
func isQuoted(value string) bool {
	return placeholder.Is(value) && quoteCall.MatchString(bodyOf(value))
}

// pipelineOf returns a pipeline that gives the value of a masked scalar, without its quotes.
func pipelineOf(value string) string {
	var parts []string
	for _, token := range placeholder.Tokens(value) {
		before, after, _ := strings.Cut(value, token)
		body := bodyOf(token)
		if bare := captured(quoteCall, body); bare != "" {
			body = bare
		}
		if len(parts) == 0 && before == "" && after == "" {
			return body
		}
		parts, value = append(parts, strconv.Quote(before), operand(body)), after
	}
	parts = slices.DeleteFunc(append(parts, strconv.Quote(value)), func(part string) bool { return part == `""` })
	return "print " + strings.Join(parts, " ")
}
