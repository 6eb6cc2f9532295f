// Package repair turns the findings that a machine can fix into kubectl commands, and those into a
// script. It only writes text: the reader runs it.
//
// A step is one command that stands alone, so the script and a finding's fix show the same text. It
// names kinds and not objects where it can, and works out each patch from what the cluster holds when
// it runs. That keeps it short for a large fleet, and makes a second run do nothing.
package repair

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/lib/shell"
	"github.com/capi-migrate/capi-migrate/report"
)

// Connection holds the kubectl flags that lead to the audited cluster. They are empty for a dump.
type Connection struct{ Kubeconfig, Context, Server string }

// kubectl returns the program's name with the flags.
func (c Connection) kubectl() string {
	command := "kubectl"
	for _, flag := range [][2]string{{"kubeconfig", c.Kubeconfig}, {"context", c.Context}, {"server", c.Server}} {
		if flag[1] != "" {
			command += " --" + flag[0] + "=" + shell.Quote(flag[1])
		}
	}
	return command
}

// Step is a command, and the findings that it fixes.
type Step struct {
	Advice, Command string
	Findings        []report.Finding
}

// Planner plans the repair of one fleet.
type Planner struct {
	Fleet      *fleet.Fleet
	Connection Connection
	// Namespace and Cluster are those that the audit was narrowed to.
	Namespace, Cluster string
}

// call is the line of a step that fixes one finding. Many findings may have the same.
type call struct {
	recipe *recipe
	line   string
}

// callsPerStep bounds a step, which is repeated in the fix of each of its findings.
const callsPerStep = 40

// Plan returns the steps in the order in which to run them, and makes each the fix of its findings.
func (p Planner) Plan(findings []report.Finding) []Step {
	var calls []call
	fixes := map[call][]*report.Finding{}
	for i, f := range findings {
		c := p.callFor(f)
		if c.recipe == nil {
			continue
		}
		if fixes[c] == nil {
			calls = append(calls, c)
		}
		fixes[c] = append(fixes[c], &findings[i])
	}
	var steps []Step
	for _, r := range recipes {
		own := slices.DeleteFunc(slices.Clone(calls), func(c call) bool { return c.recipe != r })
		for chunk := range slices.Chunk(own, callsPerStep) {
			step := Step{Advice: r.advice, Command: p.command(r, chunk)}
			fix := step.Advice + ":\n" + step.Command
			for _, c := range chunk {
				for _, f := range fixes[c] {
					f.Fix = fix
					step.Findings = append(step.Findings, *f)
				}
			}
			steps = append(steps, step)
		}
	}
	return steps
}

// command is a subshell, so that a failure ends neither more nor less than the step when it is pasted.
// The functions also exit by themselves, since bash ignores set -e in a step that is followed by && or ||.
func (p Planner) command(r *recipe, calls []call) string {
	lines := []string{"set -euo pipefail"}
	if p.Connection != (Connection{}) {
		lines = append(lines, "kubectl() { command "+p.Connection.kubectl()+` "$@"; }`)
	}
	lines = append(lines, patchAll)
	if r == raiseOwners {
		lines = append(lines, p.ownerMoves()...)
	}
	lines = append(lines, r.function)
	for _, c := range calls {
		lines = append(lines, c.line)
	}
	return "(\n  " + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n  ") + "\n)"
}

// callFor has no recipe for a finding that needs a person, or nothing.
func (p Planner) callFor(f report.Finding) call {
	kind := schema.FromAPIVersionAndKind(f.Object.APIVersion, f.Object.Kind).GroupKind()
	o := p.Fleet.Get(fleet.Key{GroupKind: kind, Namespace: f.Object.Namespace, Name: f.Object.Name})
	switch rule := catalog.Lookup(f.Rule); {
	case f.Severity == report.Info:
	case rule == catalog.StoredVersion:
		return p.migrateStorage(f.Object.Name)
	case rule == catalog.OldManagedFields:
		return p.dropEntries(p.Fleet.Kind(kind))
	case rule == catalog.OldOwnerReference && o != nil:
		return p.raiseOwners(o)
	case rule == catalog.ArgumentOwnership && o != nil:
		return p.repairArguments(o)
	}
	return call{}
}

// resource names an object's kind for kubectl.
func (p Planner) resource(o *fleet.Object) string {
	if k := p.Fleet.Kind(o.GroupKind); k != nil {
		return shell.Quote(k.Plural + "." + k.Storage + "." + k.Group)
	}
	return shell.Quote(strings.ToLower(fmt.Sprint(o.GroupKind)))
}

// everywhere selects all that was audited.
func (p Planner) everywhere() string {
	if p.Namespace != "" {
		return "--namespace=" + shell.Quote(p.Namespace)
	}
	return "--all-namespaces"
}

// only selects one object. Unlike a name, a selector gives a list, which is empty once the object is gone.
func (p Planner) only(o *fleet.Object) string {
	name := fields.OneTermEqualSelector("metadata.name", o.Name).String()
	return p.resource(o) + " --namespace=" + shell.Quote(cmp.Or(o.Namespace, "default")) +
		" --field-selector=" + shell.Quote(name)
}

// allLike selects the audited objects of one kind, but no Secrets that are not Cluster API's.
func (p Planner) allLike(o *fleet.Object) string {
	isSecret := o.GroupKind == schema.GroupKind{Kind: "Secret"}
	switch {
	case p.Cluster != "", isSecret && !o.HasClusterLabel:
		return p.only(o)
	case isSecret:
		return p.resource(o) + " " + p.everywhere() + " --selector=" + capi.ClusterLabel
	}
	return p.resource(o) + " " + p.everywhere()
}
