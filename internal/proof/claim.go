package proof

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/catalog"
)

// Claim is an object as it was before its nodes were rewritten, rendered with sample values.
type Claim struct {
	oldType  *capi.Type
	samples  []*Sample
	rendered []capi.Object
}

// NewClaim renders an object of an old type: with its variables at their defaults and, if any has
// one, with all of them set.
func NewClaim(t *capi.Type, root *yaml.Node) (*Claim, error) {
	c := &Claim{oldType: t, samples: Samples(root, t.Shape())}
	for _, sample := range c.samples {
		old, err := sample.Render(root)
		if err != nil {
			return nil, err
		}
		c.rendered = append(c.rendered, old)
	}
	return c, nil
}

// Check compares the converted object with the original, under the same values. It may be
// called once.
func (c *Claim) Check(root *yaml.Node) []Problem {
	var problems []Problem
	for i, sample := range c.samples {
		converted, err := sample.Render(root)
		if err != nil {
			return []Problem{notProved(nil, "the result cannot be read: %v", err)}
		}
		found := Options{MadeUp: sample.isMadeUp}.compare(c.oldType, c.rendered[i], converted)
		// A default that neither version accepts only means that the variable must be set.
		again := keysOf(found)
		problems = slices.DeleteFunc(problems, func(p Problem) bool { return p.Rule == catalog.InvalidOriginal.Name && !again[p.key()] })
		known := keysOf(problems)
		for _, problem := range found {
			if key := problem.key(); !known[key] {
				problems, known[key] = append(problems, problem), true
			}
		}
	}
	return problems
}

func (p Problem) key() string { return p.Rule + " " + pathKey(p.Path) }

func keysOf(problems []Problem) map[string]bool {
	keys := make(map[string]bool, len(problems))
	for _, p := range problems {
		keys[p.key()] = true
	}
	return keys
}
