package terraform

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/shell"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// move is the commands that give a resource its object at the new version.
type move struct {
	remove, add string
	// isComplete is false if they have a word in capitals in the place of something that is not known.
	isComplete bool
}

func (u use) move(o report.Object, current string) move {
	name, namespace := u.render(o.Name), u.render(o.Namespace)
	if u.share == altered {
		name, namespace = wildcard, wildcard // To import another object would make the next plan destroy it.
	}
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
			objectResource, resource, objectName, orPlaceholder(name, "NAME"),
			objectNamespace, orPlaceholder(namespace, "NAMESPACE"),
		).Replace(text)
	}
	address, id := "RESOURCE", wildcard+"IMPORT_ID"
	if u.applier != nil && u.address != "" && u.share != enclosed {
		address, id = u.address, cmp.Or(fill(u.importID, current), id)
	}
	command := func(words ...string) string {
		for i, word := range words {
			words[i] = shell.Quote(strings.ReplaceAll(word, wildcard, ""))
		}
		return u.root.command() + " " + strings.Join(words, " ")
	}
	before, after := fill(address, o.APIVersion), fill(address, current)
	return move{command("state", "rm", before), command("import", after, id), isExact(after + id)}
}

// command begins a command line for the module. It names OpenTofu where the files show that to be in use.
func (r *root) command() string {
	command := "terraform"
	entries, _ := os.ReadDir(r.dir) // It is only a choice of words.
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return workspace.HasExtension(e.Name(), ".tofu") }) ||
		strings.Contains(readText(filepath.Join(r.dir, ".terraform.lock.hcl")), `"tofu init"`) {
		command = "tofu"
	}
	if dir := fromHere(r.dir); dir != "." {
		command += " -chdir=" + shell.Quote(dir)
	}
	return command
}

// render gives a field of the manifest as Terraform applies it.
func (u use) render(field string) string {
	switch {
	case u.variables != nil:
		return u.inTemplate(u.variables).template(field).single()
	case u.writtenIn != nil:
		return u.writtenIn.template(field).single()
	case strings.Contains(field, "${") || strings.Contains(field, "{{"):
		return wildcard
	}
	return field
}

func orPlaceholder(field, word string) string {
	if field == "" || !isExact(field) {
		return wildcard + word
	}
	return field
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
