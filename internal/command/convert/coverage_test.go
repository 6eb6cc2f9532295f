package convert_test

import (
	"fmt"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
)

// statement is the same for a rule at every place where it is mounted.
func statement(rule *rules.Rule) string { return fmt.Sprint(rule.From.Last(), ": ", rule.Why) }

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
		markRules(item, step.Next(rules.Item), covered)
	}
}

func TestGoldensCoverEveryKindAndRule(t *testing.T) {
	kinds, covered := map[*rules.Table]bool{}, map[string]bool{}
	for _, folder := range []string{"manifests", "dumps"} {
		for name, text := range readTree(t, "../../../testdata/before/"+folder) {
			for _, part := range yamledit.Split(text) {
				for _, o := range manifest.Objects(must(manifest.Open(name, part, yamledit.Layout{})).Root) {
					if table := o.Table(); table != nil {
						kinds[table] = true
						markRules(o.Node, table.Old(), covered)
					}
				}
			}
		}
	}
	for _, table := range rules.Tables() {
		if !kinds[table] {
			t.Errorf("no golden holds a %s %s", table.OldAPIVersion(), table.Kind)
		}
		for _, rule := range table.Rules {
			if rule.From != nil && !covered[statement(rule)] {
				covered[statement(rule)] = true
				t.Errorf("no golden holds %s of a %s", rule.From, table.Kind)
			}
		}
	}
}
