package providers_test

import (
	"slices"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// eachField visits every path of a type's CRD schema.
func eachField(shape *crd.Shape, path fieldpath.Path, visit func(fieldpath.Path, *crd.Shape)) {
	if shape == nil || shape.Schema == nil {
		return
	}
	visit(path, shape)
	for name, field := range shape.Fields {
		eachField(field, slices.Concat(path, fieldpath.Path{name}), visit)
	}
	eachField(shape.Elem, slices.Concat(path, fieldpath.Path{fieldpath.Item}), visit)
}

func TestEveryOldFieldHasARuleOrTheSamePath(t *testing.T) {
	formAfter := map[*changes.Change]crd.Form{changes.Seconds: crd.Integer, changes.Arguments: crd.List, changes.NamedList: crd.List}
	for _, old := range capi.Types() {
		if !old.IsOld() {
			continue
		}
		migration := providers.Builtin().For(old.APIVersion(), old.Kind)
		if migration == nil {
			t.Errorf("no table for %s %s", old.APIVersion(), old.Kind)
			continue
		}
		eachField(old.Shape(), nil, func(path fieldpath.Path, was *crd.Shape) {
			target, want := migration.Map(path), was.Form
			if rule := target.Rule; rule != nil {
				if rule.Change == changes.Remove || rule.Change == changes.Arguments && len(target.Rest) > 0 {
					return
				}
				if form, ok := formAfter[rule.Change]; ok && len(target.Rest) == 0 {
					want = form
				}
			}
			if now := old.Current.Shape().At(target.Path); now == nil || now.Form != want {
				t.Errorf("%s %s: %s goes to %s, which v1beta2 does not have in that form", old.Version, old.Kind, path, target.Path)
			}
		})
	}
}

func TestEveryRuleNamesRealFields(t *testing.T) {
	for _, migration := range providers.Builtin().All() {
		old := capi.Lookup(migration.OldAPIVersion(), migration.Kind)
		for _, rule := range migration.Rules {
			if rule.Why == "" {
				t.Errorf("%s: %s %s gives no reason", migration.Kind, rule.From, rule.To)
			}
			if old.Shape().At(rule.From) == nil || old.Current.Shape().At(rule.To) == nil || old.Current.Shape().At(rule.Also) == nil {
				t.Errorf("%s: the rule from %q to %q names a field that does not exist", migration.Kind, rule.From, rule.To)
			}
		}
	}
}

func TestMap(t *testing.T) {
	for _, c := range []struct{ kind, from, to, rest string }{
		{"MachineDeployment", "spec.replicas", "spec.replicas", ""},
		{"MachineDeployment", "spec.strategy.rollingUpdate.maxSurge", "spec.rollout.strategy.rollingUpdate.maxSurge", "rollingUpdate.maxSurge"},
		{"MachineDeployment", "spec.strategy.rollingUpdate.deletePolicy", "spec.deletion.order", ""},
		{"MachineDeployment", "spec.revisionHistoryLimit", "", ""},
		{
			"ClusterClass", "spec.workers.machineDeployments[2].machineHealthCheck.unhealthyConditions[1].timeout",
			"spec.workers.machineDeployments[2].healthCheck.checks.unhealthyNodeConditions[1].timeoutSeconds", "",
		},
		{"ClusterClass", "spec.workers.machinePools[0].template.metadata", "spec.workers.machinePools[0].metadata", "metadata"},
	} {
		target := providers.Builtin().ForKind(capi.CoreGroup, c.kind).Map(fieldpath.Parse(c.from))
		if target.Path.String() != c.to || target.Rest.String() != c.rest {
			t.Errorf("%s: got %s with the rest %s, want %s with the rest %s", c.from, target.Path, target.Rest, c.to, c.rest)
		}
	}
}
