package helm

import (
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/render"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/variant"
)

var mutated = flag.String("charts", "../../../testdata/before/helm", "the charts whose values are mutated")

// mutations returns values files that each make one value null, empty or, if it is a boolean, the opposite.
func mutations(values map[string]any) (all []map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		others := []any{nil}
		switch value := values[key].(type) {
		case map[string]any:
			for _, inner := range mutations(value) {
				others = append(others, inner)
			}
		case []any:
			others = append(others, []any{})
		case bool:
			others = append(others, !value)
		case string, float64:
			others = append(others, reflect.Zero(reflect.TypeOf(value)).Interface())
		}
		for _, other := range others {
			all = append(all, map[string]any{key: other})
		}
	}
	return all
}

// TestEachValueMutatedAlone does what the proof has no time for.
func TestEachValueMutatedAlone(t *testing.T) {
	set := providers.Builtin()
	pool := must(render.NewPool(set))
	defer pool.Close()
	options := workspace.Options{Extensions: []string{".yaml", ".tpl"}, Domains: set.Domains()}
	tree := must(workspace.Load(t.Context(), []string{*mutated}, options))
	compared := 0
	for _, c := range findCharts(plan.New(set, tree), nil) {
		c.pool = pool
		if c.convert(t.Context(), nil); len(c.active()) == 0 {
			continue
		}
		changed, start := c.changedFiles(c.active()), c.atHand()[0]
		all, seen := mutations(variant.Merge(c.loaded.Defaults(), start.content)), map[[32]byte]bool{}
		for _, mutation := range all {
			m, err := &trial{Values: Values{content: start.content.With(mutation)}}, error(nil)
			if m.before, m.reached, err = c.render(t.Context(), m, nil); err != nil || seen[c.fingerprint(m)] ||
				c.countBroken(m) > 0 {
				continue
			}
			seen[c.fingerprint(m)] = true
			if m.after, _, err = c.render(t.Context(), m, changed); err == nil {
				err = sameObjects(c, m)
			} else if c.countMissing(m) > c.countMissing(start) {
				continue
			}
			if compared++; err != nil {
				t.Errorf("%s with %v: %v", filepath.Base(c.path), mutation, err)
			}
		}
		t.Logf("%s: %d mutations, %d different renderings", filepath.Base(c.path), len(all), len(seen))
	}
	if compared == 0 {
		t.Error("nothing was compared")
	}
}

// isValidInBoth is false for an original that is invalid, or that has no valid form in the new version.
func isValidInBoth(m *rules.Migration, old capi.Object) bool {
	asFile, err := rewrite.Decoded(m, old)
	return err == nil && len(m.OldSchema.Admit(old).Invalid)+len(m.NewSchema.Admit(asFile).Invalid) == 0
}

func sameObjects(c *chart, t *trial) error {
	olds, news := objectsOf(t.before), objectsOf(t.after)
	if len(olds) != len(news) {
		return fmt.Errorf("%d objects became %d", len(olds), len(news))
	}
	for i, old := range olds {
		m := c.migrations.For(old.APIVersion(), old.Kind())
		if m == nil {
			if !reflect.DeepEqual(old, news[i]) {
				return fmt.Errorf("%s changed", old.Identity())
			}
			continue
		}
		if !isValidInBoth(m, old) {
			continue
		}
		if problems := verify.Compare(m, old.Clone(), news[i].Clone()); verify.Blocks(problems) {
			return fmt.Errorf("%s: %s", old.Identity(), problems[0].Message)
		}
	}
	return nil
}
