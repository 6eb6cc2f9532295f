package patching

import (
	"maps"
	"slices"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

// addClashes gives each map variable that fills an argument list the names that the patches also
// set there. In a map the last one won, and a list refuses a name that comes twice.
func (p *refScenarios) addClashes(explorers []*explorer, full *base) {
	written := p.argumentNames(full)
	seen := map[string]bool{}
	for _, e := range explorers {
		for _, set := range e.settings {
			entries, _ := set.value.(map[string]any)
			if set.purpose != filled || entries == nil || seen[set.path.String()] {
				continue
			}
			seen[set.path.String()] = true
			for _, name := range fixedNamesBeside(firstKey(set.path.Last()), written) {
				clash := setting{path: set.path.Child(name), value: madeUp + "override", purpose: edge}
				p.scenarios = append(p.scenarios, p.with(full.scenario(), clash))
			}
		}
	}
}

// argumentNames returns, for each argument list, the names that the operations write to it.
func (p *refScenarios) argumentNames(b *base) [][]string {
	all := p.ref.Migration.Rules
	names := make([][]string, len(all))
	for _, s := range p.before.run(b.scenario()).steps {
		var value any
		if kjson.Unmarshal([]byte(s.value), &value) != nil {
			continue
		}
		for _, key := range slices.Backward(s.Target()) {
			value = map[string]any{key: value}
		}
		object, _ := value.(map[string]any)
		for i, rule := range all {
			if rule.Change.IsArgumentList {
				names[i] = slices.AppendSeq(names[i], maps.Keys(capi.Object(object).Child(rule.From...)))
			}
		}
	}
	return names
}

// fixedNamesBeside returns the names that are not made up, from each list that has a given name.
func fixedNamesBeside(name string, lists [][]string) []string {
	var fixed []string
	for _, names := range lists {
		if slices.Contains(names, name) {
			fixed = append(fixed, names...)
		}
	}
	fixed = slices.DeleteFunc(fixed, func(other string) bool { return strings.Contains(other, madeUp) })
	return sortedSet(fixed)
}
