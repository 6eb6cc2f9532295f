package convert_test

import (
	"fmt"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
)

// statement is the same for a rule at every place where it is mounted.
func statement(rule *rules.Rule) string {
	if rule.From == nil {
		return fmt.Sprint(rule.To.Last(), ": ", rule.Why)
	}
	return fmt.Sprint(rule.From.Last(), ": ", rule.Why)
}

func markRules(n *yaml.Node, step *rules.Step, covered map[string]bool) {
	if step == nil {
		return
	}
	if step.Rule != nil {
		covered[statement(step.Rule)] = true
	}
	for key, value := range yamledit.Entries(n) {
		markRules(value, step.Next(key.Value), covered)
	}
	for _, item := range yamledit.Items(n) {
		markRules(item, step.Next(fieldpath.Item), covered)
	}
}

func TestGoldensCoverEveryKindAndRule(t *testing.T) {
	kinds, covered := map[*rules.Migration]bool{}, map[string]bool{}
	for _, folder := range []string{"manifests", "dumps"} {
		for name, text := range readTree(t, "../../../testdata/before/"+folder) {
			for _, part := range yamledit.Split(text) {
				for _, o := range manifest.Objects(providers.Builtin(), must(manifest.Open(name, part, yamledit.Layout{})).Root) {
					if migration := o.Migration; migration != nil {
						kinds[migration] = true
						markRules(o.Node, migration.Old(), covered)
					}
				}
			}
		}
	}
	for _, migration := range providers.Builtin().All() {
		if !kinds[migration] {
			t.Errorf("no golden holds a %s %s", migration.OldAPIVersion(), migration.Kind)
		}
		for _, rule := range migration.Rules {
			if rule.From != nil && !covered[statement(rule)] {
				covered[statement(rule)] = true
				t.Errorf("no golden holds %s of a %s", rule.From, migration.Kind)
			}
		}
	}
}
