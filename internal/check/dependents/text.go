package dependents

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/kubectl"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/sourcecode"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/source/metrics"
)

const (
	groupPattern   = `((?:\w[\w-]*\.)+\w+)`
	versionPattern = `(v\d+(?:(?:alpha|beta)\d+)?)`
	// apiVersionPattern has the groups of both.
	apiVersionPattern = groupPattern + `/` + versionPattern
	// deepestString is how many strings inside strings are read as YAML.
	deepestString = 4
)

// mention is a way to name a kind and its version in one word. The numbers are the pattern's groups.
type mention struct {
	what                 string
	pattern              *regexp.Regexp
	group, version, name int
}

var mentions = []mention{
	{"a URL names", regexp.MustCompile(`/apis/` + apiVersionPattern +
		`(?:/watch)?(?:/namespaces/(?:\{\{.*?\}\}|[^/\s]*))?(?:/([\w{$]+))?`), 1, 2, 3},
	{"a selector names",
		regexp.MustCompile(`(?:^|[^/\w.])` + apiVersionPattern + `(?:/|", ?"|', ?')([A-Z]\w+|\*)`), 1, 2, 3},
	{"a command names", regexp.MustCompile(`(\w+)\.` + versionPattern + `\.` + groupPattern), 3, 2, 1},
	{"an expression names",
		regexp.MustCompile(`(?:[=!~]= ?|Has ")["']?` + apiVersionPattern + `["']()`), 1, 2, 3},
}

type mentioned struct {
	subject
	what string
}

func (s *search) subjectsInText(line string) []mentioned {
	if !s.migrations.Mentions(line) {
		return nil
	}
	var found []mentioned
	for _, m := range mentions {
		for _, match := range m.pattern.FindAllStringSubmatch(line, -1) {
			if about, ok := s.subjectOf(match[m.group], match[m.version], match[m.name]); ok {
				found = append(found, mentioned{about, m.what})
			}
		}
	}
	return found
}

func (s *search) text(key string, n *yaml.Node, subjects []subject) {
	text := skim.Text(n)
	lineOf := func(line int) int { return skim.LineIn(n, line) }
	s.versionVariable(key, text, n.Line)
	isWanted := s.wants(text)
	if isWanted && s.documents(text, lineOf, subjects) {
		return
	}
	s.expression(key, text, lineOf, subjects)
	if !isWanted {
		return
	}
	if group, version, _ := strings.Cut(text, "/"); key != "apiVersion" && key != ansibleVersion && key != "" {
		if about, ok := s.subjectOf(group, version, ""); ok && about.isOld() {
			s.reference(key+" is set to", about, n.Line)
		}
	}
	s.commands(kubectl.InScript(joinArguments(text, n.Style&yaml.FoldedStyle != 0)), lineOf)
	// These are the samples in the unit tests of rules.
	if key != "series" && key != "labels" {
		s.query(text, lineOf)
	}
	isJudged := s.lines(text, lineOf, true)
	if !s.inOwn && s.migrations.Mentions(text) && !strings.Contains(text, metrics.VersionLabel) {
		s.versions(sourcecode.Scan("", text), isJudged, lineOf)
	}
}

// unparsed searches YAML that does not parse, such as a template.
func (s *search) unparsed(text string, lineOf func(int) int, inString bool) {
	s.commands(kubectl.InScript(joinArguments(text, false)), lineOf)
	s.queriesInCode(text, lineOf)
	s.lines(text, lineOf, inString)
}

// documents searches a string that holds YAML or JSON, and reports whether it does.
func (s *search) documents(text string, lineOf func(int) int, subjects []subject) bool {
	if s.depth == deepestString || !strings.Contains(strings.TrimSpace(text), "\n") && !strings.HasPrefix(text, "{\"") {
		return false
	}
	parts := yamledit.Split(text)
	for _, part := range parts {
		inner := s.nested()
		root := skim.Read(part.Text)
		switch {
		case root != nil && root.Kind != yaml.ScalarNode && !hasCommandForKey(root):
			inner.visit("", root, subjects)
		case len(parts) == 1:
			return false
		default:
			inner.unparsed(part.Text, sameLine, true)
		}
		s.takeOver(inner, part, lineOf)
	}
	return true
}

// hasCommandForKey is true of a script that parses as YAML, since it has a colon.
func hasCommandForKey(root *yaml.Node) bool {
	for key := range yamledit.Entries(root) {
		if kubectl.MayBeIn(key.Value) && strings.Contains(key.Value, " ") {
			return true
		}
	}
	return false
}

// nested starts the search of a document in a string.
func (s *search) nested() *search {
	inner := *s
	inner.inOwn, inner.inProvider, inner.list, inner.findings = false, false, nil, nil
	inner.depth++
	return &inner
}

// takeOver adds the findings of a nested search of one part of a string.
func (s *search) takeOver(inner *search, part yamledit.Part, lineOf func(int) int) {
	for _, finding := range inner.findings {
		inString := part.Line + finding.Line - 1
		// All of a quoted string is on one line, and each of its objects counts.
		if finding.Rule == catalog.EmbeddedObject.Name && part.Line > 1 && lineOf(inString) == lineOf(1) {
			finding.Message += fmt.Sprintf(", on line %d of the string", inString)
		}
		finding.Line, finding.Column = lineOf(inString), 0
		s.findings = append(s.findings, finding)
	}
}

var (
	versionLine = regexp.MustCompile(`^([ \t-]*)"?apiVersion"? *[:=] *["']?` + apiVersionPattern)
	keyLine     = regexp.MustCompile(`^([ \t-]*)"?(kind|metadata|spec)"? *[:=] *["']?(\w*)`)
	commentLine = regexp.MustCompile(`^\s*(?:#|//|-- |\{\{-? */\*)`)
)

// lines searches text that does not parse, such as a script. In a file, an old object that is not indented
// has been reported already, with all that is in it. It returns the indexes of the lines that it has judged.
func (s *search) lines(text string, lineOf func(int) int, inString bool) (isJudged map[int]bool) {
	if !s.migrations.Mentions(text) {
		return nil
	}
	lines := strings.Split(text, "\n")
	hasOld := !inString && len(manifest.ScanOld(s.migrations, text)) > 0
	isOwn := hasOld || !inString && s.isOwnTemplate(lines)
	objectIndent, isJudged := -1, map[int]bool{}
	for i, line := range lines {
		if !s.migrations.Mentions(line) || commentLine.MatchString(line) {
			continue
		}
		for _, m := range s.subjectsInText(line) {
			if m.isOld() {
				isJudged[i] = true
				s.reference(m.what, m.subject, lineOf(i+1))
			}
		}
		match := versionLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		kind, isObject := siblings(lines, i, len(match[1]))
		isInObject := objectIndent >= 0 && len(match[1]) > objectIndent
		isJudged[i] = isJudged[i] || kind != ""
		switch about, ok := s.subjectOf(match[2], match[3], kind); {
		case !ok || !about.isOld() || hasOld || isInObject:
		case isUnder("ownerReferences", lines, i, len(match[1])):
			s.oldOwner(about, lineOf(i+1))
		case isOwn:
		case isObject:
			objectIndent = len(match[1])
			s.embedded(about, lineOf(i+1))
		case inString:
			s.reference("a reference names", about, lineOf(i+1))
		}
	}
	return isJudged
}

// parentReach is how many lines above a key its parent is looked for.
const parentReach = 30

// isUnder reports whether the nearest line above that is indented less has a key.
func isUnder(key string, lines []string, at, indent int) bool {
	for _, line := range slices.Backward(lines[max(at-parentReach, 0):at]) {
		content := strings.TrimLeft(line, " \t-")
		if len(line)-len(content) < indent && content != "" && !strings.HasPrefix(content, "{") {
			return strings.HasPrefix(content, key)
		}
	}
	return false
}

// isOwnTemplate reports whether an object that is not indented has a migration.
func (s *search) isOwnTemplate(lines []string) bool {
	for i, line := range lines {
		if match := versionLine.FindStringSubmatch(line); match != nil && match[1] == "" {
			kind, _ := siblings(lines, i, 0)
			return s.migrations.ForKind(match[2], kind) != nil
		}
	}
	return false
}

// siblingReach is how many lines from an apiVersion its kind is looked for.
const siblingReach = 3

func siblings(lines []string, at, indent int) (kind string, isObject bool) {
	for distance := 1; distance <= siblingReach; distance++ {
		for _, i := range []int{at + distance, at - distance} {
			if i < 0 || i >= len(lines) {
				continue
			}
			if match := keyLine.FindStringSubmatch(lines[i]); match != nil && len(match[1]) == indent {
				kind, isObject = cmp.Or(kind, match[3]), isObject || match[2] != "kind"
			}
		}
	}
	return kind, isObject
}
