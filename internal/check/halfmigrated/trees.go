package halfmigrated

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
)

type file = workspace.File

// overlays are the kustomize trees of a run, as the stages before have left them. They are only
// read, because a half-migrated tree often does not build.
type overlays struct {
	*tree.Tree
	editing []overlay
	// patchFiles holds the paths of the files with edits, whose documents are not whole objects.
	patchFiles map[string]bool
	// over holds, by resource file, the words of the edits that apply to it.
	over map[*file]map[string]bool
	// classes are the texts that hold ClusterClass patches.
	classes []string
	// held remembers [overlays.heldIn] for each file.
	held map[*files.File][]held
}

// overlay is a kustomization with edits, and what they apply to.
type overlay struct {
	*tree.Kustomization
	// resources are those below it, and for a component those of its users.
	resources []*files.File
	// isComplete is set if there are no others.
	isComplete bool
}

var word = regexp.MustCompile(`\w+`)

func readOverlays(p *plan.Plan) *overlays {
	t := &overlays{Tree: tree.Load(p), patchFiles: map[string]bool{}, over: map[*file]map[string]bool{}}
	t.held = map[*files.File][]held{}
	for _, f := range p.Files {
		if strings.Contains(f.Original, "jsonPatches") {
			t.classes = append(t.classes, f.Original)
		}
	}
	for _, k := range t.All {
		if k.IsWritable() && len(k.EditItems()) > 0 {
			t.add(k)
		}
	}
	return t
}

func (t *overlays) add(k *tree.Kustomization) {
	t.ReadEdits(k)
	o := overlay{Kustomization: k, isComplete: k.IsUsed || !k.IsComponent}
	builds := []*tree.Kustomization{k}
	for _, user := range t.All {
		if k.IsComponent && slices.ContainsFunc(user.Inputs, func(in tree.Input) bool { return in.Base == k }) {
			builds = append(builds, user)
		}
	}
	for _, part := range tree.Closure(builds...) {
		o.resources = append(o.resources, t.Resources(part)...)
		o.isComplete = o.isComplete && part.Unreadable == "" && len(part.Items("generators")) == 0
	}
	t.editing = append(t.editing, o)

	words := map[string]bool{}
	addWords := func(text string) {
		for _, w := range word.FindAllString(text, -1) {
			words[w] = true
		}
	}
	for _, item := range k.EditItems() {
		yamledit.Walk(item.Node, func(n *yaml.Node) { addWords(n.Value) })
	}
	for _, f := range k.EditFiles {
		t.patchFiles[f.Path] = true
		addWords(f.Text)
	}
	for _, f := range o.resources {
		if t.over[f.Writable] == nil {
			t.over[f.Writable] = map[string]bool{}
		}
		maps.Copy(t.over[f.Writable], words)
	}
}

// classPatchesBelow reports whether a class that names a template has a patch on a field below a path.
func (t *overlays) classPatchesBelow(template string, at fieldpath.Path, shape *crd.Shape) bool {
	below := regexp.MustCompile(regexp.QuoteMeta("/"+strings.Join(at, "/")+"/") + `([\w-]+)`)
	isField := func(match []string) bool { return shape.Field(match[1]) != nil }
	return slices.ContainsFunc(t.classes, func(text string) bool {
		return strings.Contains(text, template) && slices.ContainsFunc(below.FindAllStringSubmatch(text, -1), isField)
	})
}
