// Package helpers writes the named templates that convert fields while a chart renders. They are
// derived from the rule table and the v1beta2 shapes, and use only what Helm 3 and 4 both have.
package helpers

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// FileName is the file's name in a chart's templates folder.
const FileName = "_v1beta2.tpl"

// signature opens a file that can be added to.
const signature = "Written by capi-migrate, format 1."

//go:embed engine.tpl
var engine string

// Site is a mapping, or some of its fields, that is converted at render time.
type Site struct {
	Migration *rules.Migration
	// Path is the mapping's, in the old version.
	Path fieldpath.Path
	// Keys is empty where the text may hold any field.
	Keys []string
	// IsList is set where the path leads to a list instead, and the text holds some of its items.
	IsList bool
}

func prefix(chart string) string { return chart + "." + capi.V1Beta2 }

// Seconds names the template that converts one duration.
func Seconds(chart string) string { return prefix(chart) + ".seconds" }

// Name names the template that converts the site.
func (s Site) Name(chart string) string {
	name := prefix(chart) + "." + slices.Concat(fieldpath.Path{s.Migration.Kind}, s.Path).String()
	if len(s.Keys) > 0 {
		name += ":" + strings.Join(s.Keys, ",")
	}
	return name
}

// IsOurs reports whether a text is a helpers file in this format.
func IsOurs(text string) bool { return strings.Contains(text, signature) }

// File returns the helpers file of a chart. It adds to the text of an earlier one, which may be "".
func File(earlier, chart string, sites []Site) string {
	text := cmp.Or(earlier, strings.ReplaceAll(engine, "PREFIX", prefix(chart)))
	sites = slices.SortedFunc(slices.Values(sites), func(a, b Site) int { return strings.Compare(a.Name(chart), b.Name(chart)) })
	for _, s := range sites {
		if opening := fmt.Sprintf("{{- define %q }}", s.Name(chart)); !strings.Contains(text, opening) {
			text += fmt.Sprintf("\n%s\n{{- include %q (list . `\n%s\n`) }}\n{{- end }}\n", opening, prefix(chart), strings.Join(s.changes(), "\n"))
		}
	}
	return text
}

var changeNames = map[*changes.Change]string{
	changes.Move: "move", changes.Seconds: "seconds", changes.Arguments: "arguments", changes.NamedList: "namedlist",
	changes.Group: "group", changes.Remove: "remove", changes.Default: "default", changes.OmitZero: "omitzero",
}

// changes lists what the engine does. Inner fields go first, while their old paths still lead to them.
func (s Site) changes() []string {
	to := s.Migration.Map(s.Path).Path
	var lines []string
	if s.IsList {
		lines = append(lines, "list")
	}
	tops := map[string]bool{}
	anyField := len(s.Keys) == 0
	for _, key := range s.Keys {
		if moved := s.Migration.Map(s.Path.Child(key)).Path; len(moved) > len(to) {
			tops[moved[len(to)]] = true
		} else if moved != nil {
			anyField = true // The field is merged into its parent.
		}
	}
	below := s.Migration.Map(s.Path).Below
	slices.SortFunc(below, func(a, b *rules.Rule) int { return slices.Compare(b.From, a.From) })
	for _, rule := range below {
		from := rule.From[len(s.Path):]
		if rule.From[0] == "status" || len(s.Keys) > 0 && !slices.Contains(s.Keys, from[0]) {
			continue
		}
		words := []string{changeNames[rule.Change], strings.Join(from, ".")}
		for _, target := range []fieldpath.Path{rule.To, rule.Also} {
			if target == nil || !target.HasPrefix(to) {
				continue // Whoever chose the site saw that the field is not in it.
			}
			if target = target[len(to):]; len(target) > 0 {
				tops[target[0]] = true
			}
			words = append(words, cmp.Or(strings.Join(withinItem(target), "."), "."))
		}
		if rule.To == nil || len(words) > 2 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	covers := func(path fieldpath.Path) bool { return anyField || tops[path[0]] }
	lines = append(lines, s.currentRules(changes.OmitZero, to, covers)...)
	lines = append(lines, marks(s.Migration.NewShape().At(to), nil, covers)...)
	lines = append(lines, "tidy")
	return append(lines, s.currentRules(changes.Default, to, covers)...)
}

func withinItem(path fieldpath.Path) fieldpath.Path {
	for i, step := range slices.Backward(path) {
		if step == fieldpath.Item {
			return path[i+1:]
		}
	}
	return path
}

func (s Site) currentRules(change *changes.Change, to fieldpath.Path, covers func(fieldpath.Path) bool) []string {
	var lines []string
	for _, rule := range slices.Backward(s.Migration.Current().Below()) {
		if rule.Change == change && rule.To[0] != "status" && len(rule.To) > len(to) && rule.To.HasPrefix(to) && covers(rule.To[len(to):]) {
			lines = append(lines, strings.TrimSpace(changeNames[change]+" "+strings.Join(rule.To[len(to):], ".")+" "+rule.Value))
		}
	}
	return lines
}

// marks lists the fields below a shape that the engine would otherwise tidy wrongly.
func marks(shape *crd.Shape, path fieldpath.Path, covers func(fieldpath.Path) bool) []string {
	if shape == nil {
		return nil
	}
	if shape.Form == crd.List {
		return marks(shape.Elem, path.Child(fieldpath.Item), covers)
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(shape.Fields)) {
		field, at := shape.Fields[key], path.Child(key)
		if !covers(at) || len(at) == 1 && key == "status" {
			continue
		}
		mark := markOf(field)
		if mark != "" {
			lines = append(lines, mark+" "+strings.Join(at, "."))
		}
		if mark == "" || mark == "keep" {
			lines = append(lines, marks(field, at, covers)...)
		}
	}
	return lines
}

func markOf(field *crd.Shape) string {
	switch {
	case field.Form == crd.Opaque, field.Schema == nil, field.Form == crd.Map && !field.OmitsEmpty:
		return "opaque"
	case field.Form == crd.Map:
		return "map"
	case field.OmitsZero():
		return changeNames[changes.OmitZero]
	case field.Form == crd.Integer, field.Form == crd.Boolean, field.Form == crd.IntOrString, field.OmitsEmpty:
		return ""
	}
	return "keep"
}
