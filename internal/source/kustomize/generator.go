package kustomize

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// generate traces a kustomization's ConfigMaps, from which replacements often take their values.
func (t *tree) generate(s *scope, k *kustomization) {
	for _, item := range yamledit.Items(field(k.node, "configMapGenerator")) {
		name, data := fieldText(item, "name"), map[string]any{}
		generated := &object{origin: &origin{place: place{k.doc, item}}}
		i := slices.IndexFunc(s.objects, func(o *object) bool { return o.Kind() == "ConfigMap" && slices.Contains(o.names, name) })
		if i >= 0 && fieldText(item, "behavior") == "merge" {
			maps.Copy(data, s.objects[i].Child("data"))
		}
		for _, pair := range t.pairsOf(k, item) {
			if key, value, found := strings.Cut(pair, "="); found {
				data[key] = value
			}
		}
		generated = generated.with(capi.Object{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": name}, "data": data})
		if i >= 0 && fieldText(item, "behavior") != "" {
			s.objects[i] = generated
		} else {
			s.objects = append(s.objects, generated)
		}
	}
}

// pairsOf returns a generator's settings as KEY=value.
func (t *tree) pairsOf(k *kustomization, generator *yaml.Node) (pairs []string) {
	for _, env := range yamledit.Items(field(generator, "envs")) {
		if path, isDir := t.resolve(k.dir, env.Value); path != "" && !isDir && t.open(path) != nil {
			for line := range strings.Lines(placeholder.MaskVariables(t.open(path).text)) {
				pairs = append(pairs, strings.TrimRight(strings.TrimLeft(line, " \t"), "\r\n"))
			}
		}
	}
	for _, literal := range yamledit.Items(field(generator, "literals")) {
		key, value, _ := strings.Cut(literal.Value, "=")
		if len(value) > 1 && strings.ContainsAny(value[:1], `"'`) && value[0] == value[len(value)-1] {
			value = value[1 : len(value)-1]
		}
		pairs = append(pairs, key+"="+value)
	}
	return pairs
}

func (t *tree) readGenerators(k *kustomization, item *yaml.Node) {
	docs := t.configurations(k, item)
	all := func(kinds ...string) bool {
		return len(docs) > 0 && !slices.ContainsFunc(docs, func(d *document) bool { return !slices.Contains(kinds, fieldText(d.root, "kind")) })
	}
	switch name := placeholder.Restore(item.Value); {
	case all("ConfigMapGenerator", "SecretGenerator") && isBuiltin(docs[0]):
	case all("ksops"): // It decrypts Secrets.
		k.skipped[name] = true
	default:
		k.skip(name, k.doc.file.name+" has a generator that cannot be run here")
	}
}
