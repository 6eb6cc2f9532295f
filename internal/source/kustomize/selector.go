package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

// selector picks objects: a patch's target, or what a replacement, variable or field spec names.
type selector struct {
	place
	group, version, kind, name, namespace pattern
	// old and other are set once the selector has picked an object that is converted, or one that is not.
	old, other bool
	// missed is an object that it would pick, were that not at v1beta2 already.
	missed *object
}

// pattern is a whole text or a regular expression. An empty one matches all.
type pattern struct {
	text       string
	expression *regexp.Regexp
}

func newPattern(text string) pattern {
	p := pattern{text: placeholder.Restore(text)}
	if regexp.QuoteMeta(p.text) != p.text {
		p.expression, _ = regexp.Compile("^(?:" + p.text + ")$")
	}
	return p
}

func (p pattern) matches(text string) bool {
	if p.expression != nil {
		return p.expression.MatchString(placeholder.Restore(text))
	}
	return p.text == "" || p.text == placeholder.Restore(text)
}

func newSelector(d *document, n *yaml.Node) *selector {
	group, version := fieldText(n, "group"), fieldText(n, "version")
	if apiVersion := fieldText(n, "apiVersion"); apiVersion != "" {
		group, version = splitVersion(apiVersion)
	}
	return &selector{
		place: place{d, n}, group: newPattern(group), version: newPattern(version), kind: newPattern(fieldText(n, "kind")),
		name: newPattern(fieldText(n, "name")), namespace: newPattern(fieldText(n, "namespace")),
	}
}

// literally is for the selectors that kustomize does not read as regular expressions.
func (s *selector) literally() *selector {
	s.name.expression, s.namespace.expression = nil, nil
	return s
}

func splitVersion(apiVersion string) (group, version string) {
	if group, version, ok := strings.Cut(apiVersion, "/"); ok {
		return group, version
	}
	return "", apiVersion
}

// picks also notes what it saw.
func (s *selector) picks(o *object) bool {
	group, version := splitVersion(o.APIVersion())
	if !s.kind.matches(o.Kind()) || !s.group.matches(group) || !slices.ContainsFunc(o.names, s.name.matches) ||
		!slices.ContainsFunc(o.namespaces, s.namespace.matches) ||
		!hasLabels(fieldText(s.node, "labelSelector"), o.Child("metadata", "labels")) ||
		!hasLabels(fieldText(s.node, "annotationSelector"), o.Child("metadata", "annotations")) {
		return false
	}
	if !s.version.matches(version) {
		if migration := providers.Builtin().ForKind(group, o.Kind()); migration != nil && version == capi.V1Beta2 && s.version.matches(migration.From) {
			s.missed = o
		}
		return false
	}
	isOld := migrationOf(o.Object) != nil
	s.old, s.other = s.old || isOld, s.other || !isOld
	return true
}

func hasLabels(expression string, have capi.Object) bool {
	if expression == "" {
		return true
	}
	set := labels.Set{}
	for key := range have {
		set[key] = have.Text(key)
	}
	parsed, err := labels.Parse(expression)
	return err == nil && parsed.Matches(set)
}

// ownKinds are Cluster API's even without a group. Other projects also have a Cluster and a MachineSet.
const ownKinds = `(Kubeadm|MachineDeployment|ClusterClass)`

var isOwnKind = regexp.MustCompile("^" + ownKinds).MatchString

// named returns the table of a kind that the selector names beyond doubt, or nil.
func (s *selector) named() *rules.Migration {
	for _, migration := range providers.Builtin().All() {
		certain := s.group.text != "" && (s.kind.text != "" || migration.Group == capi.CoreGroup) || isOwnKind(s.kind.text)
		if certain && s.admits(migration) {
			return migration
		}
	}
	return nil
}

// admits reports whether the selector may pick old objects of a kind.
func (s *selector) admits(migration *rules.Migration) bool {
	return s.group.matches(migration.Group) && s.kind.matches(migration.Kind) && s.version.matches(migration.From)
}

// raise returns the edit with which a selector that names a version keeps picking the same objects.
func (s *selector) raise() []edit {
	if s.version.matches(capi.V1Beta2) || !s.old && (s.other || s.missed != nil || s.named() == nil) {
		return nil
	}
	if n := field(s.node, "apiVersion"); n != nil {
		return []edit{setValue(s.doc, n, s.group.text+"/"+capi.V1Beta2)}
	}
	version := capi.V1Beta2
	if s.other {
		version = s.version.text + "|" + version
	}
	return []edit{setValue(s.doc, field(s.node, "version"), version)}
}
