package source

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/build"
)

// addKustomizations builds those that no other one includes, and returns every file that was read.
func (in *Input) addKustomizations(tree *workspace.Tree, paths []string, texts map[string]string) map[string]bool {
	read, included := map[string]bool{}, map[string]bool{}
	builds := make([]*kustomizeRun, len(paths))
	for i, path := range paths {
		builds[i] = &kustomizeRun{FileSystem: filesys.MakeFsOnDisk(), texts: texts}
		if !included[path] {
			builds[i].run(filepath.Dir(path))
		}
		read[path] = true
		for _, file := range builds[i].files {
			read[file.Path] = true
			included[file.Path] = included[file.Path] || file.Path != path
		}
	}
	for i, b := range builds {
		isNamed := slices.Contains(tree.Roots, filepath.Dir(paths[i])) || slices.Contains(tree.Roots, paths[i])
		switch name := nameOf(tree, paths[i]); {
		case included[paths[i]], b.isComponent() && !isNamed:
		case b.err != nil:
			in.Problems = append(in.Problems, Problem{
				Place{File: name}, "the kustomization does not build: " + b.err.Error(),
				"Pipe `kustomize build` into `capi-migrate preview -`, or skip the folder with --exclude.",
			})
		default:
			in.Objects = append(in.Objects, b.objects(tree, name)...)
		}
	}
	return read
}

// kustomizeRun is one build, and the disk that it sees: with converted texts, and without
// anything remote.
type kustomizeRun struct {
	filesys.FileSystem
	texts map[string]string
	// files were read from the disk, in this order. The first is the kustomization.
	files  []*workspace.File
	output []byte
	err    error
}

func (b *kustomizeRun) run(dir string) {
	defer func() {
		if cause := recover(); cause != nil {
			b.err = fmt.Errorf("kustomize failed: %v", cause)
		}
		if slices.ContainsFunc(b.files, func(f *workspace.File) bool { return strings.Contains(f.Text, "openapi:") }) {
			openapi.ResetOpenAPI() // Kustomize would use this build's schema for the next.
		}
	}()
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone // as in Flux
	built, err := krusty.MakeKustomizer(options).Run(b, dir)
	if b.err != nil {
		return
	}
	mayHoldSecret := func(f *workspace.File) bool { return strings.Contains(strings.ToLower(f.Text), "secret") }
	if err != nil && slices.ContainsFunc(b.files, mayHoldSecret) {
		b.err = errors.New("the cause is hidden, as it may quote a Secret; `kustomize build` shows it")
		return
	}
	if err != nil {
		// The chain of causes ends with the one that matters.
		causes := strings.Split(err.Error(), "': ")
		b.err = fmt.Errorf("%.300s", causes[len(causes)-1])
		return
	}
	b.output, b.err = built.AsYaml()
}

func (b *kustomizeRun) isComponent() bool {
	if len(b.files) == 0 {
		return false
	}
	content, _, _ := parseDocument(b.files[0].Text)
	return content.Kind() == types.ComponentKind
}

// objects ties each object to the documents of its kind whose name is the longest that its own contains,
// since an overlay may add a prefix and a suffix.
func (b *kustomizeRun) objects(tree *workspace.Tree, name string) []Object {
	byKind := map[string][]document{}
	for _, file := range b.files {
		documents, _ := parse(nameOf(tree, file.Path), file.Original)
		for _, d := range documents {
			byKind[d.content.Kind()] = append(byKind[d.content.Kind()], d)
		}
	}
	var objects []Object
	built, _ := parse(name, string(b.output)) // Kustomize has just written it.
	for _, d := range built {
		o, longest := Object{Object: d.content, file: name}, 0
		for _, written := range byKind[d.content.Kind()] {
			part := written.content.Name()
			if !strings.Contains(o.Name(), part) || len(part) < longest {
				continue
			}
			if len(part) > longest {
				o.documents, longest = nil, len(part)
			}
			o.documents = append(o.documents, written)
		}
		objects = append(objects, o)
	}
	return objects
}

// CleanedAbs knows the files and folders that a conversion adds.
func (b *kustomizeRun) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if _, err := os.Stat(path); err != nil {
		for added := range b.texts {
			if added == path {
				return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
			}
			if filepath.Dir(added) == path {
				return filesys.ConfirmedDir(path), "", nil
			}
		}
	}
	return b.FileSystem.CleanedAbs(path)
}

func (b *kustomizeRun) ReadFile(path string) ([]byte, error) {
	given := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	text, isConverted := b.texts[path]
	file, err := workspace.ReadOnly(path)
	if err == nil {
		b.files = append(b.files, file)
	}
	if !isConverted {
		if err != nil {
			return nil, err
		}
		text = file.Text
	}
	if err := build.CheckLocal(given, text); err != nil {
		b.err = err // Kustomize would only say that it found no kustomization.
		return nil, err
	}
	return []byte(text), nil
}
