package kustomize

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// kustomization is a kustomization file, or an object that has a GitOps controller build a folder.
type kustomization struct {
	place
	dir         string
	isComponent bool
	// inputs are the resources and then the components.
	inputs []input
	// unseen says where objects come from that cannot be read here.
	unseen string
	// skipped holds the list entries that the proof's builds must do without.
	skipped map[string]bool
	// refusal says why nothing that is built from here can be converted.
	refusal *report.Finding
	// controller is set for an object of Flux or Argo CD.
	controller *controller
	// extends is the kustomization that a controller adds its patches to, if that is here.
	extends *kustomization

	// The rest is read only for the kustomizations that matter.
	early, late []transformer
	references  []*reference
	editFiles   []*file
	// lacksPatch is set if it names a patch file that is not there.
	lacksPatch bool

	// added holds the new components below this one, by folder.
	added map[string]newComponent

	loading, isUsed, isRead bool
	// size counts the kustomizations that one build goes through.
	size   int
	traced *scope
}

// input is a file or another kustomization.
type input struct {
	path string
	base *kustomization
	item *yaml.Node
}

// maxBuildSize refuses bases that are included again at every level, which double each time.
const maxBuildSize = 10_000

// remote matches what kustomize would fetch: a URL, an scp address or a GitHub path.
var remote = regexp.MustCompile(`(?i)^(git::|[a-z][a-z0-9+]*://|[a-z][a-z0-9-]*@|github\.com[/:])`)

// kustomizationIn returns nil for a folder without one.
func (t *tree) kustomizationIn(dir string) *kustomization {
	if k, known := t.byDir[dir]; known {
		return k
	}
	t.byDir[dir] = nil
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		path, isDir := t.resolve(dir, name)
		if path == "" || isDir {
			continue
		}
		f := t.open(path)
		if f == nil {
			continue
		}
		docs := f.documents()
		i := slices.IndexFunc(docs, func(d *document) bool { return d.root != nil || d.err != nil })
		if i < 0 || isController(docs[i].root) {
			continue
		}
		k := &kustomization{place: place{docs[i], docs[i].outline()}, dir: dir, skipped: map[string]bool{}}
		k.isComponent = fieldText(k.node, "kind") == "Component"
		if docs[i].err != nil {
			k.unseen = f.name + " is not valid YAML"
		}
		k.refuseOverLimit(f)
		t.byDir[dir], t.all = k, append(t.all, k)
		t.addInputs(k, "resources", "bases", "components")
		break
	}
	return t.byDir[dir]
}

// resolve returns the real path of what a kustomization names, or "" if there is none.
func (t *tree) resolve(dir, name string) (path string, isDir bool) {
	if path = name; !filepath.IsAbs(name) {
		path = filepath.Join(dir, name)
	}
	if t.plan.Has(path) || t.byDir[path] != nil {
		return path, t.byDir[path] != nil
	}
	info, err := os.Stat(path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return "", false
	}
	return path, info.IsDir()
}

func (t *tree) addInputs(k *kustomization, lists ...string) {
	k.loading, k.size = true, k.size+1
	for _, list := range lists {
		layer := k.layerWith(list)
		for _, item := range yamledit.Items(field(layer.node, list)) {
			t.addInput(k, place{layer.doc, item})
			if list == "components" {
				k.refuseRemote(place{layer.doc, item})
			}
		}
	}
	if k.loading = false; k.size > maxBuildSize {
		k.size = maxBuildSize + 1
		k.refuse(k.on(catalog.LimitExceeded.Findingf("one build goes through more than %d kustomizations", maxBuildSize),
			"Convert the output of `kustomize build`, or leave the folder out with --exclude."))
	}
	if field(k.node, "helmCharts") != nil || field(k.node, "helmChartInflationGenerator") != nil {
		k.unseen = cmp.Or(k.unseen, k.doc.file.name+" inflates a Helm chart")
	}
}

func (t *tree) addInput(k *kustomization, item place) {
	name := placeholder.Restore(item.node.Value)
	if remote.MatchString(name) {
		k.skip(name, name+" is remote")
		return
	}
	path, isDir := t.resolve(k.dir, name)
	if path != "" && !isDir {
		k.inputs = append(k.inputs, input{path: path})
		return
	}
	var base *kustomization
	if isDir {
		base = t.kustomizationIn(path)
	}
	switch {
	case base == nil:
		k.skip(name, item.doc.file.name+" names "+name+", which is not there")
		return
	case base.loading:
		k.refuse(item.on(catalog.OverlayCycle.Findingf("%s includes this kustomization in turn, so neither builds", name),
			"Take one of the two entries out, and convert again."))
	}
	k.include(base)
	k.inputs[len(k.inputs)-1].item = item.node
}

func (k *kustomization) include(base *kustomization) {
	k.inputs, k.size, base.isUsed = append(k.inputs, input{base: base}), k.size+base.size, true
}

func (k *kustomization) skip(entry, why string) {
	k.skipped[entry], k.unseen = true, cmp.Or(k.unseen, why)
}

func (k *kustomization) refuse(finding report.Finding) {
	if k.refusal == nil {
		k.refusal = &finding
	}
}

// refuseRemote is for an entry that could change any field of any object.
func (k *kustomization) refuseRemote(entry place) {
	if name := placeholder.Restore(yamledit.Text(entry.node)); remote.MatchString(name) {
		k.refuse(entry.on(catalog.OverlayNotConverted.Findingf("%s is remote, and may depend on v1beta1 fields", name), localCopyFix))
	}
}

const localCopyFix = "Put a local copy in its place, convert both in one run, and then point to its v1beta2 source."

// closure returns some kustomizations and all that they include, each once.
func closure(roots ...*kustomization) []*kustomization {
	var all []*kustomization
	seen := map[*kustomization]bool{}
	var visit func(k *kustomization)
	visit = func(k *kustomization) {
		if seen[k] {
			return
		}
		seen[k] = true
		for _, in := range k.inputs {
			if in.base != nil {
				visit(in.base)
			}
		}
		all = append(all, k)
	}
	for _, k := range roots {
		visit(k)
	}
	return all
}

// editingFields are those with which a kustomization reaches into an object's spec.
var editingFields = []string{"patches", "patchesStrategicMerge", "patchesJson6902", "replacements", "vars", "configurations", "transformers"}

func (k *kustomization) edits() bool {
	hasFields := func(label *yaml.Node) bool { return field(label, "fields") != nil }
	return k.refusal != nil || slices.ContainsFunc(yamledit.Items(field(k.node, "labels")), hasFields) ||
		slices.ContainsFunc(editingFields, func(name string) bool { return len(yamledit.Items(field(k.node, name))) > 0 })
}

func (k *kustomization) name() string {
	if k.extends != nil {
		return k.doc.file.name
	}
	return strings.TrimSuffix(filepath.ToSlash(filepath.Dir(k.doc.file.name)), "/") + "/"
}
