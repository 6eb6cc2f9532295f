package terraform

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// applier is a type of resource that manages one Kubernetes object, given as a manifest.
type applier struct {
	// manifest is the argument that holds the object, and namespace one that may set its namespace.
	manifest, namespace string
	// importID is what `terraform import` takes, or empty if that is not known.
	importID string
}

const kustomizationID = objectGroup + "/" + objectKind + "/" + objectNamespace + "/" + objectName

var appliers = map[string]applier{
	"kubernetes_manifest": {
		manifest: "manifest",
		importID: "apiVersion=" + objectAPIVersion + ",kind=" + objectKind +
			",namespace=" + objectNamespace + ",name=" + objectName,
	},
	"kubectl_manifest": {
		manifest: "yaml_body", namespace: "override_namespace",
		importID: objectAPIVersion + "//" + objectKind + "//" + objectName + "//" + objectNamespace,
	},
	"k8s_manifest": {
		manifest: "content", namespace: "namespace",
		importID: objectNamespace + "::" + objectAPIVersion + "::" + objectKind + "::" + objectName,
	},
	"kustomization_resource": {manifest: "manifest", importID: kustomizationID},
}

// applierSuffix ends the names of most such types, so one that is not listed is taken to be one too.
const applierSuffix = "_manifest"

func applierOf(resourceType string) (applier, bool) {
	if a, isListed := appliers[resourceType]; isListed {
		return a, true
	}
	isOfKubernetes := strings.Contains(resourceType, "kube") || strings.Contains(resourceType, "k8s")
	return applier{}, isOfKubernetes && strings.HasSuffix(resourceType, applierSuffix)
}

// selfLink is the key under which the kubectl provider's data sources list a document.
const selfLink = "/apis/" + objectAPIVersion + "/namespaces/" + objectNamespace +
	"/" + objectResource + "/" + objectName

// dataSource gives the attributes of a data source. Any that it does not know passes on what it is given.
func (s scope) dataSource(b *block) *value {
	argument := func(name string) *value { return either(s.evalAll(b.arguments[name])...) }
	switch b.labels[0] {
	case "local_file", "local_sensitive_file":
		content := known(contentOf(argument("filename"), read{}))
		filename := known(argument("filename"))
		return &value{items: []item{{"content", content}, {"content_base64", content}, {"filename", filename}}}
	case "template_file":
		return rendered(argument("template"), argument("vars"))
	case "kubectl_filename_list":
		names := known(listOf(s.root.fileSet(text("."), argument("pattern")).items))
		return &value{items: []item{{"matches", names}, {"basenames", known(unknown())}}}
	case "kubectl_path_documents":
		how := read{variables: either(argument("vars"), argument("sensitive_vars"))}
		var contents []*value
		for _, name := range s.root.fileSet(text("."), argument("pattern")).items {
			contents = append(contents, contentOf(name.value(), how))
		}
		return documents(unknown(contents...), selfLink)
	case "kubectl_file_documents":
		return documents(unknown(argument("content")), selfLink)
	case "kubectl_kustomize_documents":
		return documents(contentOf(argument("target"), read{isBuilt: true}), selfLink)
	case "kustomization", "kustomization_build":
		return documents(contentOf(argument("path"), read{isBuilt: true}), kustomizationID)
	case "kustomization_overlay":
		return documents(s.overlay(b), kustomizationID)
	case "helm_template":
		files := mapTexts(argument("chart"), func(dir string) string { return path.Join(dir, wildcard) })
		if b.arguments["repository"] == nil {
			return contentOf(files, read{isBuilt: true})
		}
		return unknown()
	}
	return s.allArguments(b)
}

// documents is the result of a data source that splits content, and lists each object under a key.
func documents(content *value, key string) *value {
	ids := known(&value{items: []item{{key, known(text(key))}}})
	return &value{items: []item{
		{"documents", known(&value{items: []item{{wildcard, known(content)}}})},
		{"manifests", known(&value{items: []item{{key, known(content)}}})},
		{"ids", ids},
		{"ids_prio", known(&value{items: []item{{wildcard, ids}}})},
	}}
}

// overlay is the content of a kustomization that is written in HCL.
func (s scope) overlay(b *block) *value {
	contents := []*value{s.allArguments(b)}
	for _, name := range slices.Sorted(maps.Keys(b.arguments)) {
		var paths []item
		switch name {
		case "resources", "components", "transformers", "generators":
			paths = s.argument(b, name).elements()
		case "patches.path", "replacements.path":
			paths = []item{{value: known(s.argument(b, name))}}
		}
		for _, p := range paths {
			contents = append(contents, contentOf(p.value(), read{isBuilt: true}))
		}
	}
	return unknown(contents...)
}
