package dependents

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// subject is one of Cluster API's kinds, as another tool names it.
type subject struct {
	// table is nil for every kind in the core group.
	migration      *rules.Migration
	group, version string
	// inPolicy is set where expressions are also about other things, and reach this one as "object".
	inPolicy bool
}

var oldVersion = regexp.MustCompile(`^v1(?:alpha[1-4]|beta1)$`)

// subjectOf takes a kind, or a resource's name in the singular or plural. Providers share every
// group but the core one, so there only a known kind is Cluster API's.
func subjectOf(group, version, name string) (subject, bool) {
	if !capi.IsClusterAPIGroup(group) {
		return subject{}, false
	}
	name, _, _ = strings.Cut(strings.ToLower(name), "/")
	for _, migration := range slices.Backward(providers.Builtin().All()) {
		if kind := strings.ToLower(migration.Kind); migration.Group == group && (name == kind || name == kind+"s" || name == kind+"es") {
			return subject{migration: migration, group: group, version: version}, true
		}
	}
	return subject{group: group, version: version}, group == capi.CoreGroup && (name == "" || name == "*" || isVariable(name))
}

func isVariable(name string) bool { return strings.ContainsAny(name, "{$") || placeholder.In(name) }

func (s subject) isOld() bool { return oldVersion.MatchString(s.version) }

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

// admissionSubjects reads a rule of a webhook or an admission policy.
func admissionSubjects(rule *yaml.Node) []subject {
	versions := values(yamledit.Get(rule, "apiVersions"))
	if len(versions) == 0 {
		return nil
	}
	version := versions[0]
	if i := slices.IndexFunc(versions, func(v string) bool { return !oldVersion.MatchString(v) }); i >= 0 {
		version = versions[i]
	}
	var subjects []subject
	for _, group := range values(yamledit.Get(rule, "apiGroups")) {
		for _, resource := range values(yamledit.Get(rule, "resources")) {
			if s, ok := subjectOf(group, version, resource); ok {
				subjects = append(subjects, s)
			}
		}
	}
	return subjects
}

// policySubjects returns what a Kyverno rule, a Gatekeeper constraint, an admission policy or a
// webhook matches.
func policySubjects(policy *yaml.Node) []subject {
	var subjects []subject
	for _, key := range []string{"match", "matchConstraints"} {
		if match := yamledit.Get(policy, key); match != nil {
			yamledit.Walk(match, func(n *yaml.Node) {
				subjects = append(subjects, admissionSubjects(n)...)
				for _, kind := range values(yamledit.Get(n, "kinds")) {
					subjects = append(subjects, kyvernoSubjects(kind)...)
				}
			})
		}
	}
	for _, rule := range yamledit.Items(yamledit.Get(policy, "rules")) {
		subjects = append(subjects, admissionSubjects(rule)...)
	}
	for i := range subjects {
		subjects[i].inPolicy = true
	}
	return subjects
}

// kyvernoSubjects reads group/version/Kind, or the end of that.
func kyvernoSubjects(text string) []subject {
	parts := strings.Split(text, "/")
	if len(parts) >= 3 {
		if s, ok := subjectOf(parts[0], parts[1], parts[2]); ok {
			return []subject{s}
		}
		return nil
	}
	for _, migration := range slices.Backward(providers.Builtin().All()) {
		if migration.Kind == text {
			return []subject{{migration: migration, group: migration.Group}}
		}
	}
	return nil
}

var argoKey = regexp.MustCompile(`(?:^|\.(?:health|ignoreDifferences|ignoreResourceUpdates|actions|knownTypeFields)\.)((?:\w+\.)?` + regexp.QuoteMeta(capi.CoreGroup) + `)[_/]([A-Z]\w+)$`)

// argoSubject reads a key of Argo CD's resource customizations, in their old or their new form.
func argoSubject(key string) []subject {
	if !strings.Contains(key, capi.CoreGroup) {
		return nil
	}
	if match := argoKey.FindStringSubmatch(key); match != nil {
		if s, ok := subjectOf(match[1], "", match[2]); ok {
			return []subject{s}
		}
	}
	return nil
}
