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
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/source"
	"github.com/capi-migrate/capi-migrate/report"
)

var hashing = regexp.MustCompile(`\b(?:sha\d+sum|adler32sum)\b`)

// skipUnsafe skips the objects whose conversion could be wrong in ways that the values at hand do not show.
func (c *chart) skipUnsafe() {
	index := c.indexUses()
	for _, o := range c.active() {
		d, name := o.document, "/"+path.Base(o.name)
		if d != nil {
			name = cmp.Or(d.Define, name)
		}
		switch processed := index.processing(name, map[string]bool{}); {
		case d != nil && c.isFallback(o):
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
		case d == nil:
		case d.Define != "" && d.Sequel == source.Nothing && index.isContinued(c.named, name, map[string]bool{}):
			o.skip(newFinding(catalog.TemplateTangled,
				"Put a --- line after each call, or move those fields into the named template, and convert again.",
				"a caller of the template %q may add fields to the object", name))
		case d.Define != "" && (len(index[name]) == 0 || c.hasParent):
			fix := byHandFix
			if c.hasParent {
				fix = "Convert the chart that holds this one."
			}
			o.skip(newFinding(catalog.TemplateTangled, fix,
				"the object is in the template %q, and it is not known what others do with its output", name))
		}
	}
}

// isFallback reports whether an object is the old one of two versions that a template offers: a condition around
// it or in it is about the new version of its kind, or another branch has the same object at that version.
func (c *chart) isFallback(o *chartObject) bool {
	d, m := o.document, o.document.Migration
	start, end := d.Extent()
	conditions := d.Within
	isChosen := d.Unclear || d.ComputedVersion != ""
	if isChosen {
		conditions = slices.Concat(conditions, o.parsed.Actions[o.parsed.IndexFrom(start):o.parsed.IndexFrom(end)])
	}
	for _, a := range conditions {
		// The version alone may be another provider's.
		namesVersion := strings.Contains(a.Body, m.To+`"`) && (isChosen || c.hasCurrent(m))
		if a.Role >= gotemplate.Open && (namesVersion || strings.Contains(a.Body, `"`+m.NewAPIVersion())) {
			return true
		}
	}
	isShared := func(a *gotemplate.Action) bool { return slices.Contains(d.Within, a) }
	return len(d.Within) > 0 && slices.ContainsFunc(o.parsed.Documents, func(other *source.Document) bool {
		return other.APIVersion == d.Migration.NewAPIVersion() && other.Kind == d.Kind &&
			other.WrittenName == d.WrittenName && slices.ContainsFunc(other.Within, isShared) &&
			d.Within[len(d.Within)-1] != other.Within[len(other.Within)-1]
	})
}

// hasCurrent reports whether a template writes out an object of a migration's kind at the new version.
func (c *chart) hasCurrent(m *rules.Migration) bool {
	for _, documents := range c.documents {
		if slices.ContainsFunc(documents, func(o *chartObject) bool {
			return o.document.APIVersion == m.NewAPIVersion() && o.document.Kind == m.Kind
		}) {
			return true
		}
	}
	return false
}

// use is an action that names a template.
type use struct {
	file   *gotemplate.Template
	action *gotemplate.Action
	// caller is the named template that holds it, or "".
	caller string
	// at is the offset of the name.
	at parse.Pos
}

// uses holds the uses of each named template, and those of each file under a slash and its base name.
type uses map[string][]use

func (c *chart) indexUses() uses {
	index := uses{}
	for _, file := range slices.Sorted(maps.Keys(c.parsed)) {
		parsed := c.parsed[file]
		for _, caller := range slices.Sorted(maps.Keys(parsed.Trees)) {
			gotemplate.Walk(parsed.Trees[caller].Root, func(n parse.Node) {
				var names []string
				switch n := n.(type) {
				case *parse.TemplateNode:
					names = []string{n.Name}
				case *parse.StringNode:
					names = []string{n.Text, "/" + path.Base(n.Text)}
				}
				for _, name := range slices.Compact(names) {
					if a := parsed.At(int(n.Position())); a != nil {
						index[name] = append(index[name], use{parsed, a, caller, n.Position()})
					}
				}
			})
		}
	}
	return index
}

// processing returns an action that does more with a template's output than print it, directly or through other
// includes, or "".
func (index uses) processing(name string, seen map[string]bool) string {
	seen[name] = true
	for _, u := range index[name] {
		if !u.onlyPrints() {
			return u.file.Source(u.action)
		}
		if u.caller == "" || seen[u.caller] {
			continue
		}
		if action := index.processing(u.caller, seen); action != "" {
			return action
		}
	}
	return ""
}

// isContinued reports whether a caller may print more fields after a named template.
func (index uses) isContinued(named source.Named, name string, seen map[string]bool) bool {
	seen[name] = true
	return slices.ContainsFunc(index[name], func(u use) bool {
		sequel := named.After(u.file.Trees[u.caller], u.action.End)
		return sequel == source.MoreFields ||
			sequel == source.Nothing && u.caller != "" && !seen[u.caller] && index.isContinued(named, u.caller, seen)
	})
}

// onlyPrints reports whether the action prints what it names, and at most indents it. A template that is given
// a name or a text as its argument may do anything with it.
func (u use) onlyPrints() bool {
	a := u.action
	if a.Keyword == "template" {
		return int(u.at) <= a.Start+strings.IndexAny(u.file.Source(a), "\"`")
	}
	if a.Role != gotemplate.Output {
		return false
	}
	commands := a.Pipe.Cmds
	if first := commands[0]; gotemplate.Function(first) == "tpl" && len(first.Args) > 1 {
		if inner, ok := first.Args[1].(*parse.PipeNode); ok && readsFile(inner.Cmds[0]) {
			commands = slices.Concat(inner.Cmds, commands[1:])
		}
	}
	first := commands[0]
	isName := gotemplate.Function(first) == "include" && len(first.Args) == 3 && u.at < first.Args[2].Position()
	return (isName || readsFile(first)) && !slices.ContainsFunc(commands[1:], func(command *parse.CommandNode) bool {
		return !slices.Contains([]string{"indent", "nindent", "trim"}, gotemplate.Function(command))
	})
}

func readsFile(command *parse.CommandNode) bool {
	return strings.HasSuffix(command.Args[0].String(), ".Files.Get")
}
