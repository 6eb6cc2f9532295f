package helm

import (
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/helpers"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/source"
	"github.com/capi-migrate/capi-migrate/report"
)

const postRenderFix = "Convert it by hand, or use `capi-migrate convert -` as a post-renderer."

var hashing = regexp.MustCompile(`\b(?:sha\d+sum|adler32sum)\b`)

// versionAlone matches an old version that is not the apiVersion of the lines around it.
func versionAlone(migrations *rules.Set) *regexp.Regexp {
	patterns := map[string]bool{}
	for _, m := range migrations.All() {
		patterns[`(?:^\s*|\}\}\s*|")`+regexp.QuoteMeta(m.OldAPIVersion())+`\s*(?:$|\{\{|")`] = true
		patterns[`(?i:version): *"?`+regexp.QuoteMeta(m.From)] = true
	}
	return regexp.MustCompile("(?m)" + strings.Join(slices.Sorted(maps.Keys(patterns)), "|"))
}

// refuse leaves an object whose conversion could be wrong in ways that some values do not show.
func (c *chart) refuse(o *object) {
	if c.isFallback(o) {
		finding := catalog.TemplateTangled.Findingf("the chart chooses between this version and %s", o.document.Migration.To)
		finding.Fix = "Take the old branch out once no release needs it."
		if o.exempt = strings.Contains(o.Text, ".Capabilities") && !c.isReached(o); o.exempt {
			finding.Severity = report.Info
		}
		o.leave(finding)
		return
	}
	name := o.document.Define
	if name == "" {
		name = "/" + path.Base(o.name)
	}
	finding := catalog.TemplateTangled.Findingf("the object is in the template %q, and it is not known what others do with its output", name)
	switch uses, processed := c.usesOf(name, map[string]bool{}); {
	case hashing.MatchString(processed):
		finding = catalog.OutputHashed.Findingf("the object's text is hashed in %s", processed)
	case processed != "":
		finding.Message = "other code works on the object's text, and expects the old fields: " + processed
	case o.document.Define == "", uses > 0 && !c.hasParent:
		return
	case c.hasParent:
		finding.Fix = "Convert the chart that holds this one."
		o.leave(finding)
		return
	}
	finding.Fix = postRenderFix
	o.leave(finding)
}

// isFallback reports whether an object is the old one of two versions that a template offers.
func (c *chart) isFallback(o *object) bool {
	d := o.document
	start, end := d.Extent()
	tests := slices.Clone(d.Within)
	for _, a := range o.parsed.Actions {
		if d.Tangled && a.Start >= start && a.End <= end {
			tests = append(tests, a)
		}
	}
	return slices.ContainsFunc(tests, func(a *gotemplate.Action) bool { return strings.Contains(a.Body, d.Migration.To) }) ||
		len(d.Within) > 0 && slices.ContainsFunc(o.parsed.Documents, func(other *source.Document) bool {
			return other.APIVersion == d.Migration.NewAPIVersion() && other.Kind == d.Kind && other.WrittenName == d.WrittenName &&
				slices.ContainsFunc(other.Within, func(a *gotemplate.Action) bool { return slices.Contains(d.Within, a) }) &&
				d.Within[len(d.Within)-1] != other.Within[len(other.Within)-1]
		})
}

// usesOf counts the actions that name a template, or a file if the name begins with a slash. It
// also returns one that does more with the output than print it, however many includes away.
func (c *chart) usesOf(name string, seen map[string]bool) (uses int, processed string) {
	seen[name] = true
	for _, file := range c.templateNames() {
		if !strings.Contains(c.files[file], strings.TrimPrefix(name, "/")+`"`) {
			continue
		}
		parsed, err := gotemplate.Parse(c.files[file])
		if err != nil {
			continue // Then the chart would not have rendered.
		}
		for holder, tree := range parsed.Trees {
			gotemplate.Walk(tree.Root, func(n parse.Node) {
				if !names(n, name) || processed != "" {
					return
				}
				uses++
				if a := parsed.At(int(n.Position())); a != nil && !onlyPrints(a) {
					processed = parsed.Source(a)
				} else if holder != "" && !seen[holder] {
					_, processed = c.usesOf(holder, seen)
				}
			})
		}
	}
	return uses, processed
}

func (c *chart) templateNames() []string {
	var list []string
	for name := range c.files {
		if strings.HasPrefix(name, templatesDir+"/") || strings.Contains(name, "/"+templatesDir+"/") {
			list = append(list, name)
		}
	}
	slices.Sort(list)
	return list
}

func names(n parse.Node, name string) bool {
	switch n := n.(type) {
	case *parse.TemplateNode:
		return n.Name == name
	case *parse.StringNode:
		return n.Text == name || name[0] == '/' && strings.HasSuffix("/"+n.Text, name)
	}
	return false
}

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

// canWriteHelpers reports whether a chart's helpers file can be made, or added to.
func (c *chart) canWriteHelpers(o *object) bool {
	name := o.helpersName()
	if text, exists := c.files[name]; exists {
		return helpers.CanExtend(text, c.chartName(o.owner), o.document.Migration) && c.plan.Has(c.pathOf(name))
	}
	return c.plan.Has(c.pathOf(o.owner+chartFile)) && !exists(c.pathOf(name)) && !c.loaded.Ignores(name)
}

func (c *chart) pathOf(name string) string { return filepath.Join(c.path, filepath.FromSlash(name)) }
