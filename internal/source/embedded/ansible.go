package embedded

import (
	"cmp"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/view"
)

// findInTasks finds the definitions of Ansible's k8s module, under any of its names.
func findInTasks(root *yaml.Node, add func(*yaml.Node, held)) {
	yamledit.Walk(root, func(task *yaml.Node) {
		for module, arguments := range yamledit.Entries(task) {
			if module.Value != "k8s" && !strings.HasSuffix(module.Value, ".k8s") {
				continue
			}
			h := held{isAnsible: true}
			if yamledit.Text(arguments, "state") == "patched" {
				h.obstacle = "it is a patch, in which a list replaces what a map added to"
			}
			add(cmp.Or(yamledit.Get(arguments, "definition"), yamledit.Get(arguments, "resource_definition")), h)
		}
	})
}

// maskJinja makes a variable of each expression in a value. One that is the whole value may have any type.
// It returns a key that is an expression, or "".
func maskJinja(root *yaml.Node, expressions view.Expressions) (computedKey string) {
	mask := func(value *yaml.Node) {
		masked, rest := "", value.Value
		for {
			before, opened, _ := strings.Cut(rest, "{{")
			inside, after, isClosed := strings.Cut(opened, "}}")
			if !isClosed {
				break
			}
			token := placeholder.Token(expressions.Variable("{{" + inside + "}}"))
			if masked+before+after == "" {
				yamledit.Become(value, yamledit.Plain(token))
				return
			}
			masked, rest = masked+before+token, after
		}
		value.Value = masked + rest
	}
	yamledit.Walk(root, func(n *yaml.Node) {
		for key, value := range yamledit.Entries(n) {
			if strings.Contains(key.Value, "{{") {
				computedKey = key.Value
			}
			mask(value)
		}
		for _, item := range yamledit.Items(n) {
			mask(item)
		}
	})
	return computedKey
}

// omits matches an expression with the variable for which Ansible takes a field out.
var omits = regexp.MustCompile(`\{\{.*\bomit\b`)

// omittedArgument returns the name of one that Ansible may take out of an old object, or "".
func (h held) omittedArgument() string {
	for _, rule := range h.Migration.Old().Below() {
		if !rule.Change.IsArgumentList {
			continue
		}
		for name, value := range yamledit.Entries(yamledit.At(h.Node, rule.From)) {
			if omits.MatchString(value.Value) {
				return name.Value
			}
		}
	}
	return ""
}
