package kustomize

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// disk is what kustomize sees for one build: with the plan's texts, and without what
// would need a network or a plugin. Kustomize only reads it.
type disk struct {
	filesys.FileSystem
	tree *tree
	root *kustomization
	text func(*file) string
}

func (d disk) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if parent, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		if c, isNew := d.tree.addedAt(filepath.Join(parent, filepath.Base(path))); isNew {
			return filesys.ConfirmedDir(c.dir()), "", nil
		}
	}
	return d.FileSystem.CleanedAbs(path)
}

func (d disk) ReadFile(path string) ([]byte, error) {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if c, isNew := d.tree.addedAt(dir); isNew && name == kustomizationFile {
		return []byte(c.text), nil
	}
	if names := konfig.RecognizedKustomizationFileNames(); slices.Contains(names, name) {
		k := d.tree.byDir[dir]
		if dir == d.root.dir {
			k = d.root
		}
		switch {
		case k != nil && name == names[0]:
			return d.kustomization(k)
		case k != nil:
			return nil, os.ErrNotExist
		}
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	var text string
	if f := d.tree.files[path]; f != nil {
		text = d.text(f)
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

func (d disk) kustomization(k *kustomization) ([]byte, error) {
	s, err := d.settings(k)
	if err != nil {
		return nil, err
	}
	if err := checkPaths(map[string]any(s), false); err != nil {
		return nil, err
	}
	return json.Marshal(s)
}

func (d disk) settings(k *kustomization) (settings, error) {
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
	layers := []place{k.place}
	if k.controller != nil {
		layers = k.controller.layers
	}
	s := settings{}
	for _, layer := range layers {
		var value any
		part := yamledit.Split(d.text(layer.doc.file))[slices.Index(layer.doc.documents, layer.doc)]
		if err := kubeyaml.Unmarshal([]byte(part.Text), &value); err != nil {
			return nil, err
		}
		maps.Copy(s, settingsOf(descend(value, layer.doc.root, layer.node)))
	}
	for _, name := range []string{"resources", "bases", "components", "transformers", "generators"} {
		if list := s.list(name); list != nil {
			s[name] = slices.DeleteFunc(list, func(item any) bool { return k.skipped[fmt.Sprint(item)] })
		}
	}
	if k.extends != nil {
		return d.extended(k.extends, s)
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
func (d disk) extended(k *kustomization, own settings) (settings, error) {
	s, err := d.settings(k)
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

// descend finds in a decoded document what stands at one of its nodes.
func descend(value any, n, wanted *yaml.Node) any {
	if n == wanted {
		return value
	}
	fields, _ := value.(map[string]any)
	for key, child := range yamledit.Entries(n) {
		if found := descend(fields[key.Value], child, wanted); found != nil {
			return found
		}
	}
	items, _ := value.([]any)
	for i, child := range yamledit.Items(n) {
		if i < len(items) {
			if found := descend(items[i], child, wanted); found != nil {
				return found
			}
		}
	}
	return nil
}
