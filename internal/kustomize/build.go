package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/parallel"
	"github.com/capi-migrate/capi-migrate/internal/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/workspace"
	"github.com/capi-migrate/capi-migrate/internal/yamledit"
)

// builtObject is one object of a build, as JSON.
type builtObject struct {
	id   objectID
	json string
}

// objectID names an object whatever its version.
type objectID struct{ group, kind, namespace, name string }

// overlay is the disk as kustomize sees it for one build: with the plan's texts, and without what
// would need a network or a plugin. Kustomize only reads it.
type overlay struct {
	filesys.FileSystem
	tree *tree
	root *kustomization
	text func(*file) string
}

// run builds a kustomization from the texts that a function gives.
func (t *tree) run(k *kustomization, text func(*file) string) (objects []builtObject, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize failed: %v", cause)
		}
	}()
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	built, err := krusty.MakeKustomizer(options).Run(overlay{filesys.MakeFsOnDisk(), t, k, text}, k.dir)
	if err != nil {
		return nil, err
	}
	for _, r := range built.Resources() {
		data, err := r.MarshalJSON()
		if err != nil {
			return nil, err
		}
		objects = append(objects, builtObject{objectID{r.GetGvk().Group, r.GetKind(), r.GetNamespace(), r.GetName()}, string(data)})
	}
	return objects, nil
}

func (o overlay) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if parent, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		if c, isNew := o.tree.addedAt(filepath.Join(parent, filepath.Base(path))); isNew {
			return filesys.ConfirmedDir(c.dir()), "", nil
		}
	}
	return o.FileSystem.CleanedAbs(path)
}

func (o overlay) ReadFile(path string) ([]byte, error) {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if c, isNew := o.tree.addedAt(dir); isNew && name == kustomizationFile {
		return []byte(c.text), nil
	}
	if names := konfig.RecognizedKustomizationFileNames(); slices.Contains(names, name) {
		k := o.tree.byDir[dir]
		if dir == o.root.dir {
			k = o.root
		}
		switch {
		case k != nil && name == names[0]:
			return o.kustomization(k)
		case k != nil:
			return nil, os.ErrNotExist
		}
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	var text string
	if f := o.tree.files[path]; f != nil {
		text = o.text(f)
	} else {
		f, err := workspace.ReadOnly(path)
		if err != nil {
			return nil, err
		}
		text = f.Text
	}
	return []byte(text), checkOffline(text)
}

// settings are the fields of a kustomization, with their names in lower case.
type settings map[string]any

func (s settings) list(name string) []any {
	list, _ := s[name].([]any)
	return list
}

func settingsOf(value any) settings {
	s := settings{}
	fields, _ := value.(map[string]any)
	for name, value := range fields {
		s[strings.ToLower(name)] = value
	}
	return s
}

func (o overlay) kustomization(k *kustomization) ([]byte, error) {
	s, err := o.settings(k)
	if err != nil {
		return nil, err
	}
	if err := checkPaths(map[string]any(s), false); err != nil {
		return nil, err
	}
	return json.Marshal(s)
}

func (o overlay) settings(k *kustomization) (settings, error) {
	if k.isGenerated() {
		var resources []any
		for _, in := range k.inputs {
			if in.base != nil {
				in.path = in.base.dir
			}
			resources = append(resources, strings.TrimPrefix(in.path, k.dir+string(filepath.Separator)))
		}
		return settings{"resources": resources}, nil
	}
	var value any
	part := yamledit.Split(o.text(k.doc.file))[slices.Index(k.doc.documents, k.doc)]
	if err := yaml.Unmarshal([]byte(part.Text), &value); err != nil {
		return nil, err
	}
	s := settingsOf(descend(value, k.doc.root, k.node))
	for _, name := range []string{"resources", "bases", "components", "transformers", "generators"} {
		if list := s.list(name); list != nil {
			s[name] = slices.DeleteFunc(list, func(item any) bool { return k.skipped[fmt.Sprint(item)] })
		}
	}
	if k.extends != nil {
		return o.extended(k.extends, s)
	}
	for _, name := range []string{"helmcharts", "helmchartinflationgenerator", "validators"} {
		delete(s, name)
	}
	for _, generator := range slices.Concat(s.list("configmapgenerator"), s.list("secretgenerator")) {
		dropAbsentInputs(generator, k.dir)
	}
	// Without a field besides its kind, a kustomization whose inputs were all skipped is refused.
	s["resources"] = append([]any{}, s.list("resources")...)
	return s, nil
}

// extended adds a controller's settings to those of the folder that it builds.
func (o overlay) extended(k *kustomization, own settings) (settings, error) {
	s, err := o.settings(k)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"patches", "components", "patchesjson6902"} {
		s[name] = append(s.list(name), own.list(name)...)
	}
	maps.DeleteFunc(own, func(name string, _ any) bool {
		return !slices.Contains([]string{"namespace", "targetnamespace", "nameprefix", "namesuffix"}, name)
	})
	for name, value := range own {
		s[strings.TrimPrefix(name, "target")] = value
	}
	return s, nil
}

// dropAbsentInputs lets a generator do without the secrets that are not kept in Git.
func dropAbsentInputs(generator any, dir string) {
	fields, _ := generator.(map[string]any)
	for _, name := range []string{"files", "envs"} {
		if list, ok := fields[name].([]any); ok {
			fields[name] = slices.DeleteFunc(list, func(item any) bool {
				path := fmt.Sprint(item)
				_, err := os.Stat(filepath.Join(dir, path[strings.Index(path, "=")+1:]))
				return err != nil
			})
		}
	}
}

// pathFields are those whose strings kustomize may load, and would fetch if they were addresses.
var pathFields = []string{
	"resources", "bases", "components", "transformers", "generators", "validators", "crds", "configurations",
	"patchesstrategicmerge", "path", "paths", "files", "env", "envs", "targetfilepath",
}

// checkOffline refuses a builtin plugin's configuration that names an address.
func checkOffline(text string) error {
	if !strings.Contains(text, "builtin") {
		return nil
	}
	for _, part := range yamledit.Split(text) {
		var value any
		if yaml.Unmarshal([]byte(part.Text), &value) == nil && settingsOf(value)["apiversion"] == "builtin" {
			if err := checkPaths(value, false); err != nil {
				return err
			}
		}
	}
	return nil
}

var errRemote = errors.New("is remote, and nothing is fetched")

func checkPaths(value any, isPath bool) (err error) {
	switch value := value.(type) {
	case map[string]any:
		for name, child := range value {
			err = errors.Join(err, checkPaths(child, slices.Contains(pathFields, strings.ToLower(name))))
		}
	case []any:
		for _, item := range value {
			err = errors.Join(err, checkPaths(item, isPath))
		}
	case string:
		if isPath && (remote.MatchString(value) || remote.MatchString(value[strings.Index(value, "=")+1:])) {
			return fmt.Errorf("%s %w", value, errRemote)
		}
		return checkOffline(value)
	}
	return err
}

// library guards the state that kustomize keeps for the whole process.
var library sync.Mutex

// eachBuild runs builds side by side, unless one brings a schema, which kustomize shares among all.
// It silences kustomize, which writes its deprecation notices straight to stderr.
func (t *tree) eachBuild(builds []*build, work func(*build)) {
	if len(builds) == 0 {
		return
	}
	library.Lock()
	defer library.Unlock()
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		stderr, logs := os.Stderr, log.Writer()
		os.Stderr = null
		log.SetOutput(io.Discard)
		defer func() {
			os.Stderr = stderr
			log.SetOutput(logs)
			_ = null.Close()
		}()
	}
	if slices.ContainsFunc(t.concerned, func(k *kustomization) bool { return field(k.node, "openapi") != nil }) {
		for _, b := range builds {
			work(b)
			openapi.ResetOpenAPI()
		}
		return
	}
	openapi.Schema() // It is filled on first use, while others may be reading it.
	parallel.Each(len(builds), func(i int) { work(builds[i]) })
}

// brief cuts kustomize's chain of causes down to the last, without the machine's paths.
func brief(err error, k *kustomization) string {
	text := strings.Join(strings.Fields(placeholder.Restore(err.Error())), " ")
	if i := strings.LastIndex(text, "': "); i >= 0 {
		text = text[i+len("': "):]
	}
	return fmt.Sprintf("%.300s", strings.ReplaceAll(text, k.dir+string(filepath.Separator), ""))
}
