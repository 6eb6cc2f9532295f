package explain_test

import (
	"os"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/command/explain"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testprovider"
)

func TestPagesAreCurrent(t *testing.T) {
	for name, want := range explain.Pages(providers.Described()) {
		if got, err := os.ReadFile("../../../docs/" + name); err != nil || string(got) != want {
			t.Errorf("docs/%s is stale: run `make generate`", name)
		}
	}
}

func TestEveryNameIsExplained(t *testing.T) {
	for _, name := range explain.Names(providers.Described()) {
		if _, err := explain.Name(providers.Described(), name); err != nil {
			t.Error(err)
		}
	}
}

func TestEveryChangeHasAnExample(t *testing.T) {
	for _, migration := range providers.Builtin().All() {
		for _, rule := range migration.Rules {
			if rule.From == nil || migration.OldShape().At(rule.From) == nil {
				continue
			}
			name := migration.Kind + "." + rule.From.String()
			answer, err := explain.Name(providers.Builtin(), name)
			if err != nil {
				t.Fatal(err)
			}
			if topic := answer.Topics[0]; !strings.Contains(topic.Before, rule.From.Last()+":") || topic.After == topic.Before {
				t.Errorf("%s: before:\n%s\nafter:\n%s", name, topic.Before, topic.After)
			}
		}
	}
}

func TestAProviderInTheSetIsExplained(t *testing.T) {
	set := rules.NewSet(testprovider.Widget())
	for name, want := range map[string]string{
		"Widget":                  "Widget, from example.com/v1beta2 to v1beta3",
		"size":                    "After:\n  kind: Widget\n  spec:\n    disks: 1",
		"Widget.spec.flags":       "Widget.spec.flags -> spec.args, as a list of name and value",
		"args":                    "- name: other",
		"owner.apiVersion":        "-> a group without a version",
		"legacy":                  "Widget.spec.legacy -> removed",
		"Widget.spec.zone":        "The field is the same in v1beta3.",
		"Widget.spec.args[].name": "This is a v1beta3 path.",
	} {
		answer, err := explain.Name(set, name)
		if got := strings.Join(answer.Lines(), "\n"); err != nil || !strings.Contains(got, want) {
			t.Errorf("%s: got %v and\n%s\nwant %q", name, err, got, want)
		}
	}
	for _, name := range []string{"", "Widget.spec.absent", "nodeDrainTimeout"} {
		if _, err := explain.Name(set, name); err == nil {
			t.Errorf("%q was explained", name)
		}
	}
}
