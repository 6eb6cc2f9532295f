package terraform

import (
	"regexp"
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

// applierName matches the types above, and those that are named like them.
var applierName = regexp.MustCompile(`\w*(?:kube|k8s)\w*_manifest\b|kustomization_resource`)

// applierOf returns nil for a block that is no applier.
func applierOf(b *block) *applier {
	if b.kind != "resource" || !applierName.MatchString(b.labels[0]) {
		return nil
	}
	a := appliers[b.labels[0]]
	return &a
}

// harmlessType matches the resources and data sources that manage no Kubernetes object from a file.
// Helm, Flux and Argo CD update an object in place when its apiVersion changes, and Kubernetes'
// provider has no other type for a custom resource.
var harmlessType = regexp.MustCompile(`^(?:helm_release$|(?:kubernetes|flux|argocd|github|gitlab|vault|archive|` +
	`cloudinit|random|tls|aws|azurerm|azuread|google|hcloud|openstack|proxmox|vsphere)_)`)

// mayApply reports whether a block's arguments go where they cannot be followed.
func (in *instance) mayApply(b *block) bool {
	switch b.kind {
	case "variable":
		return false
	case "output":
		return in.parent == nil // Another configuration may read it from the state.
	case "module":
		return in.sourceOf(b) == ""
	case "data":
		return !harmlessType.MatchString(b.labels[0]) && !slices.Contains(readers, b.labels[0])
	case "resource":
		for name := range b.arguments {
			if strings.HasPrefix(name, "provisioner") {
				return true
			}
		}
		return !harmlessType.MatchString(b.labels[0]) && applierOf(b) == nil
	}
	return true
}

// selfLink is the key under which the kubectl provider's data sources list a document.
const selfLink = "/apis/" + objectAPIVersion + "/namespaces/" + objectNamespace +
	"/" + objectResource + "/" + objectName

// readers are the data sources that [scope.dataSource] follows.
var readers = []string{
	"local_file", "local_sensitive_file", "template_file", "kubectl_filename_list", "kubectl_path_documents",
	"kubectl_file_documents", "kubectl_kustomize_documents", "kustomization", "kustomization_build",
}

// dataSource gives the attributes of a data source. Any that it does not know passes on what it is given.
func (s scope) dataSource(b *block) *value {
	argument := func(name string) *value { return either(s.evalAll(b.arguments[name])...) }
	switch b.labels[0] {
	case "local_file", "local_sensitive_file":
		content := known(contentOf(argument("filename"), readAsText))
		filename := known(argument("filename"))
		return &value{items: []item{{"content", content}, {"content_base64", content}, {"filename", filename}}}
	case "template_file":
		return s.rendered(argument("template"), argument("vars"))
	case "kubectl_filename_list":
		names := known(listOf(s.root.fileSet(text("."), argument("pattern")).items))
		return &value{items: []item{{"matches", names}, {"basenames", known(unknown())}}}
	case "kubectl_path_documents":
		var contents []*value
		for _, name := range s.root.fileSet(text("."), argument("pattern")).items {
			contents = append(contents, contentOf(name.value(), readAsText))
		}
		variables := either(argument("vars"), argument("sensitive_vars"))
		return documents(s.rendered(unknown(contents...), variables), selfLink)
	case "kubectl_file_documents":
		return documents(unknown(argument("content")), selfLink)
	case "kubectl_kustomize_documents":
		return documents(contentOf(argument("target"), built), selfLink)
	case "kustomization", "kustomization_build":
		return documents(contentOf(argument("path"), built), kustomizationID)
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
