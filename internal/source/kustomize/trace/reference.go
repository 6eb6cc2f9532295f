package trace

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/filters/replacement"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

// ReferenceUse is what was seen of a replacement, a variable or a field spec in all builds.
type ReferenceUse struct {
	Picked map[*tree.Selection][]*Object
	// Creations holds each use of a replacement that may create fields.
	Creations []Creation
	// Unreadable says why it may apply to objects that cannot be read here.
	Unreadable string
}

// Creation is one object as a replacement found it, and as it left it.
type Creation struct {
	Owner  *tree.Kustomization
	Before *Object
	After  capi.Object
}

func (u *ReferenceUse) noteUnreadable(out *Output) {
	if len(u.Picked) == 0 {
		u.Unreadable = cmp.Or(u.Unreadable, out.Unreadable)
	}
}

// pickInWholeBuild is for variables and field specs, which apply to a build wherever in it they stand.
func (r *Result) pickInWholeBuild(out *Output) {
	for _, k := range tree.Closure(out.Kustomization) {
		for _, reference := range k.References {
			if reference.Kind == tree.Replacement {
				continue
			}
			use, target := r.References[reference], reference.Targets[0]
			for _, o := range out.Objects {
				if r.picks(target.Selector, o) {
					use.Picked[target] = append(use.Picked[target], o)
				}
			}
			use.noteUnreadable(out)
		}
	}
}

func (r *Result) applyReplacement(out *Output, owner *tree.Kustomization, reference *tree.Reference) {
	use := r.References[reference]
	// A replacement's default path is metadata.name, so this object gives the sourceValue.
	source := capi.Object{"metadata": map[string]any{"name": reference.Masked("sourceValue")}}
	for _, o := range out.Objects {
		if reference.Source != nil && r.picks(reference.Source.Selector, o) {
			source = o.Object
			use.Picked[reference.Source] = append(use.Picked[reference.Source], o)
			break
		}
	}
	for _, target := range reference.Targets {
		for i, o := range out.Objects {
			picks := func(s *tree.Selector) bool { return r.picks(s, o) }
			if !picks(target.Selector) || slices.ContainsFunc(target.Rejects, picks) {
				continue
			}
			use.Picked[target] = append(use.Picked[target], o)
			o.Origin.IsEdited = true
			out.Edited = append(out.Edited, o.Origin)
			out.Objects[i] = r.changed(o, copyField(reference.Get("source"), source, target, o.Object))
			if target.Text("options", "create") == "true" {
				use.Creations = append(use.Creations, Creation{owner, o, out.Objects[i].Object})
			}
		}
	}
	use.noteUnreadable(out)
}

// copyField has kustomize run one target of a replacement. The two objects are wrapped, so that each
// has a kind of its own to be selected by.
func copyField(source files.Place, from capi.Object, target *tree.Selection, into capi.Object) capi.Object {
	const inside = "object"
	wrap := func(kind string, o map[string]any) *kyaml.RNode {
		metadata := map[string]any{"name": "wrapper"}
		return kyaml.NewRNode(values.Encode(map[string]any{"kind": kind, "metadata": metadata, inside: o}))
	}
	wrapPath := func(path string) string {
		return inside + "." + strings.TrimPrefix(cmp.Or(path, types.DefaultReplacementFieldPath), ".")
	}
	reader := &types.SourceSelector{FieldPath: wrapPath(source.Masked("fieldPath")), Options: fieldOptions(source)}
	writer := &types.TargetSelector{Select: &types.Selector{}, Options: fieldOptions(target.Place)}
	reader.Kind, writer.Select.Kind = "Source", "Target"
	for _, path := range target.Paths {
		writer.FieldPaths = append(writer.FieldPaths, wrapPath(path.Masked()))
	}
	if len(writer.FieldPaths) == 0 {
		writer.FieldPaths = []string{wrapPath("")}
	}
	wrapped := wrap(writer.Select.Kind, into)
	only := types.Replacement{Source: reader, Targets: []*types.TargetSelector{writer}}
	filter := replacement.Filter{Replacements: []types.Replacement{only}}
	if _, err := filter.Filter([]*kyaml.RNode{wrap(reader.Kind, from), wrapped}); err != nil {
		return into // The build fails too, and says why.
	}
	return values.DecodeObject(yamledit.Get(wrapped.YNode(), inside))
}

func fieldOptions(at files.Place) (options *types.FieldOptions) {
	if n := at.Get("options").Node; n == nil || n.Decode(&options) != nil {
		return nil
	}
	return options
}

// generateConfigMap follows an item of configMapGenerator, from which replacements often take their values.
func (r *Result) generateConfigMap(out *Output, dir string, generator files.Place) {
	name, behavior, data := generator.Masked("name"), generator.Text("behavior"), map[string]any{}
	i := slices.IndexFunc(out.Objects, func(o *Object) bool {
		return o.Kind() == "ConfigMap" && slices.Contains(o.Names, name)
	})
	if i >= 0 && behavior == "merge" {
		maps.Copy(data, out.Objects[i].Child("data"))
	}
	for _, env := range generator.Items("envs") {
		if f := r.Tree.Files.OpenNamed(dir, env.Masked()); f != nil {
			readEnvFile(f.Text, data)
		}
	}
	for _, literal := range generator.Items("literals") {
		key, value, _ := strings.Cut(literal.Masked(), "=")
		if len(value) > 1 && strings.ContainsAny(value[:1], `"'`) && value[0] == value[len(value)-1] {
			value = value[1 : len(value)-1]
		}
		data[key] = value
	}
	metadata := map[string]any{"name": name}
	content := capi.Object{"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}
	generated := r.changed(&Object{Origin: &Origin{Place: generator}}, content)
	if i >= 0 && behavior != "" {
		out.Objects[i] = generated
	} else {
		out.Objects = append(out.Objects, generated)
	}
}

func readEnvFile(text string, data map[string]any) {
	for line := range strings.Lines(placeholder.MaskVariables(text)) {
		line = strings.TrimRight(strings.TrimLeft(line, " \t"), "\r\n")
		if key, value, found := strings.Cut(line, "="); found {
			data[key] = value
		}
	}
}
