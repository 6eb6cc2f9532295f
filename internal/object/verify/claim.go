package verify

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// Document is one YAML document, whose ${VARIABLES} are placeholder tokens.
type Document struct {
	Text string
	// Root is what the YAML library made of the text.
	Root *yaml.Node
	// Expanded is set if aliases have since been written out in Root.
	Expanded bool
}

// Subject is an object in a document.
type Subject struct {
	Migration *rules.Migration
	// Path leads to it from the document's root.
	Path fieldpath.Path
}

// Claim holds a document as it was before its nodes were rewritten, rendered with sample values.
type Claim struct {
	subjects []Subject
	// usual renderings must convert exactly. The others give variables empty values, and only warn.
	usual, empty []rendering
}

type rendering struct {
	*Sample
	// before is the whole document.
	before any
	// byNode is set where the substituted text is no YAML, so that each scalar is substituted alone.
	byNode bool
}

// NewClaim renders the original document. It must be called before any node is edited.
func NewClaim(original Document, subjects []Subject) (*Claim, error) {
	var parts []part
	for _, subject := range subjects {
		parts = append(parts, part{nodeAt(original.Root, subject.Path), subject.Migration.OldShape()})
	}
	c := &Claim{subjects: subjects}
	samples := samplesOf(parts)
	for _, sample := range samples {
		r, err := renderOriginal(original, sample, false)
		if err != nil {
			r, err = renderOriginal(original, sample, true)
		}
		if err != nil {
			return nil, err
		}
		c.usual = append(c.usual, r)
	}
	for _, sample := range emptySamples(samples[0], parts) {
		// Values that break the original prove nothing.
		if r, err := renderOriginal(original, sample, false); err == nil {
			c.empty = append(c.empty, r)
		}
	}
	return c, nil
}

func renderOriginal(original Document, sample *Sample, byNode bool) (r rendering, err error) {
	r = rendering{Sample: sample, byNode: byNode}
	r.before, err = r.render(original)
	return r, err
}

// render substitutes the variables in the text, as clusterctl and Flux do, and has the YAML library read the result.
func (r rendering) render(d Document) (any, error) {
	if r.byNode {
		return yamledit.DecodeWith(d.Root, r.scalar)
	}
	text := placeholder.Replace(d.Text, r.substitute)
	if text == d.Text && !d.Expanded {
		return yamledit.Decode(d.Root)
	}
	root, err := yamledit.Read(text)
	if err != nil || root == nil {
		return nil, err
	}
	return yamledit.Decode(root)
}

// Check compares the converted document with the original, under the same values. It returns the
// problems of each subject, and may be called once.
func (c *Claim) Check(converted Document, opts Options) [][]Problem {
	problems := make([][]Problem, len(c.subjects))
	for _, r := range c.usual {
		for i, found := range c.compare(r, converted, opts) {
			problems[i] = merge(problems[i], firstDifference(found))
		}
	}
	for _, r := range c.empty {
		for i, found := range c.compare(r, converted, opts) {
			if !Blocks(problems[i]) {
				problems[i] = append(problems[i], r.nameVariables(c.subjects[i], converted.Root, found, problems[i])...)
			}
		}
	}
	return problems
}

func (c *Claim) compare(r rendering, converted Document, opts Options) [][]Problem {
	opts.MadeUp = r.isMadeUp
	after, err := r.render(converted)
	problems := make([][]Problem, len(c.subjects))
	for i, subject := range c.subjects {
		old, got := objectAt(r.before, subject.Path), objectAt(after, subject.Path)
		switch {
		case err != nil:
			problems[i] = []Problem{notProved(nil, "the result cannot be read: %v", err)}
		case old == nil || got == nil:
			problems[i] = []Problem{notProved(nil, "the object is not there once the variables are substituted")}
		default:
			problems[i] = opts.compare(subject.Migration, old, got)
			for j, problem := range problems[i] {
				if r.useDefaults {
					problems[i][j] = excuseEmptyDefault(subject, converted.Root, problem)
				}
			}
		}
	}
	return problems
}

// merge adds the problems under one more sample.
func merge(known, found []Problem) []Problem {
	// A default that neither version accepts only means that the variable must be set.
	again := keysOf(found)
	known = slices.DeleteFunc(known, func(p Problem) bool {
		return p.Rule == catalog.InvalidOriginal.Name && !again[p.key()]
	})
	seen := keysOf(known)
	for _, problem := range found {
		if !seen[problem.key()] {
			seen[problem.key()] = true
			known = append(known, problem)
		}
	}
	return known
}

func (p Problem) key() string { return p.Rule + " " + pathKey(p.Path) }

func keysOf(problems []Problem) map[string]bool {
	keys := make(map[string]bool, len(problems))
	for _, p := range problems {
		keys[p.key()] = true
	}
	return keys
}

func objectAt(document any, path fieldpath.Path) capi.Object {
	value, _ := capi.Object{"": document}.Lookup(append(fieldpath.Path{""}, path...))
	fields, _ := value.(map[string]any)
	return fields
}

// nodeAt returns nil if the path leads nowhere.
func nodeAt(n *yaml.Node, path fieldpath.Path) *yaml.Node {
	for _, step := range path {
		n = yamledit.Child(n, step)
	}
	return n
}
