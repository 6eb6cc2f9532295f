package tree

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/gitops"
	"github.com/capi-migrate/capi-migrate/report"
)

// Kustomization is a kustomization file, or an object that has a GitOps controller build a folder.
type Kustomization struct {
	files.Place
	// Dir is empty for a controller whose folder is not here.
	Dir         string
	IsComponent bool
	// IsUsed is set if another kustomization includes it.
	IsUsed bool
	// Inputs are the resources and then the components.
	Inputs []Input
	// Unreadable says why some of its objects cannot be read here, as with a remote base.
	Unreadable string
	// Skipped holds the list items that a build here must do without.
	Skipped map[string]bool
	// Refusal says why nothing that is built from here can be converted.
	Refusal *report.Finding
	// Controller is set for an object of Flux or Argo CD.
	Controller *Controller
	// Extends is the kustomization that a controller adds its patches to. It is also the first input.
	Extends *Kustomization

	// Edits is nil until [Tree.ReadEdits] is called.
	*Edits

	isLoading bool
	// size counts the kustomizations that one build goes through.
	size int
}

// Input is either a file or another kustomization.
type Input struct {
	Path string
	Base *Kustomization
	// Item is the list item that names the kustomization, if any.
	Item files.Place
}

// maxBuildSize refuses bases that are included again at every level, which double each time.
const maxBuildSize = 10_000

// IsRemote reports whether kustomize would fetch a name: a URL, an scp address or a GitHub path.
var IsRemote = regexp.MustCompile(`(?i)^(git::|[a-z][a-z0-9+]*://|[a-z][a-z0-9-]*@|github\.com[/:])`).MatchString

// load reads the kustomization in a folder, and all that it includes. It returns nil if there is none.
func (t *Tree) load(dir string) *Kustomization {
	if k, known := t.byDir[dir]; known {
		return k
	}
	t.byDir[dir] = nil
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		docs := t.Files.OpenNamed(dir, name).Documents()
		i := slices.IndexFunc(docs, func(d *files.Document) bool { return d.Root != nil || d.Err != nil })
		if i < 0 || gitops.IsController(docs[i].Top()) {
			continue
		}
		k := &Kustomization{Place: docs[i].Outline(), Dir: dir, Skipped: map[string]bool{}}
		k.IsComponent = k.Text("kind") == "Component"
		if k.Doc.Err != nil {
			k.Unreadable = k.File().Name + " is not valid YAML"
		}
		k.refuseOverLimit(k.File())
		t.byDir[dir] = k
		t.All = append(t.All, k)
		t.addInputs(k, "resources", "bases", "components")
		break
	}
	return t.byDir[dir]
}

func (t *Tree) addInputs(k *Kustomization, lists ...string) {
	k.isLoading = true
	k.size++
	for _, list := range lists {
		for _, item := range k.LayerWith(list).Items(list) {
			t.addInput(k, item)
			if list == "components" {
				k.refuseRemote(item)
			}
		}
	}
	k.isLoading = false
	if k.size > maxBuildSize {
		k.size = maxBuildSize + 1
		const fix = "Convert the output of `kustomize build`, or leave the folder out with --exclude."
		k.refuse(k.Findingf(catalog.LimitExceeded, fix,
			"one build goes through more than %d kustomizations", maxBuildSize))
	}
	if k.Has("helmCharts") || k.Has("helmChartInflationGenerator") {
		k.Unreadable = cmp.Or(k.Unreadable, k.File().Name+" inflates a Helm chart")
	}
}

func (t *Tree) addInput(k *Kustomization, item files.Place) {
	name := item.Text()
	if IsRemote(name) {
		k.skip(name, name+" is remote")
		return
	}
	path, isDir := t.Files.Resolve(k.Dir, name)
	if path != "" && !isDir {
		k.Inputs = append(k.Inputs, Input{Path: path})
		return
	}
	if !isDir || t.load(path) == nil {
		k.skip(name, item.File().Name+" names "+name+", which is not there")
		return
	}
	base := t.load(path)
	if base.isLoading {
		k.refuse(item.Findingf(catalog.OverlayCycle, "Take one of the two entries out, and convert again.",
			"%s includes this kustomization in turn, so neither builds", name))
	}
	k.include(base, item)
}

func (k *Kustomization) include(base *Kustomization, item files.Place) {
	k.Inputs = append(k.Inputs, Input{Base: base, Item: item})
	k.size += base.size
	base.IsUsed = true
}

func (k *Kustomization) skip(item, why string) {
	k.Skipped[item] = true
	k.Unreadable = cmp.Or(k.Unreadable, why)
}

func (k *Kustomization) refuse(finding report.Finding) { k.Refusal = cmp.Or(k.Refusal, &finding) }

// refuseOverLimit is for files that kustomize would parse, with no limit on their aliases.
func (k *Kustomization) refuseOverLimit(parsed ...*files.File) {
	for _, f := range parsed {
		k.Refusal = cmp.Or(k.Refusal, f.OverLimit())
	}
}

const localCopyFix = "Put a local copy in its place, convert both in one run, and then point to its converted source."

// refuseRemote is for a list item that could change any field of any object.
func (k *Kustomization) refuseRemote(item files.Place) {
	if name := item.Text(); IsRemote(name) {
		k.refuse(item.Findingf(catalog.OverlayNotConverted, localCopyFix,
			"%s is remote, and may depend on old fields", name))
	}
}

// Closure returns some kustomizations and all that they include, each once, bases first.
func Closure(roots ...*Kustomization) (all []*Kustomization) {
	seen := map[*Kustomization]bool{}
	var visit func(k *Kustomization)
	visit = func(k *Kustomization) {
		if k == nil || seen[k] {
			return
		}
		seen[k] = true
		for _, in := range k.Inputs {
			visit(in.Base)
		}
		all = append(all, k)
	}
	for _, k := range roots {
		visit(k)
	}
	return all
}

// editingFields are those with which a kustomization reaches into an object's spec.
var editingFields = []string{
	"patches", "patchesStrategicMerge", "patchesJson6902", "replacements", "vars", "configurations", "transformers",
}

// EditItems returns the items of the lists with which a kustomization reaches into an object's spec.
func (k *Kustomization) EditItems() (items []files.Place) {
	for _, name := range editingFields {
		items = append(items, k.Items(name)...)
	}
	return items
}

// HasEdits reports whether a kustomization may do more than list and rename its objects.
func (k *Kustomization) HasEdits() bool {
	hasFields := func(label files.Place) bool { return label.Has("fields") }
	return k.Refusal != nil || len(k.EditItems()) > 0 || slices.ContainsFunc(k.Items("labels"), hasFields)
}

// editPaths returns where the files of its patches and transformers may be. It reads nothing.
func (k *Kustomization) editPaths() (paths []string) {
	for _, item := range k.EditItems() {
		paths = append(paths, filepath.Join(k.Dir, item.Text()+item.Text("path")))
	}
	return paths
}

// listsFile reports whether the path of one of its own resource files passes a test.
func (k *Kustomization) listsFile(test func(path string) bool) bool {
	return slices.ContainsFunc(k.Inputs, func(in Input) bool { return in.Base == nil && test(in.Path) })
}

// IsGenerated reports whether this is the kustomization that Flux writes for a folder without one.
func (k *Kustomization) IsGenerated() bool { return k.Node == nil && k.Doc.Err == nil }

// Name is for messages: the folder, or the file of a controller.
func (k *Kustomization) Name() string {
	if k.Extends != nil {
		return k.File().Name
	}
	return strings.TrimSuffix(filepath.ToSlash(filepath.Dir(k.File().Name)), "/") + "/"
}
