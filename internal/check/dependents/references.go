package dependents

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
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

func (s *search) typeOf(n *yaml.Node) (subject, bool) {
	group, version, _ := strings.Cut(firstText(n, "apiVersion", ansibleVersion), "/")
	return s.subjectOf(group, version, firstText(n, "kind", "resource"))
}

// groupedType reads a mapping that gives the group apart from the version.
func (s *search) groupedType(n *yaml.Node) (subject, bool) {
	group, version := firstText(n, "group", "apiGroup"), firstText(n, "version", "apiVersion")
	return s.subjectOf(group, version, firstText(n, "kind", "resource", "plural"))
}

func firstText(n *yaml.Node, keys ...string) (text string) {
	for _, key := range keys {
		text = cmp.Or(text, yamledit.Text(n, key))
	}
	return text
}

// typed reports an object inside another, and returns true if it has dealt with all of it.
func (s *search) typed(key string, n *yaml.Node) bool {
	if yamledit.Text(n, "kind") == capi.CRDKind {
		return true
	}
	about, ok := s.typeOf(n)
	isObject := hasAnyKey(n, "metadata", "spec", "status")
	if !ok || !isObject || about.migration == nil {
		// The references of Cluster API's own objects move with them, also in a fragment of a template.
		return ok && (s.inOwn || s.owner.Kind == "" && s.isOwnReference(key))
	}
	if about.isOld() {
		s.embedded(about, versionOf(n).Line)
		return true
	}
	s.owners(n)
	for _, o := range manifest.Objects(s.migrations, n) {
		s.findings = append(s.findings, halfmigrated.CheckObject(s.migrations, o)...)
	}
	return true
}

func (s *search) isOwnReference(key string) bool {
	return slices.ContainsFunc(s.migrations.All(), func(m *rules.Migration) bool {
		return slices.ContainsFunc(m.Rules, func(r *rules.Rule) bool {
			return r.Change.ChangesValue() && strings.HasSuffix(r.From.String(), "."+key+".apiVersion")
		})
	})
}

func (s *search) embedded(about subject, line int) {
	fix := "Pipe that object through `capi-migrate convert -`, and put the result back."
	fix = cmp.Or(s.handEdits(about), fix)
	if s.inTerraform {
		fix += "\n" + terraformWarning
	}
	s.add(catalog.EmbeddedObject.Findingf("holds a %s", about), line, fix)
}

// handEdits lists the fields of a kind that a program names, and that change. It returns "" in any other file.
func (s *search) handEdits(about subject) string {
	if s.editsOf == nil || about.migration == nil || about.version != about.migration.From {
		return ""
	}
	if s.editsOf[about.migration] == "" {
		s.editsOf[about.migration] = manifest.HandEdits(about.migration, s.file.Text)
	}
	return s.editsOf[about.migration]
}

const terraformWarning = "Terraform destroys and re-creates an object whose apiVersion changes. If a resource such " +
	"as kubernetes_manifest manages this one, then after the edit and before the next apply, run " +
	"`terraform state rm` and `terraform import` for it, and make sure that `terraform plan` replaces nothing. " +
	"`capi-migrate explain terraform-import` shows the commands."

// named reports a mapping that names a kind at an old version, and returns the subjects inside it.
func (s *search) named(key string, n *yaml.Node, outer []subject) []subject {
	for _, about := range s.admissionSubjects(n) {
		if about.isOld() {
			fix := "Match " + about.newVersion + ", and make whatever reads the object use its fields. " +
				"The rule stops matching, without an error, when the old version goes."
			finding := catalog.OldReference.Findingf("the rule matches %s only", about)
			s.add(finding, yamledit.Get(n, "apiVersions").Line, fix)
		}
	}
	about, ok := s.typeOf(n)
	at := versionOf(n)
	if !ok {
		about, ok = s.groupedType(n)
		at = cmp.Or(yamledit.Get(n, "version"), at)
	}
	if ok && about.isOld() && !s.plan.IsExcused(s.file, at.Line) {
		s.reference(strings.TrimSuffix("the entry under "+key, " under ")+" names", about, at.Line)
	}
	if ok {
		return []subject{about}
	}
	if called := s.subjectsInText(yamledit.Text(n, "urlPath")); len(called) > 0 {
		return []subject{called[0].subject}
	}
	return outer
}

func (s *search) reference(who string, about subject, line int) {
	finding := catalog.OldReference.Findingf("%s %s", who, about)
	fix := "Write " + about.newVersion + ", and check the fields that are read from it."
	switch {
	case s.inProvider:
		finding.Severity = report.Warning
		fix = "Write " + about.newVersion + ", unless the provider looks the version up by itself."
	case s.inTerraform:
		fix += " " + terraformWarning // It may be an object's own apiVersion.
	default:
		fix = cmp.Or(s.handEdits(about), fix)
	}
	s.add(finding, line, fix)
}

// autoscaler reports an entry of a container's environment that pins an old version.
func (s *search) autoscaler(variable *yaml.Node) {
	value := yamledit.Get(variable, "value")
	if value == nil || yamledit.Text(variable, "name") != autoscalerVersion {
		return
	}
	if about, ok := s.subjectOf(capi.CoreGroup, value.Value, "*"); ok && about.isOld() {
		finding := catalog.OldReference.Findingf("%s pins the Cluster Autoscaler to %s", autoscalerVersion, value.Value)
		fix := "Upgrade to a release of the autoscaler that reads " + about.newVersion +
			", and then take the variable out."
		s.add(finding, value.Line, fix)
	}
}

// owners reports the ownerReferences that `convert` could not raise, as in a template.
func (s *search) owners(object *yaml.Node) {
	for _, owner := range yamledit.Items(yamledit.Get(object, "metadata", "ownerReferences")) {
		if about, ok := s.typeOf(owner); ok && about.isOld() {
			s.oldOwner(about, versionOf(owner).Line)
		}
	}
}

func (s *search) oldOwner(about subject, line int) {
	fix := "Write " + about.newVersion + ". The garbage collector cannot find an owner at a version that is not served."
	s.add(catalog.OldReference.Findingf("an ownerReference names %s", about), line, fix)
}
