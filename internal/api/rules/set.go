package rules

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Set is the migrations that a run knows. All migrations of one kind must lead to the same version.
type Set struct {
	all    []*Migration
	byKind map[[2]string][]*Migration
	// domains are the groups that are no subdomain of another.
	domains []string
	offers  map[schema.GroupVersionKind]Offer
}

// Offer is a move of a provider's kind that a run knows of, and does not make.
type Offer struct {
	// To is the version that the kind could move to.
	To string
	// Since names the first release that serves it: "Metal3 v1.13".
	Since string
	// Tool names the provider's own converter. If it is empty, the kind moves once its CRD is given.
	Tool string
}

// Status is what a [Set] makes of an apiVersion and a kind.
type Status int

const (
	// Foreign is a kind that no migration is about.
	Foreign Status = iota
	// Old is a version that a migration converts.
	Old
	// Current is the version that the kind's migrations lead to.
	Current
	// Unsupported is any other version of a known kind.
	Unsupported
)

// NewSet returns a set of copies of the migrations. Those of one kind come oldest first.
func NewSet(migrations ...*Migration) *Set {
	s := &Set{byKind: map[[2]string][]*Migration{}}
	var groups []string
	for _, given := range migrations {
		m := given.With(given.Rules...)
		m.set = s
		s.all = append(s.all, m)
		key := [2]string{m.Group, m.Kind}
		s.byKind[key] = append(s.byKind[key], m)
		groups = append(groups, m.Group)
	}
	for _, group := range groups {
		isCovered := slices.ContainsFunc(groups, func(other string) bool { return strings.HasSuffix(group, "."+other) })
		if !isCovered && !slices.Contains(s.domains, group) {
			s.domains = append(s.domains, group)
		}
	}
	return s
}

// Offering tells the set of the moves that are known, by the kinds at their old versions. It returns the set.
func (s *Set) Offering(offers map[schema.GroupVersionKind]Offer) *Set {
	s.offers = offers
	return s
}

// Offer returns the move that is known for a kind at an old version, unless the set makes it.
func (s *Set) Offer(gvk schema.GroupVersionKind) (Offer, bool) {
	offer, found := s.offers[gvk]
	if !found || s.ForKind(gvk.Group, gvk.Kind) != nil {
		return Offer{}, false
	}
	return offer, true
}

// All returns the migrations in the order that they were given.
func (s *Set) All() []*Migration { return s.all }

// Classify tells an object's status. Unless it is [Foreign], it also returns a migration of the
// kind: the one that converts the object, or else the one from the kind's last old version.
func (s *Set) Classify(apiVersion, kind string) (Status, *Migration) {
	group, version, _ := strings.Cut(apiVersion, "/")
	for _, m := range s.byKind[[2]string{group, kind}] {
		if m.From == version {
			return Old, m
		}
	}
	switch m := s.ForKind(group, kind); {
	case m == nil:
		return Foreign, nil
	case m.To == version:
		return Current, m
	default:
		return Unsupported, m
	}
}

// For returns the migration that converts an [Old] object, or nil.
func (s *Set) For(apiVersion, kind string) *Migration { return s.withStatus(Old, apiVersion, kind) }

// ForCurrent returns the migration that leads to a [Current] object, or nil.
func (s *Set) ForCurrent(apiVersion, kind string) *Migration {
	return s.withStatus(Current, apiVersion, kind)
}

func (s *Set) withStatus(want Status, apiVersion, kind string) *Migration {
	if status, m := s.Classify(apiVersion, kind); status == want {
		return m
	}
	return nil
}

// ForKind returns the migration from a kind's last old version, or nil if the kind is [Foreign].
func (s *Set) ForKind(group, kind string) *Migration {
	migrations := s.byKind[[2]string{group, kind}]
	if len(migrations) == 0 {
		return nil
	}
	return migrations[len(migrations)-1]
}

// Domains returns some texts, of which every group in the set ends with one.
func (s *Set) Domains() []string { return s.domains }

// Mentions is a cheap test of whether a text could hold any of the set's kinds.
func (s *Set) Mentions(text string) bool {
	return slices.ContainsFunc(s.domains, func(domain string) bool { return strings.Contains(text, domain) })
}
