package dependents

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/check/halfmigrated"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/report"
)

const (
	ansibleVersion = "api_version"
	// autoscalerVersion is the variable that pins the version that the Cluster Autoscaler uses.
	autoscalerVersion = "CAPI_VERSION"
)

func versionOf(n *yaml.Node) *yaml.Node {
	return cmp.Or(yamledit.Get(n, "apiVersion"), yamledit.Get(n, ansibleVersion))
}

func typeOf(n *yaml.Node) (subject, bool) {
	group, version, _ := strings.Cut(cmp.Or(yamledit.Text(n, "apiVersion"), yamledit.Text(n, ansibleVersion)), "/")
	return subjectOf(group, version, cmp.Or(yamledit.Text(n, "kind"), yamledit.Text(n, "resource")))
}

// groupedType reads a mapping that gives the group apart from the version.
func groupedType(n *yaml.Node) (subject, bool) {
	first := func(keys ...string) (text string) {
		for _, key := range keys {
			text = cmp.Or(text, yamledit.Text(n, key))
		}
		return text
	}
	return subjectOf(first("group", "apiGroup"), first("version", "apiVersion"), first("kind", "resource", "plural"))
}

// typed reports an object inside another, and returns true if it has dealt with all of it.
func (s *search) typed(key string, n *yaml.Node) bool {
	if yamledit.Text(n, "kind") == capi.CRDKind {
		return true
	}
	about, ok := typeOf(n)
	isObject := slices.ContainsFunc([]string{"metadata", "spec", "status"}, func(key string) bool { return yamledit.Get(n, key) != nil })
	if !ok || !isObject || about.migration == nil {
		// The references of Cluster API's own objects move with them, also in a fragment of a template.
		return ok && (s.inOwn || s.owner.Kind == "" && isOwnReference(key))
	}
	if about.isOld() {
		s.embedded(about, versionOf(n).Line)
		return true
	}
	for _, o := range manifest.Objects(providers.Builtin(), n) {
		s.findings = append(s.findings, halfmigrated.Look(o)...)
	}
	return true
}

func isOwnReference(key string) bool {
	return slices.ContainsFunc(providers.Builtin().All(), func(t *rules.Migration) bool {
		return slices.ContainsFunc(t.Rules, func(r *rules.Rule) bool {
			return r.Change == changes.Group && r.From[len(r.From)-2] == key
		})
	})
}

func (s *search) embedded(about subject, line int) {
	s.add(catalog.EmbeddedObject.Findingf("holds a %s", about), line, "Pipe that object through `capi-migrate convert -`, and put the result back.")
}

// named reports a mapping that names a kind at an old version, and returns the subjects inside it.
func (s *search) named(key string, n *yaml.Node, outer []subject) []subject {
	for _, about := range admissionSubjects(n) {
		if about.isOld() {
			s.add(catalog.OldReference.Findingf("the rule matches %s only", about), yamledit.Get(n, "apiVersions").Line,
				"Match v1beta2, and make whatever reads the object use its fields. The rule stops matching, without an error, when the old version goes.")
		}
	}
	about, ok := typeOf(n)
	at := versionOf(n)
	if !ok {
		about, ok = groupedType(n)
		at = cmp.Or(yamledit.Get(n, "version"), at)
	}
	if ok && about.isOld() {
		s.reference(strings.TrimSuffix("the entry under "+key, " under ")+" names", about, at.Line)
	}
	if ok {
		return []subject{about}
	}
	if called := subjectsInText(yamledit.Text(n, "urlPath")); len(called) > 0 {
		return []subject{called[0].subject}
	}
	return outer
}

func (s *search) reference(who string, about subject, line int) {
	finding, fix := catalog.OldReference.Findingf("%s %s", who, about), "Write "+capi.V1Beta2+", and check the fields that are read from it."
	if s.inProvider {
		finding.Severity, fix = report.Warning, "Write "+capi.V1Beta2+", unless the provider looks the version up by itself."
	}
	s.add(finding, line, fix)
}

// autoscaler reports an entry of a container's environment that pins an old version.
func (s *search) autoscaler(variable *yaml.Node) {
	value := yamledit.Get(variable, "value")
	if value != nil && yamledit.Text(variable, "name") == autoscalerVersion && oldVersion.MatchString(value.Value) {
		s.add(catalog.OldReference.Findingf("%s pins the Cluster Autoscaler to %s", autoscalerVersion, value.Value), value.Line,
			"Upgrade to a release of the autoscaler that reads "+capi.V1Beta2+", and then take the variable out.")
	}
}

// fluxChecks warns of a health check that goes by kstatus, which waits for a Ready condition.
func (s *search) fluxChecks(spec *yaml.Node) {
	for _, check := range yamledit.Items(yamledit.Get(spec, "healthChecks")) {
		about, ok := typeOf(check)
		hasExpression := slices.ContainsFunc(yamledit.Items(yamledit.Get(spec, "healthCheckExprs")), func(expression *yaml.Node) bool {
			other, _ := typeOf(expression)
			return other.migration == about.migration
		})
		if !ok || about.migration == nil || hasExpression {
			continue
		}
		for _, c := range about.migration.RemovedConditions {
			if c.Type == "Ready" {
				s.add(catalog.MeaningChanged.Findingf("a v1beta2 %s has no Ready condition, so this health check does not wait for it", about.migration.Kind), check.Line,
					"Add healthCheckExprs that read "+c.Instead+".")
			}
		}
	}
}
