package dependents

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/version"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// subject is a kind that has a migration, as another tool names it.
type subject struct {
	// migration is nil for a subject that is every kind in a group.
	migration      *rules.Migration
	group, version string
	// newVersion is the one that the migrations lead to.
	newVersion string
	// inPolicy is set where expressions are also about other things, and reach this one as "object".
	inPolicy bool
	// isPreferred is set where the API server chooses the version, which is the new one from the upgrade on.
	isPreferred bool
}

// subjectOf takes a kind, or a resource's name in the singular or plural. In a group that
// providers share, only a known kind counts.
func (s *search) subjectOf(group, version, name string) (subject, bool) {
	name, _, _ = strings.Cut(strings.ToLower(name), "/")
	isShared := capi.IsClusterAPIGroup(group) && group != capi.CoreGroup
	isEveryKind := !isShared && (name == "" || name == "*" || isVariable(name))
	for _, migration := range slices.Backward(s.migrations.All()) {
		if migration.Group != group {
			continue
		}
		about := subject{group: group, version: version, newVersion: migration.To}
		if isEveryKind {
			return about, true
		}
		if kind := strings.ToLower(migration.Kind); name == kind || name == kind+"s" || name == kind+"es" {
			about.migration = migration
			return about, true
		}
	}
	return subject{}, false
}

// subjectOfKind is for a name without its group.
func (s *search) subjectOfKind(version, name string) (subject, bool) {
	for _, migration := range s.migrations.All() {
		if about, ok := s.subjectOf(migration.Group, version, name); ok && about.migration != nil {
			return about, true
		}
	}
	return subject{}, false
}

func isVariable(name string) bool { return strings.ContainsAny(name, "{$") || placeholder.In(name) }

var wholeVersion = regexp.MustCompile("^" + versionPattern + "$")

// isOld is also true of a version before the one that the migration starts from.
func (s subject) isOld() bool {
	if s.migration != nil && s.version == s.migration.From {
		return true
	}
	return wholeVersion.MatchString(s.version) && version.CompareKubeAwareVersionStrings(s.version, s.newVersion) < 0
}

func (s subject) isCurrent() bool { return s.version == s.newVersion || s.isPreferred }

func (s subject) String() string {
	if s.migration == nil {
		return s.group + "/" + s.version
	}
	return s.migration.Kind + " at " + s.group + "/" + s.version
}

func values(n *yaml.Node) []string {
	var all []string
	for _, item := range yamledit.Items(n) {
		all = append(all, item.Value)
	}
	return all
}

// admissionSubjects reads a rule of a webhook or an admission policy. A subject is old only if
// every version in the rule is.
func (s *search) admissionSubjects(rule *yaml.Node) []subject {
	versions := values(yamledit.Get(rule, "apiVersions"))
	if len(versions) == 0 {
		return nil
	}
	var subjects []subject
	for _, group := range values(yamledit.Get(rule, "apiGroups")) {
		for _, resource := range values(yamledit.Get(rule, "resources")) {
			about, ok := s.subjectOf(group, versions[0], resource)
			for _, other := range versions[1:] {
				if about.isOld() {
					about.version = other
				}
			}
			if ok {
				subjects = append(subjects, about)
			}
		}
	}
	return subjects
}

// policySubjects returns what a Kyverno rule, a Gatekeeper constraint, an admission policy or a
// webhook matches.
func (s *search) policySubjects(policy *yaml.Node) []subject {
	var subjects []subject
	for _, key := range []string{"match", "matchConstraints"} {
		if match := yamledit.Get(policy, key); match != nil {
			yamledit.Walk(match, func(n *yaml.Node) {
				subjects = append(subjects, s.admissionSubjects(n)...)
				for _, kind := range values(yamledit.Get(n, "kinds")) {
					subjects = append(subjects, s.kyvernoSubjects(kind)...)
				}
			})
		}
	}
	for _, rule := range yamledit.Items(yamledit.Get(policy, "rules")) {
		subjects = append(subjects, s.admissionSubjects(rule)...)
	}
	for i := range subjects {
		subjects[i].inPolicy = true
	}
	return subjects
}

// kyvernoSubjects reads group/version/Kind, or a kind alone.
func (s *search) kyvernoSubjects(text string) []subject {
	if parts := strings.Split(text, "/"); len(parts) >= 3 {
		return listed(s.subjectOf(parts[0], parts[1], parts[2]))
	}
	about, ok := s.subjectOfKind("", text)
	return listed(about, ok && about.migration.Kind == text)
}

func listed(about subject, ok bool) []subject {
	if !ok {
		return nil
	}
	return []subject{about}
}

var argoKey = regexp.MustCompile(
	`^(?:.*\.(?:health|ignoreDifferences|ignoreResourceUpdates|actions|knownTypeFields)\.)?([\w.-]+)[_/]([A-Z]\w+)$`)

// argoSubject reads a key of Argo CD's resource customizations, in their old or their new form.
func (s *search) argoSubject(key string) []subject {
	if !s.migrations.Mentions(key) {
		return nil
	}
	match := argoKey.FindStringSubmatch(key)
	if match == nil {
		return nil
	}
	return listed(s.subjectOf(match[1], "", match[2]))
}
