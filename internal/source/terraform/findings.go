package terraform

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// heldFile is a file that Terraform applies or may apply, before its change is withdrawn.
type heldFile struct {
	*workspace.File
	// uses are either all doubtful, or none is.
	uses       []use
	group      workspace.Group
	objects    []manifest.Outcome
	migrations *rules.Set
}

// findings has one for each old object, or else one for the file.
func (h heldFile) findings() []report.Finding {
	first := h.uses[max(slices.IndexFunc(h.uses, func(u use) bool { return isExact(u.pattern) }), 0)]
	rule, verb, firstStep := catalog.TerraformManaged, "may apply", ""
	switch {
	case first.isDoubtful():
		rule, firstStep = catalog.TerraformMayApply, ifNotApplied
		h.uses = []use{first}
	case isExact(first.pattern):
		verb = "applies"
	}
	reader := fmt.Sprintf("Terraform %s this file (%s)", verb, first.describe())

	var findings []report.Finding
	parts := yamledit.Split(h.Original)
	for _, o := range h.objects {
		if o.State == manifest.Current {
			continue
		}
		finding := rule.Findingf("%s, and would destroy and re-create the object if its apiVersion changed", reader)
		finding.File, finding.Line, finding.Column, finding.Object = h.Name, o.Line, o.Column, h.named(o, parts)
		finding.Fix = firstStep + h.fixFor(finding.Object)
		findings = append(findings, finding)
	}
	if len(findings) == 0 && h.Changed() {
		finding := rule.Findingf("%s, so it is not changed", reader)
		finding.File = h.Name
		finding.Fix = firstStep +
			h.howToConvert("Convert the file, and make sure that `terraform plan` replaces no object")
		findings = append(findings, finding)
	}
	return findings
}

var ifNotApplied = fmt.Sprintf("If no resource such as kubernetes_manifest gets this file, add the comment "+
	"`# capi-migrate: ignore %[1]s` to it, or pass `--ignore %[1]s`. Otherwise:\n", catalog.TerraformMayApply.Name)

func (u use) describe() string {
	description := fromHere(u.place.Filename)
	if u.address != "" {
		description = fmt.Sprintf("%s at %s:%d", u.address, description, u.place.Start.Line)
	}
	switch {
	case u.problem != "":
		description += " " + u.problem
	case u.applier == nil:
		description += " names " + u.pattern + ", and what becomes of it cannot be followed"
	case !isExact(u.pattern):
		description += " reads " + u.pattern + ", where * is not known"
	}
	return unknownRun.ReplaceAllString(description, "*")
}

// named completes an object that was only scanned, since its file does not convert.
func (h heldFile) named(o manifest.Outcome, parts []yamledit.Part) report.Object {
	i, _ := slices.BinarySearchFunc(parts, o.Line+1, func(part yamledit.Part, line int) int { return part.Line - line })
	if o.Name != "" || i == 0 {
		return o.Object
	}
	var document strings.Builder
	for line := range strings.Lines(parts[i-1].Text) {
		if !strings.HasPrefix(strings.TrimSpace(line), "%{") { // A template's directive is no YAML.
			document.WriteString(line)
		}
	}
	objects := manifest.Objects(h.migrations, skim.Read(document.String()))
	if len(objects) == 1 && objects[0].Kind == o.Kind {
		o.Name, o.Namespace = placeholder.Restore(objects[0].Name), placeholder.Restore(objects[0].Namespace)
	}
	return o.Object
}

func (h heldFile) isBuilt() bool {
	return slices.ContainsFunc(h.uses, func(u use) bool { return u.kind == built })
}

// howToConvert ends an instruction with the way to convert the file, which Terraform then has no say in.
func (h heldFile) howToConvert(instruction string) string {
	switch {
	case !h.Changed() || slices.ContainsFunc(h.objects, isNotConverted):
		return instruction + ". It must be converted by hand, or its other findings fixed first:"
	case len(h.group.Files) == 1 && len(h.group.Inputs) == 0 && !h.isBuilt():
		name := shellQuoted(h.Name)
		draft := shellQuoted(h.Name + ".new")
		return fmt.Sprintf("%s:\ncapi-migrate convert - < %s > %s && mv -- %[3]s %[2]s", instruction, name, draft)
	}
	return instruction + ". It moves together with other files, so run `capi-migrate convert` in a copy of the " +
		"repository without its Terraform files, and copy back what changes:"
}

func (h heldFile) fixFor(o report.Object) string {
	var commands []string
	current := o.APIVersion
	if _, migration := h.migrations.Classify(o.APIVersion, o.Kind); migration != nil {
		current = migration.NewAPIVersion()
	}
	for _, u := range h.uses {
		commands = append(commands, u.commands(o, current))
	}
	all := strings.Join(distinct(commands), "\n")
	instruction := "Convert the file once, import each of its objects again, " +
		"and make sure that the next plan replaces none"
	if strings.Contains(all, wildcard) || h.isBuilt() {
		instruction += " (`terraform state list` and `terraform state show` give the names as they are applied)"
	}
	if len(h.uses[0].root.units) > 0 {
		instruction += ". With Terragrunt, run `terragrunt` in the unit's folder in the place of `terraform`"
	}
	return h.howToConvert(instruction) + "\n" + strings.ReplaceAll(all, wildcard, "")
}

// commands has a word in capitals, after a wildcard, in the place of what is not known.
func (u use) commands(o report.Object, current string) string {
	namespace := u.render(o.Namespace)
	if u.namespaceOverride != nil {
		namespace = u.namespaceOverride.single()
	}
	group, _, _ := strings.Cut(o.APIVersion, "/")
	resource := strings.ToLower(o.Kind) + "s"
	if strings.HasSuffix(o.Kind, "s") {
		resource = strings.ToLower(o.Kind) + "es"
	}
	fill := func(text, apiVersion string) string {
		return strings.NewReplacer(
			wildcard, wildcard+"KEY", objectAPIVersion, apiVersion, objectGroup, group, objectKind, o.Kind,
			objectResource, resource, objectName, orPlaceholder(u.render(o.Name), "NAME"),
			objectNamespace, orPlaceholder(namespace, "NAMESPACE"),
		).Replace(text)
	}
	address, id := "RESOURCE", wildcard+"IMPORT_ID"
	if u.applier != nil && u.address != "" {
		address, id = u.address, cmp.Or(fill(u.importID, current), id)
	}
	before, after := fill(address, o.APIVersion), fill(address, current)
	terraform := "terraform"
	if dir := fromHere(u.root.dir); dir != "." {
		terraform += " -chdir=" + shellQuoted(dir)
	}
	remove := terraform + " state rm " + shellQuoted(before)
	return remove + "\n" + terraform + " import " + shellQuoted(after) + " " + shellQuoted(id)
}

// render gives a field of the file as Terraform applies it.
func (u use) render(field string) string {
	if u.variables == nil {
		if strings.Contains(field, "${") || strings.Contains(field, "{{") {
			return wildcard
		}
		return field
	}
	return u.inTemplate(u.variables).template(field).single()
}

func orPlaceholder(field, word string) string {
	if field == "" || !isExact(field) {
		return wildcard + word
	}
	return field
}

var needsNoQuotes = regexp.MustCompile(`^[\w./-]+$`)

func shellQuoted(word string) string {
	if needsNoQuotes.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// fromHere names a path from the working directory, where the reader will run the commands.
func fromHere(path string) string {
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	if err == nil {
		if name, err := filepath.Rel(here, path); err == nil {
			return filepath.ToSlash(name)
		}
	}
	return path
}
