package dependents

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/check/releases"
	"github.com/capi-migrate/capi-migrate/internal/lib/kubectl"
	"github.com/capi-migrate/capi-migrate/internal/lib/sourcecode"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// code searches a file in any language but YAML.
func (s *search) code() {
	name, text := s.file.Name, s.file.Text
	kind := sourcecode.TypeOf(name, text)
	if kind == sourcecode.Diff {
		text = sourcecode.Added(text)
	}
	if releases.IsOwnCode(s.file) {
		return
	}
	if workspace.HasExtension(name, ".go") {
		s.goImports()
	}
	code := sourcecode.Scan(name, text)
	if workspace.HasExtension(name, ".ps1") {
		text = strings.NewReplacer("`\n", "\\\n", "`\r\n", "\\\n").Replace(text)
	}
	if kind == sourcecode.Shell {
		s.commands(kubectl.InScript(text), sameLine)
	} else {
		s.commands(kubectl.InProgram(code), sameLine)
	}
	s.queriesInCode(code.Text, sameLine)
	s.versions(code, s.lines(code.Text, sameLine, true), sameLine)
}

var (
	// versionWord is a version, with its group if that is written before it.
	versionWord = regexp.MustCompile(`(?:` + groupPattern + `/)?\b(v\d+(?:alpha|beta)\d+)\b`)
	// contractLabel follows a group and version that are a label's key, on a provider's CRD.
	contractLabel = regexp.MustCompile(`^\\?["']?\]?(?:: *|=| = )\\?["']?v\d`)
	// These are the words of a message, on either side of a version.
	sentenceBefore = regexp.MustCompile(`[A-Za-z]+,? [a-z]+:? $`)
	sentenceAfter  = regexp.MustCompile(`^[,.]? [a-z]+ [A-Za-z]`)
	groupWord      = regexp.MustCompile(
		`(?:^|["'=\s\x60])((?:[a-z][a-z0-9-]*\.)+(?:io|com|org|dev|net|sh))["'\x60]?(?:[\s,;)\]}]|$)`)
	assignedName = regexp.MustCompile(`([\w.-]+)["']?(?:: *&?\w+)? *[:?]?[=:-] *["']?$`)
	// groupConstant gives a group a name, and groupPrefix puts a name before a version.
	groupConstant = regexp.MustCompile(`\b(\w*[A-Z]\w*)(?:: *&?\w+)? *:?= *["']` + groupPattern + `["']`)
	groupPrefix   = regexp.MustCompile(`(\w+)[}+ "']*/$`)
	identifier    = regexp.MustCompile(`\w+`)
	// providersName is that of a variable such as INFRA_VERSION or CAPZ_API_VERSION.
	providersName = regexp.MustCompile(`(?i)infra|provider|^cap[a-hj-z][a-z0-9]{0,2}_`)
	objectKey     = regexp.MustCompile(`\b(?:metadata|spec)["']? *[:=]`)
	versionName   = regexp.MustCompile(`(?i)(?:\b|_)(?:capi|cluster_?api)_?(?:core_?|api_?)?version\b`)
)

// nearby is how many lines from a version its group and its kind are looked for, and nearbyBytes how far on a line.
const (
	nearby      = 4
	nearbyBytes = 200
)

// versions reports the old versions on the lines that are not judged yet. Code gives a group, a
// version and a kind in any order and under any names, so each version goes with the nearest of the others.
func (s *search) versions(code sourcecode.Code, isJudged map[int]bool, lineOf func(int) int) {
	lines, offset := strings.Split(code.Text, "\n"), 0
	constants := sync.OnceValue(func() map[string]string { return groupConstants(code.Text) })
	isProgram := s.editsOf != nil
	for i, line := range lines {
		start := offset
		offset += len(line) + 1
		if isJudged[i] || !strings.Contains(line, "alpha") && !strings.Contains(line, "beta") {
			continue
		}
		for _, match := range versionWord.FindAllStringSubmatchIndex(line, -1) {
			before := line[max(match[0]-nearbyBytes, 0):match[0]]
			after := line[match[1]:min(match[1]+nearbyBytes, len(line))]
			literal, inString := code.StringAt(start + match[0])
			isProse := inString && (sentenceBefore.MatchString(before) || sentenceAfter.MatchString(after))
			// A long string may hold YAML, with comments of its own.
			isComment := inString && literal.Line <= i && commentLine.MatchString(line)
			if isProse || isComment || contractLabel.MatchString(after) {
				break
			}
			// A string in YAML may be anything, so it must look like code, and not be written for both versions.
			if !isProgram && (!isWholeValue(before, after) || strings.HasSuffix(before, "`") ||
				strings.Contains(line, capi.V1Beta2)) {
				continue
			}
			version, around := line[match[4]:match[5]], surroundings(lines, i, before, after)
			switch name, prefix := assignedName.FindStringSubmatch(before), groupPrefix.FindStringSubmatch(before); {
			case match[2] >= 0:
				s.groupVersion(line[match[2]:match[3]], version, around, lineOf(i+1))
			case prefix != nil:
				s.groupVersion(constants()[prefix[1]], version, around, lineOf(i+1))
			case name != nil && (s.versionVariable(name[1], version, lineOf(i+1)) || providersName.MatchString(name[1])):
			case isWholeValue(before, after):
				s.groupVersion(nearestGroup(around, constants()), version, around, lineOf(i+1))
			}
		}
	}
}

// groupConstants returns the group that each name stands for, or "" for a name that is given several.
func groupConstants(code string) map[string]string {
	groups := map[string]string{}
	for _, match := range groupConstant.FindAllStringSubmatch(code, -1) {
		if earlier, isSet := groups[match[1]]; isSet && earlier != match[2] {
			match[2] = ""
		}
		groups[match[1]] = match[2]
	}
	return groups
}

// isWholeValue is false of a version in a path, or in the name of a package.
func isWholeValue(before, after string) bool {
	return strings.ContainsAny(before[max(len(before)-1, 0):], "\"'`=") && !strings.HasPrefix(after, "/") &&
		!strings.HasPrefix(after, ".")
}

// surroundings returns the text around a version, nearest first.
func surroundings(lines []string, at int, before, after string) []string {
	around := []string{after, before}
	for distance := 1; distance <= nearby; distance++ {
		for _, i := range []int{at + distance, at - distance} {
			if i >= 0 && i < len(lines) {
				around = append(around, lines[i][:min(len(lines[i]), nearbyBytes)])
			}
		}
	}
	return around
}

// nearestGroup prefers what comes before the version, as a group mostly does. A constant counts on the version's
// own line, and a group on another line unless it has a version there.
func nearestGroup(around []string, constants map[string]string) string {
	isOwnLine := true
	for pair := range slices.Chunk(around, 2) {
		for _, text := range slices.Backward(pair) {
			if all := groupWord.FindAllStringSubmatch(text, -1); all != nil && (isOwnLine || !versionWord.MatchString(text)) {
				return all[len(all)-1][1]
			}
			for _, name := range slices.Backward(identifier.FindAllString(text, -1)) {
				if isOwnLine && constants[name] != "" {
					return constants[name]
				}
			}
		}
		isOwnLine = false
	}
	return ""
}

func (s *search) groupVersion(group, version string, around []string, line int) {
	if !s.migrations.Mentions(group) {
		return
	}
	about, ok := s.nearestKind(group, version, around)
	if !ok {
		// In a group that providers share, only a kind tells whose version it is.
		about, ok = s.subjectOf(group, version, "")
	}
	switch after, before := around[0], around[1]; {
	case !ok || !about.isOld():
	case about.migration != nil && strings.Contains(before, "apiVersion") && objectKey.MatchString(after):
		s.embedded(about, line)
	default:
		s.reference("the code names", about, line)
	}
}

var (
	word = regexp.MustCompile(`[A-Za-z][A-Za-z0-9]+`)
	// providersKind is what the kinds in the groups that providers share are called.
	providersKind = regexp.MustCompile(
		`(?i)^\w{2,}(?:cluster|machine|machinepool|controlplane|config|pool|proxy)(?:template)?s?$`)
)

// nearestKind finds nothing if a provider's kind is nearer than one of the set's.
func (s *search) nearestKind(group, version string, around []string) (subject, bool) {
	for _, text := range around {
		for _, name := range word.FindAllString(strings.ReplaceAll(text, group, ""), -1) {
			// The core group's kinds are everyday words, so there only a string names one.
			isQuoted := strings.Contains(text, `"`+name+`"`) || strings.Contains(text, `'`+name+`'`)
			if about, ok := s.subjectOf(group, version, name); ok && (isQuoted || group != capi.CoreGroup) {
				return about, true
			}
			if group != capi.CoreGroup && providersKind.MatchString(name) {
				return subject{}, false
			}
		}
	}
	return subject{}, false
}

// versionVariable reports a variable such as CAPI_VERSION that holds an old version, and returns whether it is one.
func (s *search) versionVariable(name, version string, line int) bool {
	if !strings.HasPrefix(version, "v1") || !versionName.MatchString(name) {
		return false
	}
	if about, ok := s.subjectOf(capi.CoreGroup, version, ""); ok && about.isOld() {
		fix := "Write " + about.newVersion + ", and check the objects and fields that it is used with."
		s.add(catalog.OldReference.Findingf("%s is set to %s", name, version), line, fix)
	}
	return true
}
