package helm

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/source"
	"github.com/capi-migrate/capi-migrate/report"
)

var hashing = regexp.MustCompile(`\b(?:sha\d+sum|adler32sum)\b`)

// skipUnsafe skips the objects whose conversion could be wrong in ways that the values at hand do not show.
func (c *chart) skipUnsafe() {
	for _, o := range c.activeDocuments() {
		d := o.document
		name := cmp.Or(d.Define, "/"+path.Base(o.name))
		switch uses, processed := c.usesOf(name, map[string]bool{}); {
		case o.isFallback():
			finding := newFinding(catalog.TemplateTangled, "Remove the old branch once no release needs it.",
				"the chart chooses between this version and %s", d.Migration.To)
			o.exempt = strings.Contains(o.Text, ".Capabilities") && !c.isReached(o)
			if o.exempt {
				finding.Severity = report.Info
			}
			o.skip(finding)
		case hashing.MatchString(processed):
			o.skip(newFinding(catalog.OutputHashed, byHandFix, "the object's text is hashed in %s", processed))
		case processed != "":
			o.skip(newFinding(catalog.TemplateTangled, byHandFix,
				"other code works on the object's text, and expects the old fields: %s", processed))
		case d.Define != "" && (uses == 0 || c.hasParent):
			fix := byHandFix
			if c.hasParent {
				fix = "Convert the chart that holds this one."
			}
			o.skip(newFinding(catalog.TemplateTangled, fix,
				"the object is in the template %q, and it is not known what others do with its output", name))
		}
	}
}

// isFallback reports whether an object is the old one of two versions that a template offers: a
// condition around or in it names the new version, or another branch has the same object at that version.
func (o *chartObject) isFallback() bool {
	d := o.document
	start, end := d.Extent()
	for _, a := range o.parsed.Actions {
		decides := slices.Contains(d.Within, a) || d.Unclear && a.Start >= start && a.End <= end
		if decides && strings.Contains(a.Body, d.Migration.To) {
			return true
		}
	}
	isShared := func(a *gotemplate.Action) bool { return slices.Contains(d.Within, a) }
	return slices.ContainsFunc(o.parsed.Documents, func(other *source.Document) bool {
		return other.APIVersion == d.Migration.NewAPIVersion() && other.Kind == d.Kind &&
			other.WrittenName == d.WrittenName && slices.ContainsFunc(other.Within, isShared) &&
			d.Within[len(d.Within)-1] != other.Within[len(other.Within)-1]
	})
}

// usesOf counts the actions that name a template, or a file if the name begins with a slash. It
// also returns one that does more with the output than print it, directly or through other includes.
func (c *chart) usesOf(name string, seen map[string]bool) (uses int, processed string) {
	seen[name] = true
	for _, file := range slices.Sorted(maps.Keys(c.parsed)) {
		parsed := c.parsed[file]
		for _, caller := range slices.Sorted(maps.Keys(parsed.Trees)) {
			gotemplate.Walk(parsed.Trees[caller].Root, func(n parse.Node) {
				if !refersTo(n, name) || processed != "" {
					return
				}
				uses++
				if a := parsed.At(int(n.Position())); a != nil && !onlyPrints(a) {
					processed = parsed.Source(a)
				} else if caller != "" && !seen[caller] {
					_, processed = c.usesOf(caller, seen)
				}
			})
		}
	}
	return uses, processed
}

func refersTo(n parse.Node, name string) bool {
	switch n := n.(type) {
	case *parse.TemplateNode:
		return n.Name == name
	case *parse.StringNode:
		return n.Text == name || name[0] == '/' && strings.HasSuffix("/"+n.Text, name)
	}
	return false
}

// onlyPrints reports whether an action prints a named template, and at most indents it.
func onlyPrints(a *gotemplate.Action) bool {
	if a.Keyword == "template" {
		return true
	}
	if a.Role != gotemplate.Output || gotemplate.Function(a.Pipe.Cmds[0]) != "include" {
		return false
	}
	return !slices.ContainsFunc(a.Pipe.Cmds[1:], func(command *parse.CommandNode) bool {
		return !slices.Contains([]string{"indent", "nindent", "trim"}, gotemplate.Function(command))
	})
}
