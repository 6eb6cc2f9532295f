package helm

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/source"
)

// maxTries is how often an object is converted, each time with more left to render time.
const maxTries = 8

var definition = regexp.MustCompile(`\b(?:define|block)\s+"([^"]+)"`)

// settle converts the objects until the proof holds for all that are not left.
func (c *chart) settle(ctx context.Context) {
	defined := map[string]bool{}
	for _, name := range c.templateNames() {
		for _, match := range definition.FindAllStringSubmatch(c.files[name], -1) {
			defined[match[1]] = true
		}
	}
	for ctx.Err() == nil {
		c.convertObjects(maps.Clone(defined))
		faults := c.prove(ctx, c.active())
		if len(faults) == 0 {
			return
		}
		blamed := c.blame(ctx, faults)
		if len(blamed) == 0 {
			c.leaveAll(faults[0].Finding)
			return
		}
		for o, own := range blamed {
			o.retry(own)
		}
	}
}

func (c *chart) convertObjects(taken map[string]bool) {
	hasClass := c.hasClass()
	for _, o := range c.active() {
		if o.document == nil {
			continue
		}
		o.document.Patched = hasClass && strings.HasSuffix(o.document.Kind, "Template")
		conversion, findings := o.document.Convert(source.Names{Chart: c.chartName(o.owner), Taken: taken})
		if o.conversion = conversion; conversion == nil {
			o.leave(findings...)
		} else if conversion.NeedsHelpers && !c.canWriteHelpers(o) {
			finding := catalog.TemplateTangled.Findingf("the object needs %s, which cannot be written", o.helpersName())
			finding.Fix = "Rename the file that is there, or stop excluding it here and in .helmignore, and convert again."
			o.leave(finding)
		}
	}
}

// blame finds the objects whose conversion causes some faults. Where a fault does not tell, each
// object is proved alone.
func (c *chart) blame(ctx context.Context, faults []fault) map[*object][]fault {
	blamed := map[*object][]fault{}
	if !slices.ContainsFunc(faults, func(f fault) bool { return len(f.suspects) != 1 }) {
		for _, f := range faults {
			blamed[f.suspects[0]] = append(blamed[f.suspects[0]], f)
		}
		return blamed
	}
	for _, o := range c.active() {
		if !slices.ContainsFunc(faults, func(f fault) bool { return len(f.suspects) == 0 || slices.Contains(f.suspects, o) }) {
			continue
		}
		if own := c.prove(ctx, []*object{o}); len(own) > 0 {
			blamed[o] = own
		}
	}
	return blamed
}

// retry leaves more of an object to render time, or leaves the object if that cannot help.
func (o *object) retry(faults []fault) {
	o.tries++
	var paths []fieldpath.Path
	for _, f := range faults {
		if f.Rule == catalog.OutputHashed.Name || f.Rule == catalog.InvalidValue.Name || o.document == nil || o.tries == maxTries {
			o.leave(f.Finding)
			return
		}
		if !slices.ContainsFunc(paths, func(path fieldpath.Path) bool { return slices.Equal(path, f.path) }) {
			paths = append(paths, f.path)
		}
	}
	if o.tries == maxTries-1 {
		paths = nil
	}
	if !o.document.Postpone(paths) {
		o.leave(faults[0].Finding)
	}
}
