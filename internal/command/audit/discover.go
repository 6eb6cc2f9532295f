package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/command/kube"
)

// connectTimeout bounds the first request, which shows whether there is a server.
const connectTimeout = 15 * time.Second

var crdResource = resourceOf("apiextensions.k8s.io", "v1", "customresourcedefinitions", "")

// discover finds the kinds to audit.
func (s *scanner) discover(ctx context.Context) error {
	probe, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	groups, err := s.client.GetPath(probe, "/apis")
	if apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err) {
		return fmt.Errorf("%s does not accept the credentials: %w", s.client.Host, err)
	}
	if err != nil {
		return fmt.Errorf("cannot reach a Kubernetes API server at %s: %w", s.client.Host, err)
	}

	kinds, err := s.kindsFromCRDs(ctx)
	if kube.IsUnauthorized(err) {
		s.couldNot(ctx, "read stored versions and provider contracts from", capi.CRDKind, err)
		kinds, err = s.kindsFromDiscovery(ctx, groups)
	}
	if err != nil {
		return fmt.Errorf("reading the CRDs of %s: %w", s.client.Host, err)
	}
	s.addKinds(kinds...)
	return nil
}

// kindsFromCRDs lists names first, since a cluster may hold thousands of large CRDs that are not ours.
func (s *scanner) kindsFromCRDs(ctx context.Context) ([]*fleet.Kind, error) {
	var names []string
	listing := kube.Listing{Resource: crdResource, MetadataOnly: true}
	err := s.client.List(ctx, listing, func(crd capi.Object, _ int) {
		if _, group, _ := strings.Cut(crd.Name(), "."); s.fleet.AuditsCRD(group, crd) {
			names = append(names, crd.Name())
		} else {
			s.otherCRDs = append(s.otherCRDs, crd.Name())
		}
	})
	if err != nil {
		return nil, err
	}
	return s.readCRDs(ctx, names)
}

// discoverReferenced adds the kinds that only a reference shows to be a provider's, and returns them.
func (s *scanner) discoverReferenced(ctx context.Context) []*fleet.Kind {
	names := slices.DeleteFunc(s.otherCRDs, func(name string) bool {
		_, group, _ := strings.Cut(name, ".")
		return !s.fleet.LacksKindIn(group)
	})
	kinds, err := s.readCRDs(ctx, names)
	if err != nil {
		s.couldNot(ctx, "read a provider's", capi.CRDKind, err)
	}
	return s.addKinds(kinds...)
}

// readRelease comes before the scan, since the release decides what the migrator sends. Its record is
// in the controllers' namespace, whichever is audited.
func (s *scanner) readRelease(ctx context.Context) {
	for _, k := range s.fleet.Kinds {
		if fleet.RecordsRelease(k.GroupKind) {
			listing := kube.Listing{Resource: resourceOf(k.Group, k.Storage, k.Plural, "")}
			// An error leaves the release unknown. A whole audit meets it again in the scan, and reports it.
			_ = s.client.List(ctx, listing, func(raw capi.Object, _ int) { s.fleet.ReadRelease(raw) })
		}
	}
}

func (s *scanner) readCRDs(ctx context.Context, names []string) ([]*fleet.Kind, error) {
	kinds := make([]*fleet.Kind, len(names))
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(s.Concurrency)
	for i, name := range names {
		workers.Go(func() error {
			crd, err := s.client.Get(ctx, crdResource, name)
			if apierrors.IsNotFound(err) {
				return nil
			}
			kinds[i] = s.fleet.ReadCRD(crd)
			return err
		})
	}
	err := workers.Wait()
	return slices.DeleteFunc(kinds, func(k *fleet.Kind) bool { return k == nil }), err
}

// kindsFromDiscovery is for a user who may not read CRDs. A group lists its preferred version
// first, which is taken for the storage version.
func (s *scanner) kindsFromDiscovery(ctx context.Context, groups capi.Object) ([]*fleet.Kind, error) {
	var kinds []*fleet.Kind
	byName := map[string]*fleet.Kind{}
	for _, group := range groups.Children("groups") {
		name := group.Text("name")
		if !s.fleet.AuditsGroup(name) {
			continue
		}
		for _, served := range group.Children("versions") {
			version := served.Text("version")
			list, err := s.client.GetPath(ctx, "/apis/"+name+"/"+version)
			if err != nil {
				return nil, err
			}
			resources := list.Children("resources")
			for _, resource := range resources {
				plural := resource.Text("name")
				if strings.Contains(plural, "/") {
					continue
				}
				k := byName[plural+"."+name]
				if k == nil {
					k = s.fleet.NewKind(name, resource.Kind(), plural)
					k.Namespaced = resource["namespaced"] == true
					k.Storage = version
					k.HasStatus = slices.ContainsFunc(resources, func(r capi.Object) bool {
						return r.Text("name") == plural+"/status"
					})
					byName[k.Name()] = k
					kinds = append(kinds, k)
				}
				k.Served = append(k.Served, version)
			}
		}
	}
	return kinds, nil
}
