package tree

import (
	"regexp"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

// Selector picks objects: a patch's target, or what a replacement, variable or field spec names.
type Selector struct {
	files.Place
	Group, Version, Kind, Name, Namespace Pattern
}

// Pattern is a whole text or a regular expression. An empty one matches all.
type Pattern struct {
	Text       string
	expression *regexp.Regexp
}

// NewPattern reads a text as a regular expression, if it is one.
func NewPattern(text string) Pattern {
	p := Pattern{Text: placeholder.Restore(text)}
	if regexp.QuoteMeta(p.Text) != p.Text {
		p.expression, _ = regexp.Compile("^(?:" + p.Text + ")$")
	}
	return p
}

// Matches takes a text whose variables may be tokens.
func (p Pattern) Matches(text string) bool {
	if p.expression != nil {
		return p.expression.MatchString(placeholder.Restore(text))
	}
	return p.Text == "" || p.Text == placeholder.Restore(text)
}

// NewSelector reads a mapping with a group and a version, or with an apiVersion.
func NewSelector(at files.Place) *Selector {
	group, version := at.Masked("group"), at.Masked("version")
	if apiVersion := at.Masked("apiVersion"); apiVersion != "" {
		group, version = values.SplitAPIVersion(apiVersion)
	}
	return &Selector{
		Place: at, Group: NewPattern(group), Version: NewPattern(version), Kind: NewPattern(at.Text("kind")),
		Name: NewPattern(at.Text("name")), Namespace: NewPattern(at.Text("namespace")),
	}
}

// literally is for the selectors that kustomize does not read as regular expressions.
func (s *Selector) literally() *Selector {
	s.Name.expression, s.Namespace.expression = nil, nil
	return s
}

// MatchesLabels tests an object's labels and annotations.
func (s *Selector) MatchesLabels(o capi.Object) bool {
	return hasLabels(s.Masked("labelSelector"), o.Child("metadata", "labels")) &&
		hasLabels(s.Masked("annotationSelector"), o.Child("metadata", "annotations"))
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

// Named returns the migration of a kind that the selector names beyond doubt, or nil.
func (s *Selector) Named(set *rules.Set) *rules.Migration {
	for _, migration := range set.All() {
		namesGroup := s.Group.Text != "" && (s.Kind.Text != "" || migration.Group == capi.CoreGroup)
		if (namesGroup || isOwnKind(s.Kind.Text)) && s.Admits(migration) {
			return migration
		}
	}
	return nil
}

// Admits reports whether the selector may pick the old objects of a migration.
func (s *Selector) Admits(m *rules.Migration) bool {
	return s.Group.Matches(m.Group) && s.Kind.Matches(m.Kind) && s.Version.Matches(m.From)
}
