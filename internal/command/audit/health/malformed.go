package health

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
)

// conditionType is as wide as what the API server takes, since readiness gates bring types of their own.
var conditionType = regexp.MustCompile(`^([a-z0-9.-]+/)?[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$`)

func checkMalformed(n *Node) {
	if !fleet.IsOwn(n.Object.GroupKind) {
		return // the contract lets providers keep the old form, in which a reason is optional
	}
	seen := map[string]bool{}
	for _, c := range n.Object.Conditions {
		var problems []string
		if !conditionType.MatchString(c.Type) {
			problems = append(problems, "has a type that is not a CamelCase name")
		}
		if seen[c.Type] {
			problems = append(problems, "is listed twice")
		}
		seen[c.Type] = true
		if c.Status != fleet.True && c.Status != fleet.False && c.Status != fleet.Unknown {
			problems = append(problems, fmt.Sprintf("has the status %q, not True, False or Unknown", c.Status))
		}
		if c.Reason == "" {
			problems = append(problems, "has no reason")
		}
		if c.Since.IsZero() {
			problems = append(problems, "has no lastTransitionTime")
		}
		if len(problems) > 0 {
			n.note(catalog.ConditionMalformed.Findingf("condition %q %s", c.Type, strings.Join(problems, " and ")),
				"fix the controller that writes it; the object's managedFields name it")
		}
	}
}
