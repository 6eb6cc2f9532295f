package halfmigrated

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

type file = workspace.File

// overlays are the kustomize trees of a run, as far as their text tells. They are not built,
// because a half-migrated tree often does not build.
type overlays struct {
	*plan.Plan
	all        []*overlay
	byFolder   map[string]*overlay
	patchFiles map[string]bool
	// over holds, by resource file, the words of the edits that apply to it.
	over map[*file]map[string]bool
	// classes are the texts that hold ClusterClass patches.
	classes []string
}

// overlay is one kustomization.
type overlay struct {
	file *file
	root *yaml.Node
	// resources are all that its edits apply to: those below it, and a component's users'.
	resources       []*file
	bases, users    []*overlay
	hasUnknownBases bool
	patches         []patch
	words           map[string]bool
}

// patch is in a file of its own, or in a string of the kustomization.
type patch struct {
	target, inline *yaml.Node
	file           *file
}

var word = regexp.MustCompile(`\w+`)

func readOverlays(p *plan.Plan) *overlays {
	t := &overlays{Plan: p, byFolder: map[string]*overlay{}, patchFiles: map[string]bool{}, over: map[*file]map[string]bool{}}
	for _, f := range p.Files {
		if strings.Contains(f.Original, "jsonPatches") {
			t.classes = append(t.classes, f.Original)
		}
	}
	for _, path := range p.Find(konfig.RecognizedKustomizationFileNames()...) {
		if f, err := p.Open(path); err == nil {
			o := &overlay{file: f, root: skim.Read(f.Text), words: map[string]bool{}}
			t.all, t.byFolder[filepath.Dir(path)] = append(t.all, o), o
		}
	}
	for _, o := range t.all {
		t.readResources(o)
		t.readEdits(o)
	}
	for _, o := range t.all {
		if len(o.words) == 0 {
			continue
		}
		files, _ := o.reach()
		for _, f := range files {
			if t.over[f] == nil {
				t.over[f] = map[string]bool{}
			}
			for w := range o.words {
				t.over[f][w] = true
			}
		}
	}
	return t
}

// classPatchesBelow goes by the text of the classes that name a template.
func (t *overlays) classPatchesBelow(template string, path fieldpath.Path, shape *crd.Shape) bool {
	below := regexp.MustCompile(regexp.QuoteMeta("/"+strings.Join(path, "/")+"/") + `([\w-]+)`)
	return slices.ContainsFunc(t.classes, func(text string) bool {
		return strings.Contains(text, template) && slices.ContainsFunc(below.FindAllStringSubmatch(text, -1), func(match []string) bool {
			return shape.Field(match[1]) != nil
		})
	})
}

// open returns nil for a file that the run does not cover.
func (t *overlays) open(o *overlay, name string) *file {
	f, err := t.Open(filepath.Join(filepath.Dir(o.file.Path), name))
	if err != nil {
		return nil
	}
	return f
}

func (o *overlay) items(keys ...string) []*yaml.Node {
	var items []*yaml.Node
	for _, key := range keys {
		items = append(items, yamledit.Items(yamledit.Get(o.root, key))...)
	}
	return items
}

func (t *overlays) readResources(o *overlay) {
	o.hasUnknownBases = len(o.items("generators", "helmCharts")) > 0
	for _, name := range o.items("resources", "bases", "components") {
		if base := t.byFolder[filepath.Join(filepath.Dir(o.file.Path), name.Value)]; base != nil {
			if o.bases = append(o.bases, base); yamledit.Text(base.root, "kind") == "Component" {
				base.users = append(base.users, o)
			}
		} else if f := t.open(o, name.Value); f != nil {
			o.resources = append(o.resources, f)
		} else {
			o.hasUnknownBases = true
		}
	}
}

func (t *overlays) readEdits(o *overlay) {
	for _, item := range o.items("patches", "patchesJson6902", "patchesStrategicMerge") {
		p := patch{target: yamledit.Get(item, "target"), inline: yamledit.Get(item, "patch"), file: t.open(o, yamledit.Text(item, "path")+item.Value)}
		if strings.Contains(item.Value, "\n") {
			p.inline = item
		}
		if o.patches = append(o.patches, p); p.file != nil {
			t.patchFiles[p.file.Path] = true
		}
	}
	for _, item := range o.items("patches", "patchesJson6902", "patchesStrategicMerge", "replacements", "vars", "transformers", "configurations") {
		yamledit.Walk(item, func(n *yaml.Node) {
			text := n.Value
			if f := t.open(o, n.Value); f != nil {
				text = f.Text
			}
			for _, w := range word.FindAllString(text, -1) {
				o.words[w] = true
			}
		})
	}
}

// reach returns the resource files that an overlay's edits apply to, and whether that is all of them.
func (o *overlay) reach() (files []*file, complete bool) {
	seen := map[*overlay]bool{}
	complete = len(o.users) > 0 || yamledit.Text(o.root, "kind") != "Component"
	for queue := slices.Concat([]*overlay{o}, o.users); len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !seen[next] {
			seen[next], complete = true, complete && !next.hasUnknownBases
			files, queue = append(files, next.resources...), append(queue, next.bases...)
		}
	}
	return files, complete
}

func objectsIn(f *file) []manifest.Object {
	var objects []manifest.Object
	for _, part := range yamledit.Split(f.Text) {
		if providers.Builtin().Mentions(part.Text) {
			objects = append(objects, manifest.Objects(providers.Builtin(), skim.Read(part.Text))...)
		}
	}
	return objects
}
