package source

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/report"
)

// Names hands out the names of a chart's named templates.
type Names struct {
	Chart string
	// Taken holds those that the chart defines. Conversions add theirs.
	Taken map[string]bool
}

// converter is one try at a document.
type converter struct {
	Conversion
	*Document
	names Names
	holes []hole
	// durations holds, for a duration that may be empty, the pipeline that tells.
	durations map[string]string
	err       error
}

var (
	errTangled = errors.New("the template's actions and its YAML do not nest in one another at the top of the object")
	// errStuck says that the findings tell why.
	errStuck = errors.New("the object cannot be converted")
	alias    = regexp.MustCompile(`[:\-\[,] +\*[\w-]+`)
)

// Convert converts an object that has a table. If it cannot, it returns findings that say why.
func (d *Document) Convert(names Names) (*Conversion, []report.Finding) {
	c := d.try(names)
	if c.err != nil && !errors.Is(c.err, errStuck) && d.forceSpec() {
		c = d.try(names)
	}
	if c.err == nil {
		return &c.Conversion, nil
	}
	if errors.Is(c.err, errStuck) {
		return nil, slices.DeleteFunc(c.Findings, func(f report.Finding) bool { return f.Severity != report.Error })
	}
	finding := catalog.TemplateTangled.Findingf("%s", placeholder.Restore(c.err.Error()))
	finding.Line, finding.Fix = d.Line, "Give each if, range and end a line of its own, around whole fields, or convert the object by hand."
	return nil, []report.Finding{finding}
}

func (d *Document) try(names Names) *converter {
	c := &converter{Document: d, names: names, durations: map[string]string{}}
	c.Start, c.End = d.Extent()
	d.written = nil
	if spec := child(d.nodes, "spec"); spec != nil && isUnpredictable(spec) {
		spec.forced = true
	}
	hasSpec := anyNode(d.nodes, func(n *node) bool { return n.level == 0 && (n.key == "spec" || n.kind == splice) })
	if !hasSpec && (d.Define != "" || anyNode(d.nodes, func(n *node) bool { return n.adrift })) {
		c.err = errors.New("the object's spec is written elsewhere")
		return c
	}
	if d.Tangled || planChildren(d.nodes, d.root()).failed {
		c.err = errTangled
		return c
	}
	c.Assumed = assumptions(d.nodes, d.root(), nil)
	c.Text = placeholder.Restore(strings.ReplaceAll(c.fragment(d.nodes, d.root(), false), commentMark, ""))
	if c.err == nil {
		_, c.err = gotemplate.Parse(d.file.Apply([]Edit{c.Edit}, c.Defines))
	}
	return c
}

// isUnpredictable reports whether an entry has parts that cannot be told apart: lines that may
// belong anywhere, or an alias that may refer to another part.
func isUnpredictable(n *node) bool {
	return anyNode(n.children, func(inner *node) bool { return inner.adrift }) ||
		isDynamic(n) && anyNode(n.children, func(inner *node) bool { return inner.kind != text && alias.MatchString(inner.first.masked) })
}

func (d *Document) forceSpec() bool {
	forced := false
	anyNode(d.nodes, func(n *node) bool {
		if isRootKey(n, "spec") && !n.forced {
			n.forced, forced = true, true
		}
		return false
	})
	return forced
}

// Postpone makes the next conversion leave more to render time: the fields nearest to some v1beta2
// paths that came out wrong, or else the whole spec. It reports whether any were left to postpone.
func (d *Document) Postpone(paths []fieldpath.Path) bool {
	var nearest []*node
	for _, path := range paths {
		nearest = append(nearest, d.nearest(path)...)
	}
	for _, n := range nearest {
		n.forced = true
	}
	return len(nearest) > 0 || d.forceSpec()
}

func (d *Document) nearest(path fieldpath.Path) []*node {
	path = slices.Clone(path)
	for i, step := range path {
		if strings.Trim(step, "0123456789") == "" {
			path[i] = fieldpath.Item
		}
	}
	var nearest []*node
	best := 1
	for _, n := range d.written {
		to := n.at.to
		shared := min(len(to), len(path))
		if n.forced || shared < best || to[0] != "spec" || !slices.Equal(to[:shared], path[:shared]) {
			continue
		}
		if shared > best {
			best, nearest = shared, nil
		}
		if !slices.ContainsFunc(nearest, func(above *node) bool { return above.last.end >= n.last.end }) {
			nearest = append(nearest, n)
		}
	}
	return nearest
}

// Unreached returns the actions that open the outermost branches which changed and never ran.
func (d *Document) Unreached(ran func(opener *gotemplate.Action) bool) []*gotemplate.Action {
	var found []*gotemplate.Action
	var visit func(nodes []*node)
	visit = func(nodes []*node) {
		for i := 0; i < len(nodes); i++ {
			n := nodes[i]
			if n.run > 0 && n.kind != block {
				i += n.run - 1 // The helper converts whatever the branches in it give.
				continue
			}
			for _, a := range n.arms {
				switch opener := a.opener.control[len(a.opener.control)-1]; {
				case n.kind != block:
				case ran(opener) && n.run == 0:
					visit(a.nodes)
				case !ran(opener) && (n.run > 0 || anyChanges(a.nodes)):
					found = append(found, opener)
				}
			}
			if n.opened {
				visit(n.children)
			}
			i += max(n.run-1, 0)
		}
	}
	visit(d.nodes)
	return found
}

func anyChanges(nodes []*node) bool {
	return anyNode(nodes, func(n *node) bool {
		return n.run > 0 || n.guard != "" || n.kind == entry && n.at.step != nil && n.at.step.Rule != nil
	})
}
