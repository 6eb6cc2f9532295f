package kustomize

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// solution is a rewrite of a shared patch, and the small patches around it wherever it does
// not give what is wanted.
type solution struct {
	*translation
	additions  []edit
	components []newComponent
	results    map[*step]capi.Object
	cost       int
}

// What a solution costs, next to one added operation.
const (
	// undoCost is for taking out what the shared patch put in.
	undoCost = 10
	// displacedCost is for each copy of settings that the shared patch no longer holds.
	displacedCost = 8
	// sortingCost is for a completion that only sorts, and deferralCost for one that does more.
	sortingCost  = 4
	deferralCost = 30
	// rolloutCost is for an object whose arguments end up in another order.
	rolloutCost = 1000
)

// tolerance is how far a result may be from what is wanted.
type tolerance int

const (
	exact tolerance = iota
	anyOrder
	// anyDifference holds only where a completion follows.
	anyDifference
)

// weigh returns nil for a rewrite that cannot be made to serve every demand.
func (p *patch) weigh(t *translation, demands []demand) *solution {
	if firstError(t.findings) != nil {
		return nil
	}
	s := &solution{translation: t, results: map[*step]capi.Object{}}
	byEntry := map[*entry][]demand{}
	for _, d := range demands {
		got, err := d.entry.run(t.root, d.before)
		if err != nil {
			if prepared := s.prepare(d); prepared != nil {
				got, err = d.entry.run(t.root, prepared)
			}
		}
		if err != nil || (got == nil) != (d.want == nil) {
			return nil
		}
		if got != nil {
			s.results[d.step], byEntry[d.entry] = got, append(byEntry[d.entry], d)
		}
	}
	for _, e := range p.entries {
		if !s.serve(p, e, byEntry[e]) {
			return nil
		}
	}
	return s
}

// serve adds what one entry needs, and reports whether that was enough.
func (s *solution) serve(p *patch, e *entry, demands []demand) bool {
	if e.isRemovable() && len(demands) > 0 && !s.try(e, demands, nil, exact) && !slices.ContainsFunc(demands, changesAnything) {
		// A base has applied the patch already, and its new form would add its items again.
		for _, d := range demands {
			s.results[d.step] = d.want
		}
		s.additions, s.cost = append(s.additions, removal(e.doc, e.list, e.node)), s.cost+1
		return true
	}
	if e.target == nil && !p.isJSON() && s.root.Kind == yaml.SequenceNode && !s.addTarget(e, demands) {
		return false
	}
	if e.target == nil || !s.follow(e, demands, yamledit.Copy(e.target.node), exact) {
		for _, same := range byObjectName(demands) {
			follows := func(tolerated tolerance) bool { return s.follow(e, same, targetOf(same), tolerated) }
			if !slices.ContainsFunc([]tolerance{exact, anyOrder, anyDifference}, follows) {
				return false
			}
		}
	}
	if s.replaces(e) {
		s.additions = append(s.additions, removal(e.doc, e.list, e.node))
	}
	return true
}

// replaces reports whether the follow-ups take the place of an inline patch, of which nothing is left.
func (s *solution) replaces(e *entry) bool {
	if !s.isDisplaced || !s.isEmpty() || !e.isRemovable() {
		return false
	}
	doc := e.patches[0].doc
	return doc.host != nil && !strings.Contains(doc.part.Text, "#")
}

func changesAnything(d demand) bool { return !reflect.DeepEqual(d.old, d.after) }

func (e *entry) isRemovable() bool {
	return e.form != configured && e.doc.file.writable != nil && len(e.patches) == 1 && e.unseen == ""
}

// addTarget gives an entry the target that a JSON patch needs.
func (s *solution) addTarget(e *entry, demands []demand) bool {
	if len(byObjectName(demands)) != 1 || e.doc.file.writable == nil {
		return false
	}
	target := targetOf(demands)
	s.cost++
	s.additions = append(s.additions, edit{doc: e.doc, apply: func(twin func(*yaml.Node) *yaml.Node) {
		twin(e.node).Content = append(twin(e.node).Content, yamledit.String("target"), yamledit.Copy(target))
	}})
	return true
}

func byObjectName(demands []demand) (groups [][]demand) {
	at := map[string]int{}
	for _, d := range demands {
		key := d.after.Kind() + "/" + d.namespace() + "/" + d.after.Name()
		if _, known := at[key]; !known {
			at[key], groups = len(groups), append(groups, nil)
		}
		groups[at[key]] = append(groups[at[key]], d)
	}
	return groups
}

// follow looks for one patch, or none, after which all the demands are met.
func (s *solution) follow(e *entry, demands []demand, target *yaml.Node, tolerated tolerance) bool {
	i := slices.IndexFunc(demands, func(d demand) bool { return !sameBody(s.results[d.step], d.want) })
	if i < 0 {
		return true
	}
	if tolerated != exact && s.try(e, demands, nil, tolerated) {
		return true
	}
	if e.form == configured || e.doc.file.writable == nil {
		return false
	}
	followUp := s.followUp(e, demands[i], tolerated)
	text, err := printNew(followUp, e.doc)
	if err != nil || !s.try(e, demands, followUp, tolerated) {
		return false
	}
	s.cost += strings.Count(text, "\n")/4 + 1 + undoCost*(strings.Count(text, "op: test")-strings.Count(text, "op: move"))
	if s.isDisplaced {
		s.cost += displacedCost
	}
	item := literal(text)
	if e.form != mergeOnly {
		item = inlineEntry(target, text)
	}
	note := "# Completes the shared patch above for this base.\n"
	if s.replaces(e) {
		note = ""
	}
	s.additions = append(s.additions, insertion(e.doc, e.list, e.node, 1, item, note))
	return true
}

// followUp is a JSON patch, or a merge patch in the list that takes no other.
func (s *solution) followUp(e *entry, d demand, tolerated tolerance) *yaml.Node {
	t := &translation{demand: d, appends: tolerated == anyOrder}
	if e.form != mergeOnly {
		return yamledit.Sequence(t.difference(s.results[d.step])...)
	}
	t.root = yamledit.Mapping()
	for _, name := range headerFields {
		if value := yamledit.Get(s.root, name); value != nil {
			t.root.Content = append(t.root.Content, yamledit.String(name), yamledit.Copy(value))
		}
	}
	t.fitMerge(t.root, nil, s.results[d.step], d.want)
	return t.root
}

// try keeps the results of a follow-up, which may be nil, if they are all as wanted.
func (s *solution) try(e *entry, demands []demand, followUp *yaml.Node, tolerated tolerance) bool {
	results, cost := make([]capi.Object, len(demands)), 0
	for i, d := range demands {
		var err error
		if results[i] = s.results[d.step]; followUp != nil {
			results[i], err = e.run(followUp, results[i])
		}
		isReordered := tolerated >= anyOrder && sameBody(withSortedArguments(results[i]), withSortedArguments(d.want))
		switch {
		case err != nil:
			return false
		case sameBody(results[i], d.want):
		case isReordered && d.isCompleted():
			cost += sortingCost
		case isReordered:
			cost += rolloutCost
		case tolerated == anyDifference && d.isCompleted():
			cost += deferralCost + len((&translation{demand: d}).difference(results[i]))
		default:
			return false
		}
	}
	for i, d := range demands {
		s.results[d.step] = results[i]
	}
	s.cost += cost
	return true
}
