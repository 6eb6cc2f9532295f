package build

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
)

// settings are the fields of a kustomization, with their names in lower case.
type settings map[string]any

func settingsOf(value any) settings {
	s := settings{}
	fields, _ := value.(map[string]any)
	for name, value := range fields {
		s[strings.ToLower(name)] = value
	}
	return s
}

func (s settings) list(name string) []any {
	list, _ := s[name].([]any)
	return list
}

func (s settings) add(name string, items ...any) { s[name] = append(s.list(name), items...) }

// kustomizationFile returns what kustomize is given in the place of a kustomization.
func (d *disk) kustomizationFile(k *tree.Kustomization) ([]byte, error) {
	s, err := d.settings(k)
	if err != nil {
		return nil, err
	}
	if err := checkPaths(map[string]any(s), false); err != nil {
		return nil, err
	}
	d.replaceDeprecated(s, k.Dir)
	return json.Marshal(s)
}

func (d *disk) settings(k *tree.Kustomization) (settings, error) {
	s := settings{}
	if k.IsGenerated() {
		for _, in := range k.Inputs {
			if in.Base != nil {
				in.Path = in.Base.Dir
			}
			s.add("resources", strings.TrimPrefix(in.Path, k.Dir+string(filepath.Separator)))
		}
		return s, nil
	}
	for _, layer := range k.Layers() {
		var value any
		part := yamledit.Split(d.text(layer.File()))[slices.Index(layer.File().Documents(), layer.Doc)]
		if err := kubeyaml.Unmarshal([]byte(part.Text), &value); err != nil {
			return nil, fmt.Errorf("%s: %w", layer.File().Name, err)
		}
		maps.Copy(s, settingsOf(descend(value, layer.Doc.Root, layer.Node)))
	}
	for _, name := range []string{"resources", "bases", "components", "transformers", "generators"} {
		if list := s.list(name); list != nil {
			s[name] = slices.DeleteFunc(list, func(item any) bool { return k.Skipped[fmt.Sprint(item)] })
		}
	}
	if k.Extends != nil {
		return d.extended(k.Extends, s)
	}
	for _, name := range []string{"helmcharts", "helmchartinflationgenerator", "validators", "sortoptions"} {
		delete(s, name)
	}
	for _, generator := range slices.Concat(s.list("configmapgenerator"), s.list("secretgenerator")) {
		dropAbsentInputs(generator, k.Dir)
	}
	// Without a field besides its kind, a kustomization whose inputs were all skipped is refused.
	s["resources"] = append([]any{}, s.list("resources")...)
	return s, nil
}

// extended adds a controller's settings to those of the folder that it builds.
func (d *disk) extended(k *tree.Kustomization, controller settings) (settings, error) {
	s, err := d.settings(k)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"patches", "components", "patchesjson6902"} {
		s.add(name, controller.list(name)...)
	}
	for _, name := range []string{"namespace", "targetnamespace", "nameprefix", "namesuffix"} {
		if value, isSet := controller[name]; isSet {
			s[strings.TrimPrefix(name, "target")] = value
		}
	}
	return s, nil
}

// replaceDeprecated says the same without the fields for which kustomize prints a notice straight to
// stderr. Only `vars` has no other spelling. Patches go to the builtin plugins that would run them
// anyway, at the same point, except that patchesJson6902 and replacements now follow images and replicas.
func (d *disk) replaceDeprecated(s settings, dir string) {
	s.add("resources", s.list("bases")...)
	s.add("images", s.list("imagetags")...)
	if pairs := s["commonlabels"]; pairs != nil {
		s.add("labels", settings{"pairs": pairs, "includeSelectors": true})
	}
	if patches := s.list("patchesstrategicmerge"); len(patches) > 0 {
		for i, patch := range patches {
			name, _ := patch.(string)
			isInline := strings.Contains(name, "\n") || strings.HasPrefix(name, "{")
			if name != "" && !isInline && !filepath.IsAbs(name) {
				patches[i] = filepath.Join(dir, name)
			}
		}
		// They run just before `patches`, which is where a last component runs.
		const folder = ".patches-strategic-merge"
		plugin := builtin("PatchStrategicMergeTransformer", 0, settings{"paths": patches})
		d.virtual[filepath.Join(dir, folder)] = toJSON(settings{"kind": "Component", "transformers": []any{plugin}})
		s.add("components", folder)
	}
	var plugins []any
	for i, item := range s.list("patchesjson6902") {
		entry := settingsOf(item)
		config := settings{"target": entry["target"], "path": entry["path"], "jsonOp": entry["patch"]}
		plugins = append(plugins, builtin("PatchJson6902Transformer", i, config))
	}
	if plugins != nil && s["replacements"] != nil {
		plugins = append(plugins, builtin("ReplacementTransformer", 0, settings{"replacements": s["replacements"]}))
		delete(s, "replacements")
	}
	s["transformers"] = append(plugins, s.list("transformers")...)
	for _, name := range []string{"bases", "imagetags", "commonlabels", "patchesstrategicmerge", "patchesjson6902"} {
		delete(s, name)
	}
}

// builtin returns a plugin's configuration as an item of transformers.
func builtin(kind string, index int, config settings) string {
	config["apiVersion"], config["kind"] = "builtin", kind
	config["metadata"] = settings{"name": fmt.Sprint("deprecated-field-", index)}
	return toJSON(config)
}

func toJSON(s settings) string {
	text, _ := json.Marshal(s) // Its values were read as JSON.
	return string(text)
}

// dropAbsentInputs lets a generator do without the secrets that are not kept in Git.
func dropAbsentInputs(generator any, dir string) {
	fields, _ := generator.(map[string]any)
	for _, name := range []string{"files", "envs"} {
		if list, ok := fields[name].([]any); ok {
			fields[name] = slices.DeleteFunc(list, func(item any) bool {
				_, err := os.Stat(filepath.Join(dir, withoutKey(fmt.Sprint(item))))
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
