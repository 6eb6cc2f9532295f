package helm

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/source"
)

func isComputed(written string) bool { return strings.Contains(written, "{{") }

// mayBeOld reports whether an object has a computed version or kind that may be an old one. A computed
// kind in the infrastructure group is most likely another provider's.
func (c *chart) mayBeOld(d *source.Document) bool {
	written, _, _ := strings.Cut(d.APIVersion, "{{")
	return slices.ContainsFunc(c.migrations.All(), func(m *rules.Migration) bool {
		if isComputed(d.APIVersion) {
			return m.Kind == d.Kind && strings.HasPrefix(m.OldAPIVersion(), written) && !namesOtherVersion(d, m)
		}
		return isComputed(d.Kind) && m.OldAPIVersion() == d.APIVersion && m.Group != capi.InfrastructureGroup
	})
}

// namesOtherVersion is true where only the group is computed.
func namesOtherVersion(d *source.Document, m *rules.Migration) bool {
	_, version, ok := strings.Cut(d.APIVersion[strings.LastIndex(d.APIVersion, "}}")+1:], "/")
	return ok && version != m.From
}

// adoptComputedVersions takes on the objects whose kind is written out, and whose computed apiVersion gives the
// same old version in every trial. The proof refuses one if other values give it a version that works too.
func (c *chart) adoptComputedVersions() {
	for _, t := range c.templates {
		for _, d := range t.parsed.Documents {
			if !isComputed(d.APIVersion) || !c.mayBeOld(d) || d.Unclear {
				continue
			}
			o := &chartObject{templateFile: t, document: d, exempt: t.isIgnored(d.Line)}
			if versions := c.renderedVersions(o); len(versions) == 1 && c.migrations.For(versions[0], d.Kind) != nil {
				d.AssumeVersion(c.migrations.For(versions[0], d.Kind))
				o.skipped = o.exempt
				c.objects = append(c.objects, o)
			}
		}
	}
}

// renderedVersions returns the versions of all that an object may have rendered. Values that were made up count
// only if those at hand do not render it, and only if they were aimed at a branch.
func (c *chart) renderedVersions(o *chartObject) (versions []string) {
	for _, t := range c.trials {
		if t.isMadeUp() && len(versions) > 0 || t.origin == varied {
			continue
		}
		for _, f := range t.before {
			for _, rendered := range f.objects {
				if !slices.Contains(versions, rendered.APIVersion()) && t.mayHaveRendered(o, f.Source, rendered.Kind()) {
					versions = append(versions, rendered.APIVersion())
				}
			}
		}
	}
	return versions
}

// hasWorkingVersion is false for an object that no API server takes as it is: its version is malformed or not
// served, or it is the new one and the fields are not.
func (c *chart) hasWorkingVersion(o capi.Object) bool {
	switch status, m := c.migrations.Classify(o.APIVersion(), o.Kind()); status {
	case rules.Current:
		admission := m.NewSchema.Admit(o)
		return len(admission.Unknown)+len(admission.Invalid) == 0
	case rules.Foreign:
		group, version, _ := strings.Cut(o.APIVersion(), "/")
		return strings.Contains(group, ".") && strings.HasPrefix(version, "v")
	default:
		return status == rules.Old
	}
}
