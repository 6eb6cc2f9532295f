package rewrite

import (
	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// superseded returns the keys of a mapping whose fields do not count, because another is set. It must
// run before any field of the mapping has moved.
func (r *rewriter) superseded(n *yaml.Node, step *rules.Step) (keys []*yaml.Node) {
	for key, value := range yamledit.Entries(n) {
		next := step.Next(key.Value)
		if next == nil || next.Rule == nil || next.Rule.Unless == nil {
			continue
		}
		rule := next.Rule
		rival := yamledit.Get(n, rule.Rival()...)
		if rival == nil || isEmpty(rival) {
			continue
		}
		if !isEmpty(value) && r.mayBeUnset(n, rule.Rival()) {
			r.refuse(catalog.VariableValue, key, "Keep only one of the two fields, and convert again.",
				"%s counts only while %s is not set, which depends on a variable", rule.From, rule.Unless)
		}
		keys = append(keys, key)
	}
	return keys
}

// mayBeUnset reports whether a field that is written may yet come out empty. Nobody leaves a name so.
func (r *rewriter) mayBeUnset(n *yaml.Node, path fieldpath.Path) bool {
	for _, name := range path {
		i := yamledit.Index(n, name)
		if i < 0 || r.keeps(n.Content[i], n.Content[i+1]) {
			return true
		}
		n = n.Content[i+1]
	}
	return path.Last() != "name" && placeholder.Only(n.Value)
}
