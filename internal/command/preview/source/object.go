package source

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	kjson "k8s.io/apimachinery/pkg/util/json"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// Object is an object to apply.
type Object struct {
	capi.Object
	file string
	// documents are where it is written: one, or a kustomize resource and then its patches.
	documents []document
}

// document is an object, or a part of one, in a file.
type document struct {
	content capi.Object
	node    *yaml.Node
	// start is where the node's first line is.
	start Place
}

func (d document) name() [3]string {
	return [3]string{d.content.Kind(), d.content.Namespace(), d.content.Name()}
}

// Place returns where a field is written, or else the nearest of its parents.
func (o Object) Place(path fieldpath.Path) Place {
	best, bestDepth := Place{File: o.file}, -1
	for _, d := range o.documents {
		line, depth := d.find(path)
		// Of two documents that set the field, the later wins. A converted field may lie below an old one.
		isLeaf := depth > 0 && (depth == len(path) || fieldpath.IsItem(path[depth]))
		if depth > bestDepth || depth == bestDepth && isLeaf {
			best, bestDepth = Place{d.start.File, d.start.Line + line - 1}, depth
		}
	}
	return best
}

// find follows a path as far as it leads.
func (d document) find(path fieldpath.Path) (line, depth int) {
	node, line := d.node, d.node.Line
	for _, step := range path {
		child := yamledit.Child(node, step)
		if child == nil {
			break
		}
		line = child.Line
		for key := range yamledit.Entries(node) {
			if key.Value == step {
				line = key.Line
			}
		}
		node, depth = child, depth+1
	}
	return line, depth
}

// parse reads a stream as kubectl does, with the items of each list in its place.
func parse(name, text string) (documents []document, problems []Problem) {
	for _, part := range yamledit.Split(text) {
		start := Place{name, part.Line}
		content, node, err := parseDocument(part.Text)
		switch {
		case err != nil && len(variablesIn(part.Text)) > 0:
			problems = append(problems, Problem{start,
				"the document is not valid YAML before its variables are substituted",
				"Pipe the output of `clusterctl generate`, `flux build` or `envsubst` into `capi-migrate preview -`."})
		case err != nil:
			problems = append(problems, Problem{start, "the document is not valid YAML",
				"Fix it, or render the template first. `capi-migrate check` gives the details."})
		case content.Kind() == "" || content.APIVersion() == "":
			if namesClusterAPIVersion(content) {
				problems = append(problems, Problem{start, "the document has no kind or no apiVersion", ""})
			}
		default:
			documents = append(documents, flatten(document{content, node, start})...)
		}
	}
	return documents, problems
}

// namesClusterAPIVersion looks at every top-level field, since apiVersion may be misspelt.
func namesClusterAPIVersion(content capi.Object) bool {
	for key := range content {
		if group, _, _ := strings.Cut(content.Text(key), "/"); capi.IsClusterAPIGroup(group) {
			return true
		}
	}
	return false
}

// parseDocument returns no content for a document that is not a mapping.
func parseDocument(text string) (capi.Object, *yaml.Node, error) {
	node, err := yamledit.Read(text)
	if err != nil || node == nil {
		return nil, nil, err
	}
	data, err := kubeyaml.YAMLToJSON([]byte(text))
	if err != nil {
		return nil, nil, err
	}
	var value any
	err = kjson.Unmarshal(data, &value)
	content, _ := value.(map[string]any)
	return content, node, err
}

func flatten(d document) []document {
	items, isList := d.content["items"].([]any)
	if !isList || !strings.HasSuffix(d.content.Kind(), "List") {
		return []document{d}
	}
	var documents []document
	nodes := yamledit.Items(yamledit.Child(d.node, "items"))
	for i, item := range items {
		content, _ := item.(map[string]any)
		if content == nil {
			continue
		}
		if content["kind"] == nil {
			content["apiVersion"] = d.content.APIVersion()
			content["kind"] = strings.TrimSuffix(d.content.Kind(), "List")
		}
		node := d.node
		if i < len(nodes) {
			node = nodes[i]
		}
		documents = append(documents, flatten(document{content, node, d.start})...)
	}
	return documents
}

// Unsubstituted returns the ${VARIABLES} of an object that its live form lacks. Those that both have
// are meant for a shell on the Machine.
func (o Object) Unsubstituted(live capi.Object) []string {
	written := variablesIn(map[string]any(o.Object))
	if len(written) == 0 {
		return nil
	}
	literal := variablesIn(map[string]any(live))
	slices.Sort(written)
	return slices.DeleteFunc(slices.Compact(written), func(v string) bool { return slices.Contains(literal, v) })
}

func variablesIn(value any) (variables []string) {
	switch value := value.(type) {
	case map[string]any:
		for name, child := range value {
			variables = slices.Concat(variables, variablesIn(name), variablesIn(child))
		}
	case []any:
		for _, item := range value {
			variables = append(variables, variablesIn(item)...)
		}
	case string:
		for _, token := range placeholder.Tokens(placeholder.MaskVariables(value)) {
			// A default may be a secret.
			name, _, _ := strings.Cut(strings.Trim(placeholder.Restore(token), "${} "), ":")
			name, _, _ = strings.Cut(name, "=")
			variables = append(variables, "${"+name+"}")
		}
		if strings.Contains(value, "$${") {
			variables = append(variables, "$${...}") // Substitution takes one dollar off.
		}
	}
	return variables
}
