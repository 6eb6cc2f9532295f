package helm

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/helpers"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/source"
)

// changedFiles returns, by name, the files that change when some objects are converted.
func (c *chart) changedFiles(objects []*chartObject) map[string]string {
	files := map[string]string{}
	byFile := map[*templateFile][]*chartObject{}
	for _, o := range objects {
		byFile[o.templateFile] = append(byFile[o.templateFile], o)
	}
	for _, t := range c.templates {
		edits, defines := c.queryEdits(t), ""
		for _, o := range byFile[t] {
			edits = append(edits, o.conversion.Edit)
			defines += o.conversion.Defines
		}
		if len(edits) > 0 {
			files[t.name] = t.parsed.Apply(edits, defines)
		}
	}
	maps.Copy(files, c.classes)
	definitions, migrations := map[string][]string{}, map[string]*rules.Migration{}
	for _, o := range objects {
		if o.document == nil {
			files[o.name] = o.manifestText
		} else if name := o.helpersName(); len(o.conversion.Helpers) > 0 {
			definitions[name] = append(definitions[name], o.conversion.Helpers...)
			migrations[name] = o.document.Migration
		}
	}
	for name, m := range migrations {
		files[name] = helpers.File(c.files[name], m, definitions[name])
	}
	return files
}

// helpersName names the generated file that the object's conversion may need.
func (o *chartObject) helpersName() string {
	return o.owner + templatesDir + "/" + helpers.FileName(o.document.Migration)
}

// canWriteHelpers reports whether that file can be created or extended, and Helm would load it.
func (c *chart) canWriteHelpers(o *chartObject) bool {
	name := o.helpersName()
	if _, exists := c.files[name]; exists {
		return c.plan.Has(c.pathOf(name))
	}
	_, err := os.Lstat(c.pathOf(name))
	return err != nil && c.plan.Has(c.pathOf(o.owner+chartFile)) && !c.loaded.Ignores(name)
}

func (c *chart) openHelpers(o *chartObject) (*workspace.File, error) {
	name := o.helpersName()
	if f, err := c.plan.Open(c.pathOf(name)); err == nil {
		return f, nil
	}
	shown := path.Join(strings.TrimSuffix(o.Name, o.name), name)
	return c.plan.Create(&workspace.File{Name: shown, Path: c.pathOf(name)}, path.Base(name))
}

// record puts the outcome into the plan.
func (c *chart) record() error {
	changed := c.changedFiles(c.active())
	paths, byDocument := map[string]bool{}, map[*source.Document]*chartObject{}
	for _, o := range c.objects {
		byDocument[o.document] = o
		switch {
		case o.document == nil && o.skipped:
			objects := manifest.ScanOld(c.migrations, o.Text)
			c.plan.Record(o.File, manifest.Result{Text: o.Text, Findings: o.reasons, Objects: objects})
		case o.document != nil && !o.skipped && len(o.conversion.Helpers) > 0:
			f, err := c.openHelpers(o)
			if err != nil {
				return fmt.Errorf("cannot add %s to the chart in %s: %w", o.helpersName(), c.path, err)
			}
			f.Text, paths[f.Path] = changed[o.helpersName()], true
		}
	}
	for _, t := range c.templates {
		result := manifest.Result{Text: cmp.Or(changed[t.name], t.Text), Findings: c.queryFindings(t)}
		if t.parsed == nil {
			result.Objects = manifest.ScanOld(c.migrations, t.Text)
		} else {
			for _, d := range t.parsed.Documents {
				c.recordDocument(t, d, byDocument[d], &result)
			}
		}
		result.Objects = append(result.Objects, c.counted[t.name]...)
		if t.isSilent && len(result.Objects)+len(result.Findings) == 0 {
			continue
		}
		paths[t.Path] = true
		c.plan.Include(t.File)
		c.plan.Record(t.File, result)
	}
	if f, err := c.plan.Open(c.pathOf(valuesFile)); err == nil && c.newValues != "" {
		paths[f.Path] = true
		c.plan.Include(f)
		c.plan.Record(f, manifest.Result{Text: c.newValues})
	}
	c.plan.Tie(slices.Sorted(maps.Keys(paths))...)
	c.plan.Report(c.findings...)
	return nil
}

func (c *chart) recordDocument(t *templateFile, d *source.Document, o *chartObject, result *manifest.Result) {
	outcome := manifest.Outcome{Object: d.Object, Line: d.Line, Column: 1, State: manifest.NotConverted}
	_, version, _ := strings.Cut(d.APIVersion, "/")
	switch status, _ := c.migrations.Classify(d.APIVersion, d.Kind); {
	case status == rules.Old:
		result.Findings = append(result.Findings, o.reasons...)
		if o.exempt {
			return
		}
		if !o.skipped {
			outcome.State = manifest.Converted
			outcome.Unverified = !c.isReached(o)
		}
	case status == rules.Current:
		outcome.State = manifest.Current
	case status == rules.Foreign, version == "", isComputed(version):
		return // A computed version is counted by what it renders.
	default:
		finding, _ := manifest.UnsupportedVersion(c.migrations, d.Object)
		finding.File, finding.Line, finding.Object = t.Name, d.Line, d.Object
		result.Findings = append(result.Findings, finding)
	}
	result.Objects = append(result.Objects, outcome)
}
