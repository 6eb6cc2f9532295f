package kustomize

import (
	"fmt"
	"reflect"
	"slices"

	kubeyaml "sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
)

// compare remembers its answers, since overlays build most of their base's objects alike.
func (t *tree) compare(was builtObject, now string, from *origin) []verify.Problem {
	key := comparison{was: was.json, now: now}
	if from != nil && from.held == nil {
		key.class = from.class
	}
	if known, ok := t.compared.Load(key); ok {
		return known.([]verify.Problem)
	}
	problems := compareBuilt(was, now, key.class)
	t.compared.Store(key, problems)
	return problems
}

type comparison struct {
	was, now string
	class    *class
}

func compareBuilt(was builtObject, now string, c *class) []verify.Problem {
	fails := func(message string) []verify.Problem {
		finding := catalog.NotProved.Findingf("%s", message)
		finding.Fix = byHandFix
		return []verify.Problem{{Finding: finding}}
	}
	// A generator may have taken in a converted file, and a controller's patches are proved apart.
	if was.id.group == "" && providers.Builtin().Mentions(was.json) || slices.Contains(controllerGroups, was.id.group) {
		return nil
	}
	before, after := readBuilt(was.json), readBuilt(now)
	if before.Root == nil || after.Root == nil {
		return fails("the object would be gone")
	}
	old, got := objectOf(before.Root), objectOf(after.Root)
	migration := migrationOf(old)
	if c != nil {
		// The class stage proves its own moves, and the webhook's code what comes before them.
		halfway, _ := converted(old)
		if moved := c.move(halfway); firstError(moved.findings) != nil || !sameBody(moved.object, got) {
			return fails("the class's patches would differ from the conversion of those that are built now")
		}
		halfway["metadata"] = got["metadata"]
		if migration == onlyReferences {
			return nil
		}
		text, _ := kubeyaml.Marshal(halfway) // It was read from JSON.
		after.Text = string(text)
		after.Root, _ = yamledit.Read(after.Text)
	}
	if migration == nil || old.APIVersion() == got.APIVersion() {
		if rewrite.RaiseOwners(providers.Builtin(), before.Root); !reflect.DeepEqual(objectOf(before.Root), got) {
			return fails("the object would change, though it keeps its version")
		}
		return nil
	}
	claim, err := verify.NewClaim(before, []verify.Subject{{Migration: migration}})
	if err != nil {
		return fails(err.Error())
	}
	problems := claim.Check(after, verify.Options{Reordered: catalog.OverlayReorders})[0]
	for i, p := range problems {
		if p.Rule == catalog.OverlayReorders.Name {
			problems[i].Message, problems[i].Path = "applying this build rolls Machines: "+p.Message, nil
			problems[i].Fix = "Plan for the rollout, and give a template a new name. Or add a patch here that writes the list out sorted."
		}
		if value, _ := got.Lookup(p.Path); p.Rule == catalog.InvalidResult.Name && isArgumentValue(got, p.Path) && placeholder.In(fmt.Sprint(value)) {
			problems[i].Message += ", since kustomize prints " + placeholder.Restore(fmt.Sprint(value)) + " without quotes"
			problems[i].Fix = `v1beta1 refuses that too. Put the quotes into the variable, as in ${PODS:="110"}, and convert again.`
		}
	}
	return problems
}

func isArgumentValue(o capi.Object, path fieldpath.Path) bool {
	return len(path) > 2 && isAmong(path[:len(path)-2], argumentPaths(o))
}

// readBuilt gives an object as kustomize prints it, where a variable has lost its quotes.
func readBuilt(object string) verify.Document {
	text, err := kubeyaml.JSONToYAML([]byte(object))
	if err != nil || object == "" {
		return verify.Document{}
	}
	d := verify.Document{Text: placeholder.MaskVariables(string(text))}
	d.Root, _ = yamledit.Read(d.Text)
	return d
}
