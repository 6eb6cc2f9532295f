package embedded

import (
	"cmp"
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

// maskJinja makes a variable of each value that is one expression, and so may have any type. It returns
// a key that is an expression, or "".
func maskJinja(root *yaml.Node, expressions view.Expressions) (computedKey string) {
	yamledit.Walk(root, func(n *yaml.Node) {
		for key, value := range yamledit.Entries(n) {
			if strings.Contains(key.Value, "{{") {
				computedKey = key.Value
			}
			if strings.HasPrefix(value.Value, "{{") && strings.Index(value.Value, "}}") == len(value.Value)-len("}}") {
				yamledit.Become(value, yamledit.Plain(placeholder.Token(expressions.Variable(value.Value))))
			}
		}
	})
	return computedKey
}
