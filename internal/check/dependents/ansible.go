package dependents

import (
	"cmp"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/sourcecode"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/report"
)

// ansibleWait reads the wait_condition of a task of the kubernetes.core collection.
func (s *search) ansibleWait(task *yaml.Node) {
	condition := yamledit.Get(task, "wait_condition", "type")
	if condition == nil {
		return
	}
	about, ok := s.typeOf(task)
	if !ok {
		about, ok = s.typeOf(cmp.Or(yamledit.Get(task, "definition"), yamledit.Get(task, "resource_definition")))
	}
	if ok && about.migration != nil {
		s.wait(condition.Value, about, condition.Line)
	}
}

// ansibleUntil reads the conditions that a task puts on the objects that its module returns.
func (s *search) ansibleUntil(task *yaml.Node) {
	for _, key := range []string{"until", "failed_when"} {
		conditions := yamledit.Get(task, key)
		if conditions == nil {
			continue
		}
		for _, module := range yamledit.Entries(task) {
			about, ok := s.typeOf(module)
			if !ok || about.isOld() {
				continue
			}
			for _, n := range append([]*yaml.Node{conditions}, yamledit.Items(conditions)...) {
				s.expression(key, skim.Text(n), func(line int) int { return skim.LineIn(n, line) }, []subject{about})
			}
		}
	}
}

// setting is a version that a file gives to a variable.
type setting struct{ file, version string }

var (
	settingLine   = regexp.MustCompile(`(?m)^[ \t]*(\w+): +["']?` + versionPattern + `["']?[ \t]*(?:#.*)?\r?$`)
	jinjaVariable = regexp.MustCompile(`^\{\{-? *([\w.]+)`)
	quotedVersion = regexp.MustCompile(`["']` + versionPattern + `["']`)
)

// findSettings returns them by the variable's name.
func findSettings(p *plan.Plan) map[string][]setting {
	found := map[string][]setting{}
	for _, f := range p.Searched() {
		if sourcecode.TypeOf(f.Name, f.Text) != sourcecode.Data {
			continue
		}
		for _, match := range settingLine.FindAllStringSubmatch(f.Text, -1) {
			found[match[1]] = append(found[match[1]], setting{f.Name, match[2]})
		}
	}
	return found
}

// ansibleVariable follows a version such as cluster.x-k8s.io/{{ version }} in a module's arguments to the variable's
// values. Inventories and the command line set variables too, so one without a value is a warning.
func (s *search) ansibleVariable(key string, n *yaml.Node) {
	at := yamledit.Get(n, ansibleVersion)
	if strings.HasSuffix(key, "definition") {
		at = versionOf(n)
	}
	about, ok := s.typeOf(n)
	if at == nil || !ok {
		return
	}
	_, expression, _ := strings.Cut(skim.Text(at), "/")
	variable := jinjaVariable.FindStringSubmatch(expression)
	if variable == nil {
		return
	}
	name := variable[1]
	var settings []setting
	// A variable such as CAPI_VERSION is reported where it is set. Any file may have a key named "version".
	if !versionName.MatchString(name) && name != "version" {
		settings = append(settings, s.settings()[name]...)
	}
	for _, match := range quotedVersion.FindAllStringSubmatch(expression, -1) {
		settings = append(settings, setting{"its default", match[1]})
	}
	for _, set := range settings {
		if about.version = set.version; about.isOld() {
			s.reference("with "+name+" from "+set.file+", the task names", about, at.Line)
			return
		}
	}
	if len(settings) == 0 && !versionName.MatchString(name) {
		finding := catalog.OldReference.Findingf("the version is in the variable %s, whose value was not found", name)
		finding.Severity = report.Warning
		s.add(finding, at.Line, "Make sure that it is "+about.newVersion+", or write that here.")
	}
}
