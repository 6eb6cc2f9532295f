// Package source reads the objects that files, folders and kustomizations would apply, and converts
// those at an old version in memory.
package source

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/command/convert"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// Input is what some paths hold.
type Input struct {
	// Objects are as they would be applied after `convert`.
	Objects []Object
	// Originals are as they are written. It is nil if nothing is converted.
	Originals []Object
	// Problems are the places whose objects could not be read.
	Problems []Problem
}

// Problem is a file or a folder that may hold objects which are not in the input.
type Problem struct {
	Place
	Message, Fix string
}

var extensions = []string{".yaml", ".yml", ".json"}

// Read takes a stream of objects.
func Read(ctx context.Context, migrations *rules.Set, name string, r io.Reader) (Input, error) {
	tree, err := workspace.FromReader(name, r)
	if err != nil {
		return Input{}, err
	}
	file := tree.Files[0]
	original := Input{}
	original.addFile(file, file.Original, true)
	if !hasOld(migrations, original) {
		return original, nil
	}
	if _, err := convert.Plan(ctx, migrations, tree, convert.Options{}); err != nil || !file.Changed() {
		return original, err
	}
	converted := Input{Originals: original.Objects}
	converted.addFile(file, file.Text, true)
	return converted, nil
}

// Load takes files and folders. A folder with a kustomization stands for what that builds.
func Load(ctx context.Context, migrations *rules.Set, paths, exclude []string) (Input, error) {
	tree, err := workspace.Load(ctx, paths, workspace.Options{
		Exclude: exclude, Extensions: extensions, Domains: migrations.Domains(),
		HasOldObjects: func(string) bool { return true }, // A link to objects of any version is a gap.
	})
	if err != nil {
		return Input{}, err
	}
	original, built := render(tree, nil)
	if !hasOld(migrations, original) {
		return original, nil
	}
	// An overlay's bases are converted with it, wherever they are.
	outside := slices.DeleteFunc(slices.Sorted(maps.Keys(built)), tree.Covers)
	converting, err := convert.Load(ctx, migrations, slices.Concat(paths, outside), exclude)
	if err != nil {
		return Input{}, err
	}
	if _, err := convert.Plan(ctx, migrations, converting, convert.Options{}); err != nil {
		return Input{}, err
	}
	texts := map[string]string{}
	for _, file := range converting.Changed() {
		texts[file.Path] = file.Text
	}
	if len(texts) == 0 {
		return original, nil
	}
	converted, _ := render(tree, texts)
	converted.Originals = original.Objects
	return converted, nil
}

func hasOld(migrations *rules.Set, in Input) bool {
	return slices.ContainsFunc(in.Objects, func(o Object) bool {
		return migrations.For(o.APIVersion(), o.Kind()) != nil
	})
}

// render reads a tree with some files' texts replaced. It also returns the files that kustomize read.
func render(tree *workspace.Tree, texts map[string]string) (in Input, built map[string]bool) {
	for _, f := range tree.Findings {
		if f.Rule == catalog.OutsidePaths.Name {
			f.Message = "the link leads to objects outside the paths given"
		}
		in.Problems = append(in.Problems, Problem{Place{File: f.File}, f.Message, f.Fix})
	}
	// The files in the folder of a chart or a kustomization are not applied as they are.
	var folders []string
	for _, path := range tree.Find("Chart.yaml") {
		folders = append(folders, filepath.Dir(path))
		in.Problems = append(in.Problems, Problem{
			Place{File: nameOf(tree, path)}, "a Helm chart's objects depend on its values",
			"Pipe `helm template` into `capi-migrate preview -`, or skip the chart with --exclude.",
		})
	}
	kustomizations := tree.Find(konfig.RecognizedKustomizationFileNames()...)
	built = in.addKustomizations(tree, kustomizations, texts)
	for _, path := range kustomizations {
		folders = append(folders, filepath.Dir(path))
	}
	for _, path := range tree.FindFunc(func(string) bool { return true }) {
		isNamed := slices.Contains(tree.Roots, path)
		isInFolder := slices.ContainsFunc(folders, func(dir string) bool { return workspace.IsBelow(path, dir) })
		if built[path] || !isNamed && (isInFolder || !workspace.HasExtension(path, extensions...)) {
			continue
		}
		file, err := tree.Open(path)
		if err != nil {
			in.Problems = append(in.Problems, Problem{Place{File: nameOf(tree, path)}, err.Error(), ""})
			continue
		}
		in.addFile(file, cmp.Or(texts[path], file.Original), isNamed)
	}
	return in, built
}

// addFile ignores what is not YAML in a file that was only found in a folder, unless it mentions Cluster API.
func (in *Input) addFile(file *workspace.File, text string, isNamed bool) {
	documents, problems := parse(file.Name, text)
	if isNamed || strings.Contains(text, capi.CoreGroup) {
		in.Problems = append(in.Problems, problems...)
	}
	written := documents
	if text != file.Original {
		written, _ = parse(file.Name, file.Original)
	}
	byName := map[[3]string][]document{}
	for _, d := range written {
		byName[d.name()] = append(byName[d.name()], d)
	}
	for _, d := range documents {
		in.Objects = append(in.Objects, Object{Object: d.content, file: file.Name, documents: byName[d.name()]})
	}
}

// nameOf returns the name under which a file is shown.
func nameOf(tree *workspace.Tree, path string) string {
	if file, err := tree.Open(path); err == nil {
		return file.Name
	}
	if here, err := filepath.Abs("."); err == nil {
		if relative, err := filepath.Rel(here, path); err == nil {
			return filepath.ToSlash(relative)
		}
	}
	return path
}

// Place is a line of a file as it is on disk. Line 0 stands for the whole file.
type Place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// String gives "file:line".
func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}
