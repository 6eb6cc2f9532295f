package helpers

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// Site is a mapping, or some of its fields, that is converted at render time.
type Site struct {
	Migration *rules.Migration
	// Path is the mapping's, in the old version.
	Path fieldpath.Path
	// Keys is empty where the text may hold any field.
	Keys []string
	// IsValue is set where the helper is given a dict, and never text.
	IsValue bool
	// FollowsField is set where text that does not begin in Column would continue the field before it.
	FollowsField bool
	Column       int
	// MayEndDocument is set where further documents may follow the fields in the text.
	MayEndDocument bool
}

// names returns what the site's helper may be called, shortest first.
func (s Site) names() []string {
	path := slices.DeleteFunc(slices.Clone(s.Path), func(key string) bool {
		return key == "spec" || key == "template" || key == fieldpath.Item
	})
	if len(s.Keys) == 1 && s.Keys[0] != "spec" {
		path = append(path, s.Keys[0])
	}
	kind := s.Migration.Kind
	switch len(path) {
	case 0:
		return []string{kind}
	case 1:
		return []string{path[0], kind + "." + path[0]}
	}
	return []string{path.Last(), strings.Join(path[len(path)-2:], ".")}
}

// reserved holds the words that the interpreter would not take for the name of a change.
var reserved = []string{"", "keep", "map", "opaque", "tidy"}

// Unsupported returns the rules for the site's fields whose change a chart cannot make.
func (s Site) Unsupported() []*rules.Rule {
	return slices.DeleteFunc(s.fieldRules(), func(r *rules.Rule) bool {
		return !r.Change.ChangesValue() || r.Change.Chart != nil && !slices.Contains(reserved, r.Change.Name)
	})
}

// fieldRules returns the rules for the site's fields. Inner fields go first, while their old
// paths still lead to them.
func (s Site) fieldRules() []*rules.Rule {
	below := s.Migration.Map(s.Path).Below
	slices.SortFunc(below, func(a, b *rules.Rule) int { return slices.Compare(b.From, a.From) })
	return slices.DeleteFunc(below, func(r *rules.Rule) bool {
		return r.From[0] == "status" || len(s.Keys) > 0 && !slices.Contains(s.Keys, r.From[len(s.Path)])
	})
}

// instructions lists what the interpreter does.
func (s Site) instructions() []string {
	to := s.Migration.Map(s.Path).Path
	var lines []string
	newKeys, anyKey := map[string]bool{}, len(s.Keys) == 0
	for _, key := range s.Keys {
		if moved := s.Migration.Map(s.Path.Child(key)).Path; len(moved) > len(to) {
			newKeys[moved[len(to)]] = true
		} else if moved != nil {
			anyKey = true // The field is merged into its parent.
		}
	}
	for _, rule := range fallbacksFirst(s.fieldRules()) {
		words := []string{rule.Change.Name, strings.Join(rule.From[len(s.Path):], ".")}
		for _, target := range []fieldpath.Path{rule.To, rule.Also} {
			if target == nil || !target.HasPrefix(to) {
				continue // A site is only chosen where no field leaves it.
			}
			target = target[len(to):]
			if len(target) > 0 {
				newKeys[target[0]] = true
			}
			words = append(words, cmp.Or(strings.Join(withinItem(target), "."), "."))
		}
		if rule.To == nil || len(words) > 2 {
			lines = append(lines, s.withPrecedence(rule, words)...)
		}
	}
	covers := func(path fieldpath.Path) bool { return anyKey || newKeys[path[0]] }
	isRemoval := func(line string) bool { return strings.HasPrefix(line, changes.Remove.Name+" ") }
	removals := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !isRemoval(line) })
	zeros := s.newFieldInstructions(changes.OmitZero, to, covers)
	// A mapping that is dropped when it is empty must also go if "tidy" empties it.
	marked := slices.DeleteFunc(marks(s.Migration.NewShape().At(to), nil, covers), func(line string) bool {
		path, isKept := strings.CutPrefix(line, "keep ")
		return isKept && slices.Contains(zeros, changes.OmitZero.Name+" "+path)
	})
	return slices.Concat(joinPaths(removals), slices.DeleteFunc(lines, isRemoval),
		joinPaths(slices.Concat(zeros, marked, s.keptForDefaults(to, covers))),
		[]string{"tidy"},
		s.newFieldInstructions(changes.Default, to, covers))
}

// onlyPrunes reports whether nothing changes in the site but that every zero value is dropped.
func (s Site) onlyPrunes() bool {
	target := s.Migration.Map(s.Path).Path
	isDefault := func(line string) bool { return strings.HasPrefix(line, changes.Default.Name+" ") }
	return s.IsValue && len(s.Keys) > 0 && len(s.fieldRules()) == 0 &&
		!slices.ContainsFunc(s.instructions(), isDefault) &&
		!slices.ContainsFunc(s.Keys, func(key string) bool {
			return !dropsEveryZero(s.Migration.NewShape().At(target.Child(key)))
		})
}

func dropsEveryZero(shape *crd.Shape) bool {
	if shape == nil || !shape.OmitsEmpty || shape.Form == crd.Opaque || shape.Form == crd.Map ||
		shape.Form == crd.List && (shape.Elem == nil || shape.Elem.Form != crd.String) {
		return false
	}
	for _, field := range shape.Fields {
		if !dropsEveryZero(field) {
			return false
		}
	}
	return true
}

// joinPaths takes instructions of one word and one path, whose order does not matter. It puts those with the
// same word on as few lines as fit.
func joinPaths(instructions []string) (lines []string) {
	const width = 120
	for _, line := range slices.Compact(slices.Sorted(slices.Values(instructions))) {
		mark, path, _ := strings.Cut(line, " ")
		last := len(lines) - 1
		if last >= 0 && strings.HasPrefix(lines[last], mark+" ") && len(lines[last])+len(path) < width {
			lines[last] += " " + path
		} else {
			lines = append(lines, line)
		}
	}
	return lines
}

// withinItem returns the part of a path behind its last list item.
func withinItem(path fieldpath.Path) fieldpath.Path {
	for i, step := range slices.Backward(path) {
		if step == fieldpath.Item {
			return path[i+1:]
		}
	}
	return path
}

// covers reports whether a site's output may hold a new field. The path begins at the site.
type covers func(fieldpath.Path) bool

func (s Site) newFieldInstructions(change *changes.Change, to fieldpath.Path, covers covers) []string {
	var lines []string
	for _, rule := range slices.Backward(s.Migration.Current().Below()) {
		isInside := len(rule.To) > len(to) && rule.To.HasPrefix(to) && covers(rule.To[len(to):])
		if rule.Change == change && rule.To[0] != "status" && isInside {
			path := strings.Join(rule.To[len(to):], ".")
			if rule.InEmpty {
				path += " even-if-empty"
			}
			lines = append(lines, strings.TrimSpace(change.Name+" "+path+" "+rule.Value))
		}
	}
	return lines
}

// keptForDefaults marks the mappings that get a default even if they are empty, which "tidy" would drop first.
func (s Site) keptForDefaults(to fieldpath.Path, covers covers) (lines []string) {
	for _, rule := range s.Migration.Current().Below() {
		if rule.InEmpty && len(rule.To) > len(to)+1 && rule.To.HasPrefix(to) && covers(rule.To[len(to):]) {
			lines = append(lines, "keep "+strings.Join(rule.To[len(to):len(rule.To)-1], "."))
		}
	}
	return lines
}

// marks lists the fields below a shape that "tidy" would otherwise drop or keep wrongly.
func marks(shape *crd.Shape, path fieldpath.Path, covers covers) []string {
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
		return changes.OmitZero.Name
	case field.Form == crd.Integer, field.Form == crd.Boolean, field.Form == crd.IntOrString, field.OmitsEmpty:
		return ""
	}
	return "keep"
}
