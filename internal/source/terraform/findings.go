package terraform

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// heldFile is a file that Terraform applies, before its change is withdrawn.
type heldFile struct {
	*workspace.File
	matches []match
	group   workspace.Group
	objects []manifest.Outcome
}

// findings has one for each old object, or else one for the file.
func (h heldFile) findings() []report.Finding {
	first := h.matches[max(slices.IndexFunc(h.matches, match.isSure), 0)]
	reader := "Terraform applies this file"
	if !first.isSure() {
		reader = "Terraform may apply this file"
	}
	reader += " (" + first.describe() + ")"

	var findings []report.Finding
	parts := yamledit.Split(h.Original)
	for _, o := range h.objects {
		if o.State == manifest.Current {
			continue
		}
		finding := catalog.TerraformManaged.Findingf(
			"%s, and would destroy and re-create the object if its apiVersion changed", reader)
		finding.File, finding.Line, finding.Column, finding.Object = h.Name, o.Line, o.Column, named(o, parts)
		finding.Fix = h.fixFor(finding.Object)
		findings = append(findings, finding)
	}
	if len(findings) == 0 && h.Changed() {
		finding := catalog.TerraformManaged.Findingf("%s, so it is not changed", reader)
		finding.File = h.Name
		finding.Fix = h.howToConvert("Convert the file, and make sure that `terraform plan` replaces no object")
		findings = append(findings, finding)
	}
	return findings
}

func (m match) isSure() bool { return m.isCertain && !m.isRemote }

func (m match) describe() string {
	place := fromHere(m.place.Filename)
	if m.problem != "" {
		return place + " may apply manifests, and " + m.problem
	}
	description := fmt.Sprintf("%s at %s:%d", unknownRun.ReplaceAllString(m.address, "*"), place, m.place.Start.Line)
	switch {
	case m.isRemote:
		return description + " passes it to a module that cannot be seen"
	case !m.isCertain:
		return description + " reads " + unknownRun.ReplaceAllString(m.pattern, "*") + ", where * is not known"
	}
	return description
}

// named completes an object that was only scanned, since its file does not convert.
func named(o manifest.Outcome, parts []yamledit.Part) report.Object {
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
	if objects := manifest.Objects(providers.Builtin(), skim.Read(document.String())); len(objects) == 1 && objects[0].Kind == o.Kind {
		o.Name, o.Namespace = placeholder.Restore(objects[0].Name), placeholder.Restore(objects[0].Namespace)
	}
	return o.Object
}

// howToConvert ends an instruction with the way to convert the file, which Terraform then has no say in.
func (h heldFile) howToConvert(instruction string) string {
	isBuilt := slices.ContainsFunc(h.matches, func(m match) bool { return m.isBuilt })
	switch {
	case !h.Changed() || slices.ContainsFunc(h.objects, isLeft):
		return instruction + ". It must be converted by hand, or its other findings fixed first:"
	case len(h.group.Files) == 1 && len(h.group.Inputs) == 0 && !isBuilt:
		name := shellQuoted(h.Name)
		draft := shellQuoted(h.Name + ".new")
		return fmt.Sprintf("%s:\ncapi-migrate convert - < %s > %s && mv -- %[3]s %[2]s", instruction, name, draft)
	}
	return instruction + ". It moves together with other files, so run `capi-migrate convert` in a copy of the " +
		"repository without its Terraform files, and copy back what changes:"
}

func (h heldFile) fixFor(o report.Object) string {
	var commands []string
	for _, m := range h.matches {
		commands = append(commands, m.commands(o))
	}
	all := strings.Join(distinct(commands), "\n")
	instruction := "Convert the file once, import each of its objects again, " +
		"and make sure that the next plan replaces none"
	if strings.Contains(all, wildcard) || slices.ContainsFunc(h.matches, func(m match) bool { return m.isBuilt }) {
		instruction += " (`terraform state list` and `terraform state show` give the names as they are applied)"
	}
	return h.howToConvert(instruction) + "\n" + strings.ReplaceAll(all, wildcard, "")
}

// commands has a word in capitals, after a wildcard, in the place of what is not known.
func (m match) commands(o report.Object) string {
	namespace := m.render(o.Namespace)
	if m.namespaceOverride != nil {
		namespace = m.namespaceOverride.single()
	}
	group, _, _ := strings.Cut(o.APIVersion, "/")
	resource := strings.ToLower(o.Kind) + "s"
	if strings.HasSuffix(o.Kind, "s") {
		resource = strings.ToLower(o.Kind) + "es"
	}
	fill := func(text, apiVersion string) string {
		return strings.NewReplacer(
			wildcard, wildcard+"KEY", objectAPIVersion, apiVersion, objectGroup, group, objectKind, o.Kind,
			objectResource, resource, objectName, orPlaceholder(m.render(o.Name), "NAME"),
			objectNamespace, orPlaceholder(namespace, "NAMESPACE"),
		).Replace(text)
	}
	address := m.address
	if m.isRemote || address == "" {
		address = strings.TrimPrefix(address+".RESOURCE", ".")
	}
	current := group + "/" + capi.V1Beta2
	before, after := fill(address, o.APIVersion), fill(address, current)
	terraform := "terraform"
	if dir := fromHere(m.root.dir); dir != "." {
		terraform += " -chdir=" + shellQuoted(dir)
	}
	id := cmp.Or(fill(m.importID, current), wildcard+"IMPORT_ID")
	remove := terraform + " state rm " + shellQuoted(before)
	return remove + "\n" + terraform + " import " + shellQuoted(after) + " " + shellQuoted(id)
}

// render gives a field of the file as Terraform applies it.
func (m match) render(field string) string {
	if m.variables == nil {
		if strings.Contains(field, "${") || strings.Contains(field, "{{") {
			return wildcard
		}
		return field
	}
	names := map[string]*value{}
	for _, it := range m.variables.items {
		names[it.key] = m.variables.index(it.key)
	}
	return scope{m.instance, names}.template(field).single()
}

func orPlaceholder(field, word string) string {
	if field == "" || !isExact(field) {
		return wildcard + word
	}
	return field
}

func unknownPathFinding(u use) report.Finding {
	problem := cmp.Or(u.problem, "the path that it reads is not known")
	finding := catalog.TerraformUnknownPath.Findingf(
		"this may apply a manifest, and %s; files in %s and below are not converted, but others are",
		problem, fromHere(u.root.dir))
	finding.File, finding.Line = fromHere(u.place.Filename), u.place.Start.Line
	finding.Fix = "Make sure that `terraform plan` replaces no object. To have the path followed, " +
		"write its folder out, or give its variable a default or a value in a .tfvars file."
	return finding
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
