package values

import (
	"maps"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/report"
)

// Converter converts objects with a run's migrations.
type Converter struct {
	*rules.Set
	// referencesOnly has no rules. It is for a class that is current, but refers to old templates.
	referencesOnly *rules.Migration
}

// NewConverter returns the converter for a set.
func NewConverter(set *rules.Set) *Converter {
	c := &Converter{Set: set}
	if class := set.ForKind(capi.CoreGroup, capi.ClassKind); class != nil {
		c.referencesOnly = class.With()
	}
	return c
}

// IsClass reports whether an object is a ClusterClass.
func IsClass(o capi.Object) bool { return o.Kind() == capi.ClassKind && o.Group() == capi.CoreGroup }

// MigrationOf returns nil for an object that has nothing to convert.
func (c *Converter) MigrationOf(o capi.Object) *rules.Migration {
	if IsClass(o) && c.ForCurrent(o.APIVersion(), o.Kind()) != nil && c.refersToOld(o["spec"]) {
		return c.referencesOnly
	}
	return c.For(o.APIVersion(), o.Kind())
}

func (c *Converter) refersToOld(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		ref := capi.Object(value).Child(capi.TemplateRefKey)
		return c.For(ref.APIVersion(), ref.Kind()) != nil || c.refersToOld(slices.Collect(maps.Values(value)))
	case []any:
		return slices.ContainsFunc(value, c.refersToOld)
	}
	return false
}

// MentionsOld reports whether a text has an old apiVersion in it.
func (c *Converter) MentionsOld(text string) bool {
	return slices.ContainsFunc(c.All(), func(m *rules.Migration) bool {
		return strings.Contains(text, m.OldAPIVersion())
	})
}

// Convert returns an object at its new version, or the finding that stands in the way.
func (c *Converter) Convert(o capi.Object) (capi.Object, *report.Finding) {
	migration := c.MigrationOf(o)
	if migration == nil {
		return o, nil
	}
	root := Encode(o)
	if finding := FirstError(rewrite.Object(root, migration, rewrite.Options{}).Findings); finding != nil {
		return nil, finding
	}
	return DecodeObject(root), nil
}

// ConvertText converts a masked document without a proof. Its variables come back as they were written.
func (c *Converter) ConvertText(masked string) string {
	return manifest.Convert(c.Set, "", placeholder.Restore(masked), manifest.Options{SkipProof: true}).Text
}

// WithRaisedOwners returns an object whose owner references name the new versions.
func (c *Converter) WithRaisedOwners(o capi.Object) capi.Object {
	root := Encode(o)
	if !rewrite.RaiseOwners(c.Set, root) {
		return o
	}
	return DecodeObject(root)
}

// ArgumentPaths returns where an object of either version can have arguments.
func (c *Converter) ArgumentPaths(o capi.Object) []fieldpath.Path {
	return c.ForKind(o.Group(), o.Kind()).ArgumentPaths()
}

// FirstError returns nil if no finding is an error.
func FirstError(findings []report.Finding) *report.Finding {
	if i := slices.IndexFunc(findings, IsError); i >= 0 {
		return &findings[i]
	}
	return nil
}

// IsError reports whether a finding is an error.
func IsError(f report.Finding) bool { return f.Severity == report.Error }
