package dependents

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/check/halfmigrated"
	"github.com/capi-migrate/capi-migrate/internal/lib/kubectl"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// commands looks at the conditions and fields that kubectl reads and patches.
func (s *search) commands(commands []kubectl.Command, lineOf func(int) int) {
	for _, c := range commands {
		for _, resource := range slices.Concat(c.Resources, s.resourcesIn(c.Files)) {
			kind, isGuess := s.guessKind(resource.Type)
			about, hasGroup := s.resource(kind)
			if about.migration == nil {
				continue
			}
			inner := s.nested()
			inner.command(c, about, lineOf(c.Line))
			if !hasGroup {
				inner.findings = s.ifOurs(inner.findings, c, about, resource.Name)
			}
			for _, finding := range inner.findings {
				if isGuess {
					finding.Severity = report.Warning
					finding.Message += ", and " + resource.Type + " may be one"
				}
				s.add(finding, finding.Line, finding.Fix)
			}
		}
	}
}

// guessKind takes a variable such as $CONTROL_PLANE for the kind that it is named after, in a file about
// Cluster API. Any other text stays as it is.
func (s *search) guessKind(text string) (kind string, isGuess bool) {
	if !placeholder.Is(text) || !s.leaning().toOurs {
		return text, false
	}
	name := strings.Join(word.FindAllString(strings.ToLower(placeholder.Restore(text)), -1), "")
	name = strings.TrimSuffix(strings.TrimSuffix(name, "kind"), "resource")
	for _, m := range s.migrations.All() {
		if len(name) >= len(sharedKind) && strings.HasSuffix(strings.ToLower(m.Kind), name) {
			return m.Kind + "." + m.Group, true
		}
	}
	return text, false
}

func (s *search) command(c kubectl.Command, about subject, line int) {
	for _, condition := range c.Conditions {
		s.wait(condition, about, line)
	}
	s.expression("", placeholder.Restore(strings.Join(c.Queries, " ")), func(int) int { return line }, []subject{about})
	if patch := skim.Read(c.Patch); patch != nil && about.isCurrent() {
		for _, fault := range halfmigrated.CheckPatch(about.migration, patch) {
			finding := catalog.OldFieldPath.Findingf("in the patch, %s", fault.Message)
			finding.Severity = report.Error
			s.add(finding, line, fault.Fix)
		}
	}
}

// resource reads NAME, NAME.GROUP and NAME.VERSION.GROUP, where NAME may be short and GROUP may be cut
// off. Without a version, kubectl gets the preferred one.
func (s *search) resource(text string) (about subject, hasGroup bool) {
	name, group, _ := strings.Cut(strings.ToLower(text), ".")
	version := ""
	if first, rest, _ := strings.Cut(group, "."); wholeVersion.MatchString(first) {
		version, group = first, rest
	}
	for _, m := range s.migrations.All() {
		long := name
		if slices.Contains(m.ShortNames, name) {
			long = m.Kind
		}
		about, _ := s.subjectOf(m.Group, version, long)
		if about.migration != nil && strings.HasPrefix(m.Group, group) {
			about.isPreferred = version == ""
			return about, group != ""
		}
	}
	return subject{}, false
}

// resourcesIn returns the objects in the files that -f names. Where a command runs is not known, so they
// are the files whose paths end alike.
func (s *search) resourcesIn(names []string) (resources []kubectl.Resource) {
	for _, name := range names {
		if tokens := placeholder.Tokens(name); len(tokens) > 0 {
			_, name, _ = strings.Cut(name, tokens[len(tokens)-1])
		}
		for _, f := range s.plan.Files {
			if !strings.HasSuffix("/"+f.Name, path.Clean("/"+name)) {
				continue
			}
			for _, o := range s.plan.Objects(f) {
				resources = append(resources, kubectl.Resource{Type: o.Kind + "." + path.Dir(o.APIVersion)})
			}
		}
	}
	return resources
}

var (
	flagLine     = regexp.MustCompile(`([^\\\s])[ \t]*\n(\s*(?:--[a-z]|-[a-zA-Z]\b))`)
	indentedLine = regexp.MustCompile(`([^\\\s])[ \t]*\n([ \t])`)
	blankLine    = regexp.MustCompile(`\\\n[ \t]*\n`)
)

// joinArguments continues a command on the lines that YAML keeps apart, and that a tool such as Ansible joins.
func joinArguments(text string, isFolded bool) string {
	if !kubectl.MayBeIn(text) {
		return ""
	}
	if isFolded {
		text = indentedLine.ReplaceAllString(text, "$1 \\\n$2")
	}
	// A template's action may have stood on a blank line.
	return flagLine.ReplaceAllString(blankLine.ReplaceAllString(text, "\\\n\\\n"), "$1 \\\n$2")
}

// container reads a command that is a list of words: a container's, whose image may be kubectl, or Ansible's argv.
func (s *search) container(n *yaml.Node) {
	var words []string
	line := 0
	for _, key := range []string{"entrypoint", "command", "cmd", "argv", "args"} {
		for _, item := range yamledit.Items(yamledit.Get(n, key)) {
			if len(words) == 0 {
				line = item.Line
			}
			words = append(words, skim.MaskActions(item.Value))
		}
	}
	if len(words) == 0 {
		return
	}
	for _, key := range []string{"command", "image"} {
		if program := yamledit.Text(n, key); strings.Contains(program, "kubectl") {
			words = slices.Insert(words, 0, "kubectl")
		}
	}
	s.commands(kubectl.InArguments(words), func(int) int { return line })
}
