// Package build runs kustomize as a library, on texts that need not be on disk. It fetches nothing,
// and runs no plugin.
package build

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/trace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
)

// Build is a kustomization that must build afterwards to the conversion of what it builds now.
type Build struct {
	*trace.Output
	// Files are all that go into it.
	Files []*files.File
	// Before is what the tree builds as it is, unless Err is set.
	Before []Object
	Err    error

	tree *tree.Tree
	// hasSchema is set if one of its kustomizations has an openapi field.
	hasSchema bool
}

// Object is one object of a build.
type Object struct {
	ID   ID
	JSON string
}

// ID names an object whatever its version.
type ID struct{ Group, Kind, Namespace, Name string }

// Originals builds, as they are, the kustomizations that have old objects to convert.
func Originals(ctx context.Context, traced *trace.Result) (builds []*Build) {
	hasWork := func(f *files.File) bool {
		isOld := func(o *trace.Object) bool { return o.Origin.IsOld }
		return f.Writable != nil && slices.ContainsFunc(traced.Resources[f], isOld)
	}
	for _, out := range traced.Roots {
		k := out.Kustomization
		parts := tree.Closure(k)
		b := &Build{Output: out, Files: traced.Tree.FilesOf(parts...), tree: traced.Tree}
		b.hasSchema = slices.ContainsFunc(parts, func(part *tree.Kustomization) bool { return part.Has("openapi") })
		if !k.IsComponent && k.Dir != "" && !k.IsGenerated() && slices.ContainsFunc(b.Files, hasWork) {
			builds = append(builds, b)
		}
	}
	Each(builds, func(i int) {
		b := builds[i]
		b.Before, b.Err = b.Run(ctx, func(f *files.File) string { return f.Text }, nil)
	})
	return builds
}

// library guards the state that kustomize keeps for the whole process.
var library sync.Mutex

// Each calls work with the index of each build. It runs them side by side, unless one brings a
// schema, which kustomize shares among all.
func Each(builds []*Build, work func(i int)) {
	library.Lock()
	defer library.Unlock()
	if slices.ContainsFunc(builds, func(b *Build) bool { return b.hasSchema }) {
		for i := range builds {
			work(i)
			openapi.ResetOpenAPI()
		}
	} else if len(builds) > 0 {
		openapi.Schema() // It is filled on first use, while others may be reading it.
		parallel.Each(len(builds), work)
	}
}

// Run builds from the texts that a function gives. NewComponents holds, by folder, the text of each
// kustomization file that is not on disk. Call it from [Each].
func (b *Build) Run(
	ctx context.Context, text func(*files.File) string, newComponents map[string]string,
) (objects []Object, err error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize failed: %v", cause)
		}
	}()
	d := &disk{FileSystem: filesys.MakeFsOnDisk(), tree: b.tree, root: b.Kustomization, text: text}
	d.virtual = map[string]string{}
	maps.Copy(d.virtual, newComponents)
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	built, err := krusty.MakeKustomizer(options).Run(d, d.root.Dir)
	if err != nil {
		return nil, cmp.Or(d.refusal, b.shorten(err))
	}
	for _, r := range built.Resources() {
		data, err := r.MarshalJSON()
		if err != nil {
			return nil, err
		}
		id := ID{r.GetGvk().Group, r.GetKind(), r.GetNamespace(), r.GetName()}
		objects = append(objects, Object{id, string(data)})
	}
	return objects, nil
}

// shorten cuts kustomize's chain of causes down to the last, without the machine's paths.
func (b *Build) shorten(err error) error {
	text := strings.Join(strings.Fields(placeholder.Restore(err.Error())), " ")
	if i := strings.LastIndex(text, "': "); i >= 0 {
		text = text[i+len("': "):]
	}
	return fmt.Errorf("%.300s", strings.ReplaceAll(text, b.Kustomization.Dir+string(filepath.Separator), ""))
}
