package halfmigrated

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
)

func (e *examination) classPatches(class *yaml.Node) {
	versions := referencedVersions(class)
	for _, patch := range yamledit.Items(yamledit.Get(class, "spec", "patches")) {
		for _, definition := range yamledit.Items(yamledit.Get(patch, "definitions")) {
			migration := e.selector(yamledit.Get(definition, "selector"), versions)
			if migration == nil {
				continue
			}
			for _, op := range yamledit.Items(yamledit.Get(definition, "jsonPatches")) {
				path := e.operation(op, migration)
				if template := yamledit.Get(op, "valueFrom", "template"); path != nil && template != nil {
					e.template(template, migration, path)
				} else if variable := yamledit.Get(op, "valueFrom", "variable"); path != nil && variable != nil {
					e.variable(variable, class, migration, path)
				}
			}
		}
	}
}

// referencedVersions gives the apiVersions of a class's templates, by their tables.
func referencedVersions(class *yaml.Node) map[*rules.Migration][]string {
	versions := map[*rules.Migration][]string{}
	for key, part := range yamledit.Entries(yamledit.Get(class, "spec")) {
		if key.Value == "patches" {
			continue
		}
		yamledit.Walk(part, func(n *yaml.Node) {
			if migration := tableAtAnyVersion(n); migration != nil {
				versions[migration] = append(versions[migration], yamledit.Text(n, "apiVersion"))
			}
		})
	}
	return versions
}

func tableAtAnyVersion(reference *yaml.Node) *rules.Migration {
	group, _, _ := strings.Cut(yamledit.Text(reference, "apiVersion"), "/")
	if !capi.IsClusterAPIGroup(group) {
		return nil
	}
	return providers.Builtin().ForKind(group, yamledit.Text(reference, "kind"))
}

// selector returns the table of what is selected, if that is at v1beta2.
func (e *examination) selector(selector *yaml.Node, versions map[*rules.Migration][]string) *rules.Migration {
	migration, version := tableAtAnyVersion(selector), yamledit.Get(selector, "apiVersion")
	if migration == nil {
		return nil
	}
	if referenced := versions[migration]; len(referenced) > 0 && !slices.Contains(referenced, version.Value) && !skim.IsExpression(version.Value+referenced[0]) {
		record := e.refuse
		if version.Value == migration.OldAPIVersion() && referenced[0] == migration.NewAPIVersion() {
			record = e.fault
		}
		record(version, "Give the selector and the templateRef the same apiVersion.",
			"the selector matches nothing: the class refers to its %s as %s", migration.Kind, referenced[0])
		version.Value = referenced[0]
	}
	return migrationOf(version.Value, migration.Kind)
}

// steering matches the actions after which the order of a template's lines matters.
var steering = regexp.MustCompile(`\{\{-|-\}\}|:=|\{\{\s*(?:end|/\*)|\b(?:n?indent|toYaml)\b`)

func (e *examination) template(template *yaml.Node, migration *rules.Migration, path fieldpath.Path) {
	inner := &examination{subject: e.subject, inTemplate: true}
	root := skim.Read(skim.Text(template))
	var document *manifest.Document
	if e.edit && root != nil && !steering.MatchString(template.Value) {
		opened, err := manifest.OpenMasked("", yamledit.Part{Text: skim.MaskActions(template.Value), Line: 1}, yamledit.GuessLayout(template.Value))
		if err == nil && opened.Root != nil && !opened.HasSplices() {
			document, root, inner.edit = opened, opened.Root, true
		}
	}
	if root == nil {
		return
	}
	inner.value(root, root, migration, path)
	if inner.edit && len(inner.faults) > 0 && !inner.stuck {
		text, err := document.Print()
		template.Value, inner.stuck = text, err != nil
	}
	e.absorb(inner, func(line int) int { return skim.LineIn(template, line) })
}

// variable examines a value that has the form of a variable's schema.
func (e *examination) variable(name, class *yaml.Node, migration *rules.Migration, path fieldpath.Path) {
	rule, steps := migration.FormAt(path), strings.Split(name.Value, ".")
	variables := yamledit.Items(yamledit.Get(class, "spec", "variables"))
	i := slices.IndexFunc(variables, func(v *yaml.Node) bool { return yamledit.Text(v, "name") == steps[0] })
	if rule == nil || i < 0 {
		return
	}
	schema := yamledit.Get(variables[i], "schema", "openAPIV3Schema")
	for _, step := range steps[1:] {
		schema = yamledit.Get(schema, "properties", step)
	}
	if kind := yamledit.Text(schema, "type"); kind == "object" || kind == "string" && rule.Change == changes.Seconds {
		e.refuse(name, "Build the value with valueFrom.template, which keeps the variable as its users know it.",
			"%s must be %s, but the variable %s is of type %s", path.General(), formAdvice[rule.Change].form, name.Value, kind)
	}
}
