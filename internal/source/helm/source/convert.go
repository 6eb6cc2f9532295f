package source

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/helpers"
	"github.com/capi-migrate/capi-migrate/report"
)

// Options are what a conversion has to know of the chart.
type Options struct {
	// Chart is the chart's name, which begins the names of new templates.
	Chart string
	// Names hands out the names of new templates.
	Names *helpers.Names
	// Patched is set where a ClusterClass's patches may count on the object's arguments.
	Patched bool
}

// Conversion is a converted document.
type Conversion struct {
	Edit
	// Defines are named templates to add to the file.
	Defines string
	// Helpers are the definitions that the chart's generated file has to gain.
	Helpers []string
	// RenderTimeLines are the first lines of the parts that are converted at render time.
	RenderTimeLines []int
	// Assumed holds the values without which the new version may refuse an object that the old one accepted.
	Assumed []Assumption
	// Findings have their line, but no file or object.
	Findings []FieldFinding
}

// converter is one try at a document.
type converter struct {
	Conversion
	*Document
	opts     Options
	helpers  *helpers.Set
	standIns []standIn
	// emptyTests holds, for each piped value that may be empty, the condition under which it is not.
	emptyTests map[string]string
	err        error
}

var (
	errMisnested = errors.New("the template's actions and its YAML do not nest in one another at the top of the object")
	// errReported says that the findings tell why, and that another try cannot help.
	errReported = errors.New("the object cannot be converted")
	alias       = regexp.MustCompile(`[:\-\[,] +\*[\w-]+`)
)

// Convert converts an object that has a migration. If it cannot, it returns findings that say why.
func (d *Document) Convert(opts Options) (*Conversion, []report.Finding) {
	c := d.try(opts)
	if c.err != nil && !errors.Is(c.err, errReported) && d.specToRenderTime() {
		c = d.try(opts)
	}
	if c.err == nil {
		return &c.Conversion, nil
	}
	if !errors.Is(c.err, errReported) {
		finding := catalog.TemplateTangled.Findingf("%s", placeholder.Restore(c.err.Error()))
		finding.Fix = "Give each if, range and end a line of its own, around whole fields, " +
			"or convert the object by hand."
		finding.Line = d.Line
		return nil, []report.Finding{finding}
	}
	var findings []report.Finding
	for _, f := range c.Findings {
		if f.Severity == report.Error {
			findings = append(findings, f.Finding)
		}
	}
	return nil, findings
}

func (d *Document) try(opts Options) *converter {
	c := &converter{Document: d, opts: opts, emptyTests: map[string]string{}}
	c.helpers = opts.Names.For(opts.Chart, d.Migration)
	c.Start, c.End = d.Extent()
	d.written = nil
	if spec := child(d.nodes, "spec"); spec != nil && isInseparable(spec) {
		spec.forceRenderTime = true
	}
	mayBeSpec := func(n *node) bool { return n.level == 0 && (n.key == "spec" || n.kind == printedLines) }
	if !anyNode(d.nodes, mayBeSpec) && (d.Define != "" || anyNode(d.nodes, hasUnknownLevel)) {
		c.err = errors.New("the object's spec is written elsewhere")
		return c
	}
	root := field{migration: d.Migration, step: d.Migration.Old(), patched: opts.Patched}
	root.from, root.to = fieldpath.Path{}, fieldpath.Path{}
	if d.Unclear || planChildren(d.nodes, root).needsParent {
		c.err = errMisnested
		return c
	}
	c.Assumed = assumptions(d.nodes, root, nil)
	c.Text = placeholder.Restore(strings.ReplaceAll(c.fragment(d.nodes, root, false), commentMark, ""))
	c.Helpers = c.helpers.Definitions
	if c.err == nil {
		_, c.err = gotemplate.Parse(c.standingAlone())
	}
	return c
}

// standingAlone returns the converted document as a template of its own, which is quicker to check than its file.
func (c *converter) standingAlone() string {
	text := "{{ range . }}" // The document may break out of a loop.
	for _, name := range usageOf(c.file.Actions[c.file.IndexFrom(c.Start):c.file.IndexFrom(c.End)]).free {
		text += "{{ " + name + " := 0 }}"
	}
	return text + c.Text + "{{ end }}" + c.Defines
}

func hasUnknownLevel(n *node) bool { return n.levelUnknown }

// isInseparable reports whether an entry's parts cannot be converted one by one: it has printed lines
// that may belong anywhere, or an alias that may refer to another part.
func isInseparable(n *node) bool {
	hasAlias := func(n *node) bool { return n.kind != scalarLine && alias.MatchString(n.first.masked) }
	return anyNode(n.children, hasUnknownLevel) || isDynamic(n) && anyNode(n.children, hasAlias)
}

// specToRenderTime has the whole spec converted at render time, and reports whether that is new.
func (d *Document) specToRenderTime() (isNew bool) {
	anyNode(d.nodes, func(n *node) bool {
		if isRootKey(n, "spec") && !n.forceRenderTime {
			n.forceRenderTime, isNew = true, true
		}
		return false // Each branch may have a spec.
	})
	return isNew
}

// Fault is a field that came out wrong.
type Fault struct {
	// Path is the field's in the new version.
	Path fieldpath.Path
	// IsEmpty is set if the field holds nothing but empty values.
	IsEmpty bool
}

// Remedy has the next conversion avoid some faults, in the least way that has not been tried: with guards around
// an empty field, with a helper for the fields nearest to a fault, or with one for the whole spec. It reports
// whether there was anything left to try.
func (d *Document) Remedy(faults []Fault) bool {
	var guard, helper []*node
	for _, fault := range faults {
		path, guarded := fault.Path.General(), len(guard)
		for _, n := range d.written {
			isInside := len(path) > 1 && n.at.to.HasPrefix(path) && n.at.from.Last() == n.key
			mayGuard := valueCondition(n, n.at) != "" || n.at.is(crd.List)
			if fault.IsEmpty && isInside && !n.forceGuard && n.guard == "" && mayGuard {
				guard = append(guard, n)
			}
		}
		if len(guard) == guarded {
			helper = append(helper, d.nearest(path)...)
		}
	}
	for _, n := range guard {
		n.forceGuard = true
	}
	for _, n := range helper {
		n.forceRenderTime = true
	}
	return len(guard)+len(helper) > 0 || d.specToRenderTime()
}

// nearest returns the entries of the spec, among those converted in place, that share most of a new path.
func (d *Document) nearest(path fieldpath.Path) (nearest []*node) {
	best := 1
	for _, n := range d.written {
		to := n.at.to
		shared := min(len(to), len(path))
		if n.forceRenderTime || shared < best || to[0] != "spec" || !slices.Equal(to[:shared], path[:shared]) {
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
	return unreached(d.nodes, ran)
}

func unreached(nodes []*node, ran func(*gotemplate.Action) bool) (found []*gotemplate.Action) {
	// A helper converts whatever the branches in its input give, so those need not run.
	for i := 0; i < len(nodes); i += max(nodes[i].renderTimeRun, 1) {
		n := nodes[i]
		inPlace := n.renderTimeRun == 0
		for _, b := range n.branches {
			switch opener := b.opener.control[len(b.opener.control)-1]; {
			case n.kind != block:
			case ran(opener) && inPlace:
				found = append(found, unreached(b.nodes, ran)...)
			case !ran(opener) && (!inPlace || anyNode(b.nodes, isChanged)):
				found = append(found, opener)
			}
		}
		if n.descend && inPlace {
			found = append(found, unreached(n.children, ran)...)
		}
	}
	return found
}

func isChanged(n *node) bool {
	return n.renderTimeRun > 0 || n.guard != "" || n.ranged != "" ||
		n.kind == entry && n.at.step != nil && n.at.step.Rule != nil
}
