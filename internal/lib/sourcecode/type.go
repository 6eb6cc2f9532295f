// Package sourcecode tells what kind of text a file holds, and finds the comments and strings of a
// program in any language.
package sourcecode

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Type is a kind of text.
type Type int

// The types of text.
const (
	// Unknown has a name that tells nothing.
	Unknown Type = iota
	// Data is YAML or JSON, or a template that may give either.
	Data
	// Prose is for people, or is a record that nothing runs.
	Prose
	// Diff is the output of diff or of git format-patch.
	Diff
	// Shell is a script, or a file that is mostly shell commands, such as a Makefile.
	Shell
	// Program is code in any other language.
	Program
)

// IsCode reports whether the text is run, and so is no YAML even if it parses as that.
func (t Type) IsCode() bool { return t == Shell || t == Program }

// language is a family of files that write comments alike.
type language struct {
	Type
	// names are extensions, and whole names in lower case.
	names []string
	// comments open a comment that ends with its line. "//" implies /* */.
	comments []string
}

var languages = []language{
	{Data, strings.Fields(".yaml .yml .json"), []string{"#"}},
	{Prose, strings.Fields(`.md .markdown .mdx .txt .rst .adoc .asciidoc .org .tex .html .htm .svg .drawio .puml
		.plantuml .excalidraw .mmd .cast .log .out .csv .tsv .sum .lock .map .tfstate .sarif
		.mdc .gitignore .gitattributes readme changelog changes history news license notice notes todo`), nil},
	{Diff, strings.Fields(".diff .patch"), nil},
	{Shell, strings.Fields(`.sh .bash .zsh .ksh .fish .bats .ps1 .mk .make .just .env .envrc .dockerfile
		makefile gnumakefile justfile dockerfile containerfile earthfile`), []string{"#"}},
	{Program, strings.Fields(`.py .rb .pl .ex .exs .rego .nix .star .bzl .bazel .k .toml .ini .properties .nu
		tiltfile vagrantfile rakefile`), []string{"#"}},
	{Program, strings.Fields(`.go .rs .js .mjs .cjs .jsx .ts .tsx .vue .java .kt .kts .groovy .gradle .scala .c .h .cc
		.cpp .cs .swift .dart .proto .cue .pkl .bicep .json5 .jsonc jenkinsfile`), []string{"//"}},
	{Program, strings.Fields(".tf .tofu .tfvars .hcl .jsonnet .libsonnet .php"), []string{"#", "//"}},
	{Program, strings.Fields(".lua .hs .dhall .sql"), []string{"--"}},
}

// templateEndings follow the name of what a template gives, as in up.sh.j2.
var templateEndings = strings.Fields(".j2 .jinja .jinja2 .tmpl .tpl .gotmpl .tftpl .template .envsubst")

func languageOf(name, text string) language {
	name = strings.ToLower(path.Base(name))
	if before, _, isCopy := strings.Cut(name, ".tfstate."); isCopy && strings.HasSuffix(name, ".backup") {
		name = before + ".tfstate" // `terraform state rm` leaves one, with the old objects.
	}
	unknown := language{comments: []string{"#", "//"}}
	if slices.Contains(templateEndings, path.Ext(name)) {
		name = strings.TrimSuffix(name, path.Ext(name))
		unknown.Type = Data
	}
	found, ok := named(path.Ext(name))
	// A name such as notes.yaml.bak is not that of prose.
	if inner, _ := named(path.Ext(strings.TrimSuffix(name, path.Ext(name)))); !ok && inner.Type != Data {
		stem, _, _ := strings.Cut(name, ".") // Dockerfile.dev
		found, ok = named(stem)
	}
	switch firstLine, _, _ := strings.Cut(text, "\n"); {
	case ok && found.IsCode():
		return found
	case strings.HasPrefix(firstLine, "#!/") && shellName.MatchString(firstLine):
		return language{Type: Shell, comments: []string{"#"}}
	case strings.HasPrefix(firstLine, "#!/"):
		return language{Type: Program, comments: unknown.comments}
	case found.Type == Diff && !strings.Contains(text, "\n@@") && !strings.Contains(text, "\n+"):
		// A patch for kustomize or kubectl may have the same extension.
	case ok:
		return found
	}
	return unknown
}

var shellName = regexp.MustCompile(`(?:sh|make|just|bats)\b`)

func named(name string) (language, bool) {
	for _, l := range languages {
		if slices.Contains(l.names, name) {
			return l, true
		}
	}
	return language{}, false
}

// TypeOf goes by a file's name, and by its #! line.
func TypeOf(name, text string) Type { return languageOf(name, text).Type }

// noteFolders hold the release notes that reno, Ansible, changie and others keep as YAML.
var noteFolders = strings.Fields("releasenotes release-notes changelogs changelog.d .changes .chloggen")

// IsReleaseNote reports whether a file is data in such a folder, or in one just below it.
func IsReleaseNote(name string) bool {
	dir := path.Dir(name)
	return TypeOf(name, "") == Data &&
		(slices.Contains(noteFolders, path.Base(dir)) || slices.Contains(noteFolders, path.Base(path.Dir(dir))))
}

// IsCode also takes a file whose name tells nothing for code, unless it opens as YAML.
func IsCode(name, text string) bool {
	t := TypeOf(name, text)
	return t.IsCode() || t == Unknown && !OpensAsYAML(text)
}

var yamlOpening = regexp.MustCompile(`^(?:---|%YAML|- |\{|\$\{|\[\s*(?:\{|$)|["']?[\w./-]+["']?:(?:\s|$))`)

// OpensAsYAML reports whether the first line that is no comment could be that of YAML or JSON.
func OpensAsYAML(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return yamlOpening.MatchString(line)
		}
	}
	return true
}

// Added returns the lines that a diff adds, each on its own line, and blank lines for the rest.
func Added(diff string) string {
	lines := strings.Split(diff, "\n")
	for i, line := range lines {
		lines[i] = ""
		if strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "+++") {
			lines[i] = line[1:]
		}
	}
	return strings.Join(lines, "\n")
}
