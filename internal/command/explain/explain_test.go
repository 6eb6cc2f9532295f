package explain_test

import (
	"os"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/explain"
)

func TestPagesAreCurrent(t *testing.T) {
	for name, want := range explain.Pages() {
		if got, err := os.ReadFile("../../../docs/" + name); err != nil || string(got) != want {
			t.Errorf("docs/%s is stale: run `make generate`", name)
		}
	}
}

func TestEveryNameIsExplained(t *testing.T) {
	for _, name := range explain.Names() {
		if _, err := explain.Name(name); err != nil {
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
			answer, err := explain.Name(name)
			if err != nil {
				t.Fatal(err)
			}
			if topic := answer.Topics[0]; !strings.Contains(topic.Before, rule.From.Last()+":") || topic.After == topic.Before {
				t.Errorf("%s: before:\n%s\nafter:\n%s", name, topic.Before, topic.After)
			}
		}
	}
}
