package kustomize

import (
	"maps"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// renaming is the settings that change what later selectors see: names, namespaces and labels.
type renaming struct{ node *yaml.Node }

func (r renaming) trace(s *scope) {
	prefix := fieldText(r.node, "namePrefix") + fieldText(r.node, "prefix")
	suffix := fieldText(r.node, "nameSuffix") + fieldText(r.node, "suffix")
	namespace := fieldText(r.node, "namespace") + fieldText(r.node, "targetNamespace")
	if fieldText(r.node, "kind") == "NamespaceTransformer" {
		namespace = fieldText(r.node, "metadata", "namespace")
	}
	added := map[string][]*yaml.Node{
		"labels":      {field(r.node, "commonLabels"), field(r.node, "labels")},
		"annotations": {field(r.node, "commonAnnotations"), field(r.node, "annotations")},
	}
	for _, item := range yamledit.Items(field(r.node, "labels")) {
		added["labels"] = append(added["labels"], field(item, "pairs"))
	}
	for i, o := range s.objects {
		s.objects[i] = o.with(withMetadata(o.Object, func(metadata capi.Object) {
			metadata["name"] = prefix + o.Name() + suffix
			if namespace != "" {
				metadata["namespace"] = namespace
			}
			for name, mappings := range added {
				all := map[string]any{}
				maps.Copy(all, metadata.Child(name))
				for _, mapping := range mappings {
					for key, value := range yamledit.Entries(mapping) {
						all[key.Value], metadata[name] = value.Value, all
					}
				}
			}
		}))
	}
}
