package helm

import (
	"context"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/render"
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
				if !slices.Contains(versions, rendered.APIVersion()) &&
					t.mayHaveRendered(o, f.Source, rendered.Kind()) {
					versions = append(versions, rendered.APIVersion())
				}
			}
		}
	}
	return versions
}

// raiseUnusedVersions writes the new version into each default value that gave a computed apiVersion, if the
// converted chart renders the same with it. The old one would be taken for a use of the old version.
func (c *chart) raiseUnusedVersions(ctx context.Context) {
	adopted := slices.DeleteFunc(c.activeDocuments(), func(o *chartObject) bool {
		return o.document.ComputedVersion == ""
	})
	f, err := c.plan.Open(c.pathOf(valuesFile))
	if len(adopted) == 0 || err != nil || len(manifest.ScanOld(c.migrations, f.Text)) > 0 {
		return
	}
	root, _ := yamledit.Read(f.Text) // Helm has read it.
	lines := slices.Collect(strings.Lines(f.Text))
	walkValues(root, nil, func(path []string, value *yaml.Node) {
		i := slices.IndexFunc(adopted, func(o *chartObject) bool {
			m, written := o.document.Migration, o.document.ComputedVersion
			return (value.Value == m.From || value.Value == m.OldAPIVersion()) &&
				(strings.Contains(written, "."+path[len(path)-1]) || !strings.Contains(written, ".Values."))
		})
		if i < 0 {
			return
		}
		m, line := adopted[i].document.Migration, &lines[value.Line-1]
		raised := raise(value.Value, m)
		// Helm validates values against the schema, which may allow only the versions that it names.
		if !strings.Contains(c.files[schemaFile], m.From) && strings.Count(*line, value.Value) == 1 &&
			c.isUnused(ctx, valuesWith(path, value.Value), valuesWith(path, raised)) {
			*line = strings.Replace(*line, value.Value, raised, 1)
			c.newValues = strings.Join(lines, "")
		}
	})
}

// isUnused reports whether a change of values alters the original's output, and never that of the converted chart.
func (c *chart) isUnused(ctx context.Context, old, raised render.Values) bool {
	return c.matters(ctx, nil, old, raised) && !c.matters(ctx, c.changedFiles(c.active()), old, raised)
}

// matters reports whether the choice between two sets of values alters some trial's output, with some files changed.
func (c *chart) matters(ctx context.Context, changed map[string]string, one, other render.Values) bool {
	return slices.ContainsFunc(c.trials, func(t *trial) bool {
		a, _, errA := c.render(ctx, &trial{Values: Values{content: t.content.With(one)}}, changed)
		b, _, errB := c.render(ctx, &trial{Values: Values{content: t.content.With(other)}}, changed)
		return (errA == nil) != (errB == nil) ||
			!slices.EqualFunc(a, b, func(a, b output) bool { return a.File == b.File })
	})
}

// excuseReferences finds the references in the chart's values files whose kind the converted chart prints, and
// whose old version it does not. They keep working when that version goes.
func (c *chart) excuseReferences(ctx context.Context) {
	for _, f := range c.others {
		if name := c.newFile(f).name; name != valuesFile && !ciValues.MatchString(name) {
			continue
		}
		var roots []*yaml.Node
		for _, part := range yamledit.Split(f.Text) {
			if root, _ := yamledit.Read(part.Text); root != nil && yamledit.IsMapping(root) { // Helm reports errors.
				roots = append(roots, root)
			}
		}
		if len(roots) != 1 {
			continue
		}
		walkValues(roots[0], nil, func(path []string, value *yaml.Node) {
			if version := c.unprintedVersion(ctx, path, value); version != nil {
				c.plan.Excuse(f, version.Line)
			}
		})
	}
}

// unprintedVersion returns the old version of such a reference, or nil.
func (c *chart) unprintedVersion(ctx context.Context, path []string, reference *yaml.Node) *yaml.Node {
	kind, key := yamledit.Text(reference, "kind"), "version"
	if yamledit.Get(reference, key) == nil {
		key = "apiVersion"
	}
	version := yamledit.Text(reference, key)
	matters := func(key, one, other string) bool {
		at := append(slices.Clip(path), key)
		return c.matters(ctx, c.changedFiles(c.active()), valuesWith(at, one), valuesWith(at, other))
	}
	for _, m := range c.migrations.All() {
		isOld := m.Kind == kind && (version == m.From || version == m.OldAPIVersion())
		if isOld && matters("kind", kind, "Other") && !matters(key, version, raise(version, m)) {
			return yamledit.Get(reference, key)
		}
	}
	return nil
}

// raise gives a migration's old version, with or without its group, as the new one.
func raise(version string, m *rules.Migration) string {
	return strings.TrimSuffix(version, m.From) + m.To
}

// walkValues visits each value in a mapping, and in the mappings inside it.
func walkValues(n *yaml.Node, path []string, visit func(path []string, value *yaml.Node)) {
	for key, value := range yamledit.Entries(n) {
		inner := append(slices.Clip(path), key.Value)
		visit(inner, value)
		walkValues(value, inner, visit)
	}
}

// valuesWith returns values that set one path.
func valuesWith(path []string, value string) render.Values {
	values := map[string]any{path[len(path)-1]: value}
	for _, key := range slices.Backward(path[:len(path)-1]) {
		values = map[string]any{key: values}
	}
	return values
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
