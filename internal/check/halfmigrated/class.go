package halfmigrated

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
)

func (e *examination) classPatches(class *yaml.Node, migrations *rules.Set) {
	references := referencedTypes(class)
	for _, patch := range yamledit.Items(yamledit.Get(class, "spec", "patches")) {
		for _, definition := range yamledit.Items(yamledit.Get(patch, "definitions")) {
			selector := yamledit.Get(definition, "selector")
			version, kind := yamledit.Get(selector, "apiVersion"), yamledit.Text(selector, "kind")
			if version == nil || kind == "" {
				continue
			}
			e.selector(version, kind, references, migrations)
			migration := migrations.ForCurrent(version.Value, kind)
			if migration == nil {
				continue
			}
			for _, op := range yamledit.Items(yamledit.Get(definition, "jsonPatches")) {
				path := e.operation(op, migration)
				template := yamledit.Get(op, "valueFrom", "template")
				variable := yamledit.Get(op, "valueFrom", "variable")
				switch {
				case path == nil:
				case template != nil:
					e.template(template, migration, path)
				case variable != nil:
					e.variable(variable, class, migration, path)
				}
			}
		}
	}
}

// referencedTypes gives the apiVersions of a class's templates, by their kinds.
func referencedTypes(class *yaml.Node) map[string][]string {
	versions := map[string][]string{}
	for key, part := range yamledit.Entries(yamledit.Get(class, "spec")) {
		if key.Value == "patches" || key.Value == "variables" {
			continue
		}
		yamledit.Walk(part, func(n *yaml.Node) {
			if kind, version := yamledit.Text(n, "kind"), yamledit.Text(n, "apiVersion"); kind != "" && version != "" {
				versions[kind] = append(versions[kind], version)
			}
		})
	}
	return versions
}

// selector gives a patch's selector the apiVersion at which the class refers to the kind.
func (e *examination) selector(version *yaml.Node, kind string, references map[string][]string, set *rules.Set) {
	referenced := references[kind]
	if slices.Contains(referenced, version.Value) ||
		skim.IsExpression(version.Value+kind+strings.Join(referenced, "")) {
		return
	}
	if len(referenced) == 0 {
		// An overlay or a template may add the reference.
		kinds := strings.Join(slices.Collect(maps.Keys(references)), "")
		if e.whole && len(e.patched) == 0 && kinds != "" && !skim.IsExpression(kinds) {
			e.refuse(version, "Give the selector the kind of a templateRef, or take the definition out.",
				"the selector matches nothing: the class refers to no %s", kind)
		}
		return
	}
	record := e.refuse
	if migration := set.For(version.Value, kind); migration != nil && referenced[0] == migration.NewAPIVersion() {
		record = e.fault
	}
	record(version, "Give the selector and the templateRef the same apiVersion.",
		"the selector matches nothing: the class refers to its %s as %s", kind, referenced[0])
	version.Value = referenced[0]
}

// controlsLayout matches the actions after which the order of a template's lines matters.
var controlsLayout = regexp.MustCompile(`\{\{-|-\}\}|:=|\{\{\s*(?:end|/\*)|\b(?:n?indent|toYaml)\b`)

func (e *examination) template(template *yaml.Node, migration *rules.Migration, path fieldpath.Path) {
	inner := &examination{subject: e.subject, inTemplate: true}
	root := skim.Read(skim.Text(template))
	var document *manifest.Document
	if e.edit && root != nil && !controlsLayout.MatchString(template.Value) {
		masked := yamledit.Part{Text: skim.MaskActions(template.Value), Line: 1}
		opened, err := manifest.OpenMasked("", masked, yamledit.GuessLayout(template.Value))
		if err == nil && opened.Root != nil && !opened.HasSplices() {
			document, root, inner.edit = opened, opened.Root, true
		}
	}
	if root == nil {
		return
	}
	inner.value(root, root, migration, path)
	if inner.edit && len(inner.faults) > 0 && !inner.needsPerson {
		text, err := document.Print()
		template.Value, inner.needsPerson = text, err != nil
	}
	e.absorb(inner, func(line int) int { return skim.LineIn(template, line) })
}

// variable examines a value that has the form of a variable's schema.
func (e *examination) variable(name, class *yaml.Node, migration *rules.Migration, path fieldpath.Path) {
	rule, steps := cmp.Or(migration.FormAt(path), migration.WrapAt(path)), strings.Split(name.Value, ".")
	variables := yamledit.Items(yamledit.Get(class, "spec", "variables"))
	i := slices.IndexFunc(variables, func(v *yaml.Node) bool { return yamledit.Text(v, "name") == steps[0] })
	if rule == nil || i < 0 {
		return
	}
	schema := yamledit.Get(variables[i], "schema", "openAPIV3Schema")
	for _, step := range steps[1:] {
		schema = yamledit.Get(schema, "properties", step)
	}
	given := yamledit.Text(schema, "type")
	oldType, newType := typeAt(migration.OldShape(), rule.From), typeAt(migration.NewShape(), rule.To)
	switch {
	case given == oldType && rule.Wraps():
		e.refuse(name, "Write it to "+rule.To.Pointer()+", whose parents must be there.",
			"%s must be an object, but the variable %s is of type %s", path.General(), name.Value, given)
	case given == oldType && given != newType:
		e.refuse(name, "Build the value with valueFrom.template, which keeps the variable as its users know it.",
			"%s must be %s, but the variable %s is of type %s", path.General(), rule.Change.Form, name.Value, given)
	}
}

func typeAt(root *crd.Shape, path fieldpath.Path) string {
	if shape := root.At(path); shape != nil && shape.Schema != nil {
		return shape.Schema.Type
	}
	return ""
}
