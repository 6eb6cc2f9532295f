// Package helpers generates the named templates that convert fields while a chart renders. A chart
// gets one file of them for each new version, with only those that it uses. They are the parts of a small
// interpreter (engine.tpl), one template for each [changes.Chart], and for each [Site] a list of
// instructions that is derived from the migration's rules and its new schema.
//
// A template that exists is never changed. It is used again if it is the same, and otherwise the new one
// gets another name. So a later run, or a later release, only adds to the file.
package helpers

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
)

//go:embed engine.tpl
var engine string

const header = "{{/* Written by capi-migrate. These templates give the %s form of %s values. */}}\n"

// FileName is the name of the file, in a chart's templates folder, that serves a migration.
func FileName(m *rules.Migration) string { return "_" + m.To + ".tpl" }

// File adds definitions to the text of the file that serves a migration. The text may be "".
func File(existing string, m *rules.Migration, definitions []string) string {
	added, seen := "", map[string]bool{}
	for _, definition := range definitions {
		if !seen[definition] {
			added += "\n" + definition + "\n"
		}
		seen[definition] = true
	}
	if strings.Contains(existing, "\r\n") {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	return cmp.Or(existing, fmt.Sprintf(header, m.To, m.From)) + added
}

// Names hands out the names of new templates. They are global to a chart and its subcharts.
type Names struct {
	existing map[string]*parse.Tree
	// added holds the definition of each name that was handed out.
	added map[string]string
	// byBody holds the name of each site's helper.
	byBody map[string]string
	// prefixes holds the prefix to use in place of each preferred one.
	prefixes map[string]string
}

// NewNames takes the named templates that a chart has.
func NewNames(existing map[string]*parse.Tree) *Names {
	return &Names{
		existing: existing, added: map[string]string{}, byBody: map[string]string{}, prefixes: map[string]string{},
	}
}

// Reserve returns an unused name for a template that is no helper.
func (n *Names) Reserve(preferred string) string {
	name := preferred
	for i := 2; n.existing[name] != nil || n.added[name] != ""; i++ {
		name = fmt.Sprint(preferred, i)
	}
	n.added[name] = name
	return name
}

// compare reports whether the chart has what a text defines, and whether it has something else under such a name.
func (n *Names) compare(definition string) (exists, clashes bool) {
	parsed, err := gotemplate.Parse(definition)
	if err != nil {
		return false, false // The proof reports it.
	}
	for name, tree := range parsed.Trees {
		if old := n.existing[name]; old != nil && name != "" {
			text := func(t *parse.Tree) string { return strings.ReplaceAll(t.Root.String(), "\r", "") }
			exists, clashes = true, clashes || text(old) != text(tree)
		}
	}
	return exists, clashes
}

// Set collects the helpers that one object uses.
type Set struct {
	// Definitions are those that the chart does not have yet.
	Definitions []string

	names     *Names
	migration *rules.Migration
	prefix    string
}

// For starts the set of an object in a chart or subchart.
func (n *Names) For(chart string, m *rules.Migration) *Set {
	preferred := chart + "." + m.To
	s := &Set{names: n, migration: m, prefix: n.prefixes[preferred]}
	if s.prefix == "" {
		s.prefix = preferred
		for i := 2; s.prefixClashes(); i++ {
			s.prefix = fmt.Sprint(preferred, "-", i)
		}
		n.prefixes[preferred] = s.prefix
	}
	return s
}

// prefixClashes reports whether the chart has another template under one of the names that are fixed.
func (s *Set) prefixClashes() bool {
	fixed, seen := engineParts(), map[*changes.Change]bool{}
	for _, m := range s.migration.Set().All() {
		for _, rule := range m.Rules {
			if change := rule.Change; change.Chart != nil && !seen[change] {
				fixed, seen[change] = append(fixed, change.Chart.Define, changeDefinition(change)), true
			}
		}
	}
	return slices.ContainsFunc(fixed, func(text string) bool {
		_, clashes := s.names.compare(s.expand(text))
		return clashes
	})
}

func (s *Set) expand(text string) string {
	m := s.migration
	return strings.NewReplacer("PREFIX", s.prefix, "OLDVERSION", m.From, "NEWVERSION", m.To).Replace(text)
}

func (s *Set) use(definitions ...string) {
	for _, text := range definitions {
		if text = s.expand(text); text == "" || slices.Contains(s.Definitions, text) {
			continue
		}
		if exists, _ := s.names.compare(text); !exists {
			s.Definitions = append(s.Definitions, text)
		}
	}
}

func engineParts() []string {
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(engine, "\r", "")), "\n\n")
}

func opening(name string) string { return fmt.Sprintf("{{- define %q }}", name) }

func (s *Set) useEngine(names ...string) {
	for _, part := range engineParts() {
		defines := func(name string) bool { return strings.Contains(part, opening("PREFIX."+name)) }
		if slices.ContainsFunc(names, defines) {
			s.use(part)
		}
	}
}

// changeDefinition wraps a change's statements in the template that the interpreter calls for it.
func changeDefinition(change *changes.Change) string {
	statements, variables := change.Chart.Statements, "{{ $value := .value }}"
	results := `{{- $_ := set . "value" $value }}`
	for _, name := range []string{"key", "node", "words"} {
		if strings.Contains(statements, "$"+name) {
			variables += fmt.Sprintf("{{ $%s := .%[1]s }}", name)
		}
	}
	if strings.Contains(statements, "$words") {
		results += `{{ $_ := set . "words" $words }}`
	}
	if strings.Contains(statements, "$change") {
		variables += fmt.Sprintf("{{ $change := %q }}", change.Name)
	}
	return opening("PREFIX.to."+change.Name) + variables + "\n" + statements + "\n" + results + "{{ end }}"
}

// Pipe returns the pipeline stage that makes a change.
func (s *Set) Pipe(part *changes.Chart) string {
	s.use(part.Define)
	return s.expand(part.Pipe)
}

// Site returns the name of the template that converts a site. Sites that need the same instructions share it.
func (s *Set) Site(site Site) string {
	if site.onlyPrunes() {
		s.useEngine("prune")
		return s.prefix + ".prune"
	}
	instructions := site.instructions()
	s.useEngine("convert", "tidy")
	isEdit := func(line string) bool { return !slices.Contains(reserved, strings.Fields(line)[0]) }
	if slices.ContainsFunc(instructions, isEdit) {
		s.useEngine("edit")
	}
	for _, rule := range site.fieldRules() {
		if rule.To != nil {
			s.useEngine("put")
		}
		if rule.Change.Chart != nil {
			s.use(rule.Change.Chart.Define, changeDefinition(rule.Change))
		}
	}
	before, fields, after := "", ".", ""
	if site.FollowsField {
		s.useEngine("aligned")
		before = fmt.Sprintf("{{- include \"PREFIX.aligned\" (list . %d) }}\n", site.Column)
	}
	if site.MayEndDocument {
		before += `{{- $documents := splitList "\n---" . }}` + "\n"
		fields, after = "(first $documents)", `{{- range rest $documents }}{{ print "\n---" . }}{{ end }}`+"\n"
	}
	return s.define(site.names(), fmt.Sprintf("%s{{- include \"PREFIX.convert\" (list %s `\n%s\n`) }}\n%s{{- end }}",
		before, fields, strings.Join(instructions, "\n"), after))
}

// define uses the first name that is free or has the same body. The last one is numbered if none is.
func (s *Set) define(names []string, body string) string {
	body = s.expand(body)
	if name := s.names.byBody[body]; name != "" {
		s.use(s.names.added[name])
		return name
	}
	for i := 0; ; i++ {
		name := s.prefix + "." + names[min(i, len(names)-1)]
		if i >= len(names) {
			name = fmt.Sprint(name, i-len(names)+2)
		}
		definition := opening(name) + "\n" + body
		_, clashes := s.names.compare(definition)
		isEngine := strings.Contains(s.expand(engine), opening(name))
		if !clashes && !isEngine && cmp.Or(s.names.added[name], definition) == definition {
			s.names.added[name], s.names.byBody[body] = definition, name
			s.use(definition)
			return name
		}
	}
}
