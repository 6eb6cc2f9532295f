package expr

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
)

// The conditions that do not depend on anything.
const (
	Always = "true"
	never  = "false"
)

// comparisons are the functions that give a boolean.
var comparisons = []string{"eq", "ne", "lt", "le", "gt", "ge", "not", "empty", "hasKey", "has", "semverCompare"}

// Condition returns an expression that is true just when a template writes true, or "" if the
// template is not of a form that has one. isBoolean tells which fields hold a boolean.
func Condition(text string, isBoolean func(field string) bool) string {
	r := &conditionReader{text: text, actions: Actions(text), isBoolean: isBoolean}
	condition := r.branch("")
	if r.failed || len(r.actions) > 0 {
		return ""
	}
	return condition
}

// conditionReader takes a template's actions off the front.
type conditionReader struct {
	text      string
	actions   []*gotemplate.Action
	done      int
	isBoolean func(field string) bool
	failed    bool
}

// words returns the text up to the next action.
func (r *conditionReader) words() string {
	if len(r.actions) == 0 {
		return strings.TrimSpace(r.text[r.done:])
	}
	return strings.TrimSpace(r.text[r.done:r.actions[0].Start])
}

func (r *conditionReader) take() *gotemplate.Action {
	a := r.actions[0]
	r.actions, r.done = r.actions[1:], a.End
	return a
}

func (r *conditionReader) atBranchEnd() bool {
	return len(r.actions) == 0 || r.actions[0].Role == gotemplate.Else || r.actions[0].Role == gotemplate.End
}

// branch reads one word, action or structure. dot is the field that a `with` has entered, if any.
func (r *conditionReader) branch(dot string) string {
	word, condition := r.words(), ""
	if r.atBranchEnd() {
		r.failed = r.failed || !slices.Contains([]string{"", Always, never}, word)
		return map[bool]string{true: Always, false: never}[word == Always]
	}
	switch a := r.take(); {
	case a.Keyword == "if", a.Keyword == "with":
		condition = r.structure(a.Keyword, a.Body, dot)
	case a.Role == gotemplate.Output && a.Keyword == "":
		condition = r.writesTrue(r.fromRoot(a.Body, dot))
	}
	r.failed = r.failed || condition == "" || word != "" || r.words() != "" || !r.atBranchEnd()
	return condition
}

// structure reads an `if` or a `with` from after its first action to after its end.
func (r *conditionReader) structure(keyword, body, dot string) string {
	test, inner := r.fromRoot(body, dot), dot
	if keyword == "with" {
		inner = test
	}
	then := r.branch(inner)
	if r.failed {
		return ""
	}
	next := r.take()
	if next.Role == gotemplate.End {
		return choose(test, then, never)
	}
	if next.Body != "" {
		keyword, body, chained := strings.Cut(next.Body, " ")
		r.failed = !chained || keyword != "if" && keyword != "with"
		return choose(test, then, r.structure(keyword, strings.TrimSpace(body), dot))
	}
	otherwise := r.branch(dot)
	if !r.failed {
		r.take()
	}
	return choose(test, then, otherwise)
}

// fromRoot returns an expression as it reads outside every structure.
func (r *conditionReader) fromRoot(expression, dot string) string {
	r.failed = r.failed || HasVariable(expression) || dot != "" && (!IsField(dot) || !IsField(expression))
	if strings.HasPrefix(expression, "$") {
		return expression
	}
	return dot + expression
}

func (r *conditionReader) writesTrue(expression string) string {
	function, _, _ := strings.Cut(expression, " ")
	compares := IsComparison(function) && !strings.Contains(literal.ReplaceAllString(expression, ""), "|")
	if compares || IsField(expression) && r.isBoolean(expression) {
		return expression
	}
	return "eq (toString " + Operand(expression) + `) "true"`
}

func choose(test, then, otherwise string) string {
	not := "not " + Operand(test)
	join := func(operator, a, b string) string { return operator + " " + Operand(a) + " " + Operand(b) }
	switch {
	case then == otherwise:
		return then
	case then == Always && otherwise == never:
		return test
	case then == never && otherwise == Always:
		return not
	case otherwise == never:
		return join("and", test, then)
	case otherwise == Always:
		return join("or", not, then)
	case then == Always:
		return join("or", test, otherwise)
	}
	return join("or", join("and", test, then), join("and", not, otherwise))
}
