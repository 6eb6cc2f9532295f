// Package render runs Helm's engine on a chart, without network, within limits, and so that the
// same input always gives the same output.
package render

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	"helm.sh/helm/v4/pkg/ignore"
)

// Chart is a chart with its subcharts, as it is on disk.
type Chart struct {
	dir    string
	loaded *chart.Chart
	// instrumented caches [instrument], by a file's name and text.
	instrumented map[[2]string][]byte
}

// Load reads a chart as Helm does, with its .helmignore.
func Load(dir string) (*Chart, error) {
	loaded, err := loader.LoadDir(dir)
	if err != nil {
		return nil, err
	}
	return &Chart{dir: dir, loaded: loaded, instrumented: map[[2]string][]byte{}}, nil
}

// Values is the content of a values file.
type Values map[string]any

// ReadValues parses a values file.
func ReadValues(text string) (Values, error) { return loader.LoadValues(strings.NewReader(text)) }

// With lays other values over these, as a later -f does.
func (v Values) With(other Values) Values { return loader.MergeMaps(v, other) }

// Defaults returns the chart's own values, with those of its subcharts under their names.
func (c *Chart) Defaults() Values {
	values, err := commonutil.CoalesceValues(c.loaded, nil)
	if err != nil {
		return c.loaded.Values
	}
	return Values(values)
}

// Files returns the text of the chart's files, by their paths below its folder.
func (c *Chart) Files() map[string]string {
	files := map[string]string{}
	for _, f := range c.loaded.Raw {
		files[f.Name] = string(f.Data)
	}
	return files
}

// Ignores reports whether the chart's .helmignore would hide a new file from Helm.
func (c *Chart) Ignores(name string) bool {
	patterns, err := ignore.ParseFile(filepath.Join(c.dir, ignore.HelmIgnore))
	if err != nil {
		return false
	}
	// Of the file itself Helm asks only whether it is a folder.
	anyFile, err := os.Stat(filepath.Join(c.dir, chartutil.ChartfileName))
	return err == nil && patterns.Ignore(name, anyFile)
}

// Missing names the dependencies that are not in the charts folder.
func (c *Chart) Missing() []string {
	var missing []string
	for _, wanted := range c.loaded.Metadata.Dependencies {
		isWanted := func(sub *chart.Chart) bool { return sub.Name() == wanted.Name }
		if !slices.ContainsFunc(c.loaded.Dependencies(), isWanted) {
			missing = append(missing, wanted.Name)
		}
	}
	return missing
}

// Rendering is what a chart gives for one set of values.
type Rendering struct {
	// Files are sorted by Name.
	Files []File
	// Reached holds the branches that ran.
	Reached map[Branch]bool
}

// File is the output of one template.
type File struct {
	// Name is Helm's, and tells two aliases of one subchart apart.
	Name string
	// Source is the template's path below the chart's folder. For a packed subchart it leads into
	// the archive.
	Source string
	Text   string
}

// paths holds each template's [File.Source].
type paths map[*common.File]string

// render runs in a worker. Values are not validated against the chart's schema, which may refer to the
// network. Without a client, the engine's lookup and getHostByName return nothing.
func (c *Chart) render(asked request, r *Rendering) error {
	values, err := ReadValues(string(asked.Values))
	if err != nil {
		return err
	}
	sources := paths{}
	root := c.copyChart(c.loaded, "", asked.Overlay, sources)
	if err := chartutil.ProcessDependencies(root, common.Values(values)); err != nil {
		return err
	}
	release := common.ReleaseOptions{Name: "release-name", Namespace: "default", Revision: 1, IsInstall: true}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, asked.APIVersions)
	top, err := commonutil.ToRenderValuesWithSchemaValidation(root, values, release, capabilities, true)
	if err != nil {
		return err
	}
	r.Reached = map[Branch]bool{}
	functions := deterministicFunctions()
	functions[stepFunction] = stepper(r.Reached)
	output, err := engine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(context.Background(), root, top)
	if err != nil {
		return err
	}
	size := 0
	for _, text := range output {
		size += len(text)
	}
	if size > maxOutput {
		os.Exit(statusOutput)
	}
	r.collect(root, output, sources)
	slices.SortFunc(r.Files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return nil
}

func (r *Rendering) collect(c *chart.Chart, output map[string]string, sources paths) {
	for _, f := range c.Templates {
		name := path.Join(c.ChartFullPath(), f.Name)
		if text, ok := output[name]; ok && !strings.HasSuffix(name, "NOTES.txt") {
			r.Files = append(r.Files, File{Name: name, Source: sources[f], Text: text})
		}
	}
	for _, sub := range c.Dependencies() {
		r.collect(sub, output, sources)
	}
}

// copyChart makes a copy that Helm may change, with instrumented templates.
func (c *Chart) copyChart(from *chart.Chart, dir string, overlay map[string]string, sources paths) *chart.Chart {
	metadata := *from.Metadata
	metadata.Dependencies = nil
	for _, dependency := range from.Metadata.Dependencies {
		clone := *dependency
		metadata.Dependencies = append(metadata.Dependencies, &clone)
	}
	to := &chart.Chart{Metadata: &metadata, Values: from.Values}
	for _, f := range from.Files {
		if text, ok := overlay[dir+f.Name]; ok {
			f = &common.File{Name: f.Name, Data: []byte(text)}
		}
		to.Files = append(to.Files, f)
	}
	templates := map[string]string{}
	for _, f := range from.Templates {
		templates[f.Name] = string(f.Data)
	}
	for name, text := range overlay {
		if within, ok := strings.CutPrefix(name, dir); ok && strings.HasPrefix(within, "templates/") {
			templates[within] = text
		}
	}
	for name, text := range templates {
		f := &common.File{Name: name, Data: c.instrumentedText(dir+name, text)}
		to.Templates, sources[f] = append(to.Templates, f), dir+name
	}
	for _, sub := range from.Dependencies() {
		to.AddDependency(c.copyChart(sub, dir+folderOf(sub, from), overlay, sources))
	}
	return to
}

// folderOf finds a subchart's folder, which may have another name. The loader shares the bytes of
// its Chart.yaml with the parent.
func folderOf(sub, parent *chart.Chart) string {
	i := slices.IndexFunc(sub.Raw, func(f *common.File) bool { return f.Name == chartutil.ChartfileName })
	for _, f := range parent.Raw {
		if i >= 0 && len(f.Data) > 0 && &f.Data[0] == &sub.Raw[i].Data[0] {
			return path.Dir(f.Name) + "/"
		}
	}
	return fmt.Sprintf("%s/%s-%s.tgz/", chartutil.ChartsDir, sub.Name(), sub.Metadata.Version)
}

func (c *Chart) instrumentedText(name, text string) []byte {
	key := [2]string{name, text}
	if c.instrumented[key] == nil {
		c.instrumented[key] = []byte(instrument(name, text))
	}
	return c.instrumented[key]
}
