package kustomize

import (
	"fmt"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/catalog"
	"github.com/capi-migrate/capi-migrate/internal/manifest"
	"github.com/capi-migrate/capi-migrate/internal/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/proof"
	"github.com/capi-migrate/capi-migrate/internal/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/rules"
	"github.com/capi-migrate/capi-migrate/internal/yamledit"
)

// compare remembers its answers, since overlays build most of their base's objects alike.
func (t *tree) compare(was builtObject, now string, from *origin) []proof.Problem {
	key := comparison{was: was.json, now: now}
	if from != nil && from.held == nil {
		key.class = from.class
	}
	if known, ok := t.compared.Load(key); ok {
		return known.([]proof.Problem)
	}
	problems := compareBuilt(was, now, key.class)
	t.compared.Store(key, problems)
	return problems
}

type comparison struct {
	was, now string
	class    *class
}

func compareBuilt(was builtObject, now string, c *class) []proof.Problem {
	fails := func(message string) []proof.Problem {
		finding := catalog.NotProved.Findingf("%s", message)
		finding.Fix = byHandFix
		return []proof.Problem{{Finding: finding}}
	}
	// A generator may have taken in a converted file, and a controller's patches are proved apart.
	if was.id.group == "" && manifest.Mentions(was.json) || slices.Contains(controllerGroups, was.id.group) {
		return nil
	}
	oldRoot, newRoot := readBuilt(was.json), readBuilt(now)
	if oldRoot == nil || newRoot == nil {
		return fails("the object would be gone")
	}
	old, got := objectOf(oldRoot), objectOf(newRoot)
	table := tableOf(old)
	if c != nil {
		// The class stage proves its own moves, and the webhook's code what comes before them.
		halfway, _ := converted(old)
		if moved := c.move(halfway); firstError(moved.findings) != nil || !sameBody(moved.object, got) {
			return fails("the class's patches would differ from the conversion of those that are built now")
		}
		halfway["metadata"] = got["metadata"]
		if table == onlyReferences {
			return nil
		}
		text, _ := kubeyaml.Marshal(halfway) // It was read from JSON.
		newRoot, _ = yamledit.Read(string(text))
	}
	if table == nil || old.APIVersion() == got.APIVersion() {
		if rewrite.RaiseOwners(oldRoot); !reflect.DeepEqual(objectOf(oldRoot), got) {
			return fails("the object would change, though it keeps its version")
		}
		return nil
	}
	problems := sortArguments(newRoot, got)
	claim, err := proof.NewClaim(table.Type(), oldRoot)
	if err != nil {
		return fails(err.Error())
	}
	problems = append(problems, claim.Check(newRoot)...)
	for i, p := range problems {
		if value, _ := got.Lookup(p.Path); p.Rule == catalog.InvalidResult.Name && isArgumentValue(got, p.Path) && placeholder.In(fmt.Sprint(value)) {
			problems[i].Message += ", since kustomize prints " + placeholder.Restore(fmt.Sprint(value)) + " without quotes"
			problems[i].Fix = `v1beta1 refuses that too. Put the quotes into the variable, as in ${PODS:="110"}, and convert again.`
		}
	}
	return problems
}

func isArgumentValue(o capi.Object, path rules.Path) bool {
	return len(path) > 2 && isAmong(path[:len(path)-2], argumentPaths(o))
}

// readBuilt gives an object as kustomize prints it, where a variable has lost its quotes.
func readBuilt(object string) *yaml.Node {
	text, err := kubeyaml.JSONToYAML([]byte(object))
	if err != nil || object == "" {
		return nil
	}
	root, _ := yamledit.Read(placeholder.MaskVariables(string(text)))
	return root
}

// sortArguments warns of each list that is out of order, and sorts its nodes for the proof.
func sortArguments(root *yaml.Node, o capi.Object) (problems []proof.Problem) {
	for _, path := range argumentPaths(o) {
		if slices.IsSortedFunc(o.List(path), rewrite.ByName) {
			continue
		}
		finding := catalog.OverlayReorders.Findingf("applying this build rolls Machines: %s is no longer sorted (%s)", path, namesAt(o, path))
		finding.Fix = "Plan for the rollout, and give a template a new name. Or add a patch here that writes the list out sorted."
		problems = append(problems, proof.Problem{Finding: finding})
		slices.SortStableFunc(yamledit.Items(yamledit.Get(root, path...)), func(a, b *yaml.Node) int { return rewrite.ByName(decode(a), decode(b)) })
	}
	return problems
}
