package dependents

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// The languages differ (CEL, JMESPath, jq, JSONPath, Lua), but all spell a path with dots.
var (
	dottedPath  = regexp.MustCompile(`(\w*)\.?\??\b((?:spec|status)(?:\.\??[A-Za-z_]\w*|\[[^\]\n]*\])+)`)
	pointerPath = regexp.MustCompile(`(?:^|[\s"'])(/(?:spec|status)/[^\s"',\]]+)`)
	brackets    = regexp.MustCompile(`\[[^\]]*\]`)
)

// expression looks for the fields and conditions that a text reads from its subjects.
func (s *search) expression(key, text string, lineOf func(int) int, subjects []subject) {
	for _, about := range subjects {
		if about.migration == nil {
			continue
		}
		isIgnoreRule := key == "jsonPointers" || key == "jqPathExpressions" || strings.Contains(key, ".ignore")
		for i, line := range strings.Split(text, "\n") {
			if commentLine.MatchString(line) {
				continue
			}
			for _, match := range dottedPath.FindAllStringSubmatch(line, -1) {
				if !about.inPolicy || match[1] == "object" || match[1] == "oldObject" {
					path := strings.ReplaceAll(brackets.ReplaceAllString(match[2], "[]"), "?", "")
					s.field(fieldpath.Parse(path), about, lineOf(i+1), isIgnoreRule, text)
				}
			}
			for _, match := range pointerPath.FindAllStringSubmatch(line, -1) {
				s.field(fieldpath.ParsePointer(match[1]), about, lineOf(i+1), isIgnoreRule, text)
			}
			if strings.Contains(text, "conditions") && !strings.Contains(text, "deprecated") {
				s.conditions(line, text, about, lineOf(i+1))
			}
		}
	}
}

// field reports a path whose field moved or changed its meaning. A text that also reads the new
// path was written for both versions.
func (s *search) field(path fieldpath.Path, about subject, line int, isIgnoreRule bool, text string) {
	migration := about.migration
	path = knownPart(path, migration)
	target := migration.Correct(path)
	if target.Rule == nil {
		if about.version != about.newVersion && !isIgnoreRule {
			s.changedMeaning(path, migration, line)
		}
		return
	}
	text += strings.Join(values(s.list), " ")
	readsNewPath := strings.Contains(text, target.Path.String()) ||
		strings.Contains(text, strings.Join(target.Path, "/"))
	if target.Path != nil && about.version == "" && readsNewPath {
		return
	}
	finding := catalog.OldFieldPath.Findingf("a %s %s has no %s", migration.To, migration.Kind, path)
	fix := "Use " + target.Path.String() + "."
	switch rule := target.Rule; {
	case target.Path == nil:
		fix = "Take it out. " + rule.Why
	case slices.ContainsFunc(target.Path, func(step string) bool { return strings.HasPrefix(step, "[name=") }):
		fix = "Select the item by its name: " + strings.ReplaceAll(target.Path.String(), ".[", "[") + "."
	case rule.IsDeprecation():
		fix = rule.Successor + " Until " + migration.From + " goes, the old value is at " + target.Path.String() + "."
	case rule.Change.ChangesValue():
		fix += " " + rule.Why
	}
	if isIgnoreRule || about.isCurrent() {
		finding.Severity = report.Error
	}
	s.add(finding, line, fix)
}

// changedMeaning reports a path that both versions have, whose old value has moved elsewhere.
func (s *search) changedMeaning(path fieldpath.Path, migration *rules.Migration, line int) {
	old := migration.Map(path).Rule
	if old != nil && old.IsDeprecation() && path.Last() == old.From.Last() && path.Last() != "conditions" {
		finding := catalog.MeaningChanged.Findingf("a %s's %s means something else in %s",
			migration.Kind, path, migration.To)
		s.add(finding, line, old.Successor)
	}
}

// knownPart cuts off what follows the last field of either version, such as a method's name.
func knownPart(path fieldpath.Path, migration *rules.Migration) fieldpath.Path {
	for len(path) > 1 && migration.OldShape().At(path) == nil &&
		migration.NewShape().At(migration.Correct(path).Path) == nil {
		path = path[:len(path)-1]
	}
	return path
}

// conditions reports the removed types that a line quotes. A text that also quotes the successor was
// written for both versions.
func (s *search) conditions(line, text string, about subject, number int) {
	quotes := func(text, word string) bool {
		return word != "" && (strings.Contains(text, `"`+word+`"`) || strings.Contains(text, `'`+word+`'`))
	}
	for _, c := range about.migration.RemovedConditions {
		if quotes(line, c.Type) && !quotes(text, c.Successor) {
			s.removedCondition(c, about, number)
		}
	}
}

// wait reports a wait for a removed condition. kubectl ignores the type's case.
func (s *search) wait(conditionType string, about subject, line int) {
	for _, c := range about.migration.RemovedConditions {
		if strings.EqualFold(c.Type, conditionType) {
			s.removedCondition(c, about, line)
		}
	}
}

func (s *search) removedCondition(c rules.Condition, about subject, line int) {
	finding := catalog.MeaningChanged.Findingf("a %s %s has no %s condition",
		about.newVersion, about.migration.Kind, c.Type)
	if about.isCurrent() {
		finding.Severity = report.Error
	}
	s.add(finding, line, "Read "+c.Instead+".")
}

var patternKeys = []string{"pattern", "anyPattern", "patchStrategicMerge"}

// pattern looks at the keys of a Kyverno pattern, which has the shape of the object.
func (s *search) pattern(n *yaml.Node, subjects []subject) {
	for key, value := range yamledit.Entries(n) {
		for _, about := range subjects {
			if about.inPolicy && about.migration != nil && slices.Contains(patternKeys, key.Value) {
				for _, root := range slices.Concat(yamledit.Items(value), []*yaml.Node{value}) {
					s.patternFields(root, nil, about)
				}
			}
		}
	}
}

func (s *search) patternFields(n *yaml.Node, path fieldpath.Path, about subject) {
	for _, item := range yamledit.Items(n) {
		if len(path) > 0 {
			s.patternFields(item, path.Child(fieldpath.Item), about)
		}
	}
	for key, value := range yamledit.Entries(n) {
		name := key.Value
		if _, anchored, ok := strings.Cut(name, "("); ok {
			name = strings.TrimSuffix(anchored, ")")
		}
		if below := path.Child(name); about.migration.Correct(below).Rule != nil {
			s.field(below, about, key.Line, false, "")
		} else {
			s.patternFields(value, below, about)
		}
	}
}
