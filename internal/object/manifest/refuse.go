package manifest

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/sourcecode"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// language is a template language that cannot be rendered here.
type language struct {
	name       string
	extensions []string
	// hint opens an expression. pattern is for a language whose expressions are YAML comments.
	hint    string
	pattern *regexp.Regexp
}

var languages = []language{
	{"ytt", nil, "#@", regexp.MustCompile(`(?m)(?:^|\s)#@(?: |overlay/|data/|yaml/)`)},
	{"Jinja", []string{".j2", ".jinja", ".jinja2"}, "{%", nil},
	{"Go", []string{".tmpl", ".tpl", ".gotmpl"}, "{{", nil},
	{"Go", nil, "[[", nil},
}

// TemplateExtensions lists the endings of files that are templates, for envsubst or in another language.
func TemplateExtensions() []string {
	extensions := []string{".template", ".envsubst", ".tftpl", ".yaml.in", ".yml.in"}
	for _, l := range languages {
		extensions = append(extensions, l.extensions...)
	}
	return extensions
}

var sopsMAC = regexp.MustCompile(`(?:^|[{,])\s*"?mac"?: *"?ENC\[`)

// ScriptExtensions lists the endings of programs that often hold objects or call the API. They are
// searched and never edited.
func ScriptExtensions() []string {
	return []string{".sh", ".bash", ".tf", ".tofu", ".tfvars", ".hcl", ".jsonnet", ".libsonnet", ".cue"}
}

// IsScript reports whether a file is a program, even if parts of it parse as YAML.
func IsScript(file, text string) bool {
	return sourcecode.TypeOf(file, text).IsCode()
}

// IsUneditable reports whether text is a script, a page, or a template in another language.
func IsUneditable(file, text string) bool {
	return IsScript(file, text) || IsPage(file) || templateLanguage(file, text) != ""
}

// IsPage reports whether a file is Markdown, by its name.
func IsPage(file string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx"}, strings.ToLower(filepath.Ext(file)))
}

// templateLanguage names the language that a file's name or annotations show, or returns "".
func templateLanguage(file, text string) string {
	for _, l := range languages {
		if slices.Contains(l.extensions, filepath.Ext(file)) &&
			(strings.Contains(text, "{{") || strings.Contains(text, "{%")) {
			return l.name
		}
		if l.pattern != nil && strings.Contains(text, l.hint) && hasAnnotation(text, l.pattern) {
			return l.name
		}
	}
	return ""
}

// refuseEncrypted looks at one document, since SOPS marks each one that it covers, and a rendered
// stream holds encrypted Secrets among plain objects.
func (c fileConverter) refuseEncrypted(part yamledit.Part) (Result, bool) {
	if !strings.Contains(part.Text, "ENC[") || !hasLine(part.Text, sopsMAC.MatchString) {
		return Result{}, false
	}
	finding := catalog.EncryptedFile.Findingf("the file is encrypted with SOPS, and any edit would break its MAC")
	finding.Fix = "Decrypt it, convert it, and encrypt it again."
	result := c.refuseWith(part.Text, finding)
	for i := range result.Objects {
		result.Objects[i].Line += part.Line - 1
	}
	for i := range result.Findings {
		result.Findings[i].Line += part.Line - 1
	}
	return result, true
}

var quoted = regexp.MustCompile(`(^|[\s\[{,])(?:'(?:[^']|'')*(?:'|$)|"(?:[^"\\]|\\.)*(?:"|$))`)

// hasAnnotation looks for a comment that matches a pattern. Text inside quotes is no comment.
func hasAnnotation(text string, pattern *regexp.Regexp) bool {
	return hasLine(text, func(line string) bool {
		return pattern.MatchString(line) && pattern.MatchString(quoted.ReplaceAllString(line, "$1"))
	})
}

// hasLine skips block scalars, which hold other files' text.
func hasLine(text string, matches func(string) bool) bool {
	for line, inScalar := range yamledit.Lines(text) {
		if !inScalar && matches(line) {
			return true
		}
	}
	return false
}

// refuseUnreadable reports a file that does not parse, which may be because it is a template.
func (c fileConverter) refuseUnreadable(text string, failure report.Finding) Result {
	if failure.Rule != catalog.LimitExceeded.Name {
		for _, l := range languages {
			if l.pattern == nil && hasBareExpression(text, l.hint) {
				return c.refuseTemplate(text, l.name)
			}
		}
	}
	result := Result{Text: text, Objects: ScanOld(c.migrations, text)}
	// What is not named as YAML or JSON, and shows no old object, is prose or a script.
	isNamedAsYAML := slices.Contains([]string{".yaml", ".yml", ".json", ""}, filepath.Ext(c.name))
	if isNamedAsYAML || len(result.Objects) > 0 && !sourcecode.IsCode(c.name, text) {
		result.Findings = []report.Finding{failure}
	}
	return result
}

// hasBareExpression reports whether an expression opens a line or a value, outside quotes.
func hasBareExpression(text, opener string) bool {
	for line := range strings.Lines(text) {
		before, _, found := strings.Cut(line, opener)
		before = strings.TrimLeft(before, " -")
		if found && (before == "" || strings.HasSuffix(before, ": ")) {
			return true
		}
	}
	return false
}

func (c fileConverter) refuseTemplate(text, language string) Result {
	finding := catalog.UnsupportedTemplate.Findingf(
		"the file is a %s template, which cannot be rendered here, so no rewrite can be proved", language)
	finding.Fix = "Pipe a rendering through `capi-migrate convert --diff -`, and carry the difference over."
	return c.refuseWith(text, finding)
}

// refuseWith keeps a text as it is, and puts a finding on its first old object, if it has one.
func (c fileConverter) refuseWith(text string, finding report.Finding) Result {
	result := Result{Text: text, Objects: ScanOld(c.migrations, text)}
	if len(result.Objects) > 0 {
		finding.File, finding.Line = c.name, result.Objects[0].Line
		result.Findings = []report.Finding{finding}
	}
	return result
}

// UnsupportedVersion reports a known kind at a version that no migration converts.
func UnsupportedVersion(migrations *rules.Set, o report.Object) (report.Finding, bool) {
	_, version, _ := strings.Cut(o.APIVersion, "/")
	status, migration := migrations.Classify(o.APIVersion, o.Kind)
	if status == rules.Foreign {
		return variableType(migrations, o)
	}
	if status != rules.Unsupported {
		return report.Finding{}, false
	}
	finding := catalog.UnsupportedVersion.Findingf("%s cannot be converted: only %s can", o.APIVersion, migration.From)
	finding.Fix = "Bring the object to " + migration.From + " first, and convert again."
	if strings.ContainsAny(version, "${") {
		finding.Message = "the version in " + o.APIVersion +
			" is a variable, so it is not known which fields the object should have"
		finding.Fix = "Write the version out, and convert again."
	}
	return finding, true
}
