package explain_test

import (
	"os"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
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
	for _, table := range rules.Tables() {
		for _, rule := range table.Rules {
			if rule.From == nil || table.Type().Shape().At(rule.From) == nil {
				continue
			}
			name := table.Kind + "." + rule.From.String()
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
