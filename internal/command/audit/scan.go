package audit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/storage"
	"github.com/capi-migrate/capi-migrate/internal/command/kube"
)

// scanner lists kinds one after another, while workers send the dry runs.
type scanner struct {
	*collector
	client *kube.Client
	queue  chan func()
	// otherCRDs are the names of those whose metadata shows no tie to Cluster API.
	otherCRDs []string
	// These count objects for the progress bar, under the collector's mutex.
	done, queued, remaining int
}

func (s *scanner) scan(ctx context.Context, kinds []*fleet.Kind) {
	// The queue is long enough to keep the workers busy while the next page is fetched.
	s.queue = make(chan func(), 4*s.Concurrency)
	var workers sync.WaitGroup
	for range s.Concurrency {
		workers.Go(func() {
			for job := range s.queue {
				job()
			}
		})
	}
	inReadOrder := func(a, b *fleet.Kind) int {
		return cmp.Or(fleet.ReadOrder(a.GroupKind)-fleet.ReadOrder(b.GroupKind), fleet.CompareKinds(a, b))
	}
	for _, k := range slices.SortedFunc(slices.Values(kinds), inReadOrder) {
		if k.Namespaced || s.scope() == "" {
			s.scanKind(ctx, k)
		}
	}
	close(s.queue)
	workers.Wait()
}

func resourceOf(group, version, plural, namespace string) kube.Resource {
	resource := schema.GroupVersionResource{Group: group, Version: version, Resource: plural}
	return kube.Resource{GroupVersionResource: resource, Namespace: namespace}
}

// listing selects a kind's objects in the audited namespace, at one version.
func (s *scanner) listing(k *fleet.Kind, version string) kube.Listing {
	return kube.Listing{Resource: resourceOf(k.Group, version, k.Plural, s.Namespace)}
}

func (s *scanner) scanKind(ctx context.Context, k *fleet.Kind) {
	if !k.Serves(k.Storage) {
		s.couldNot(ctx, "read", k.Kind, errors.New("its storage version is not served"))
		return
	}
	runner := &dryRunner{scanner: s, kind: k, breakers: make([]kube.Breaker, len(storage.Steps))}
	err := s.client.List(ctx, s.listing(k, k.Storage), func(raw capi.Object, remaining int) {
		if s.record(raw, fleet.ObjectOf(raw)) {
			s.enqueue(ctx, runner, raw, remaining)
		}
	})
	if err != nil && ctx.Err() == nil && !kube.IsUnauthorized(err) {
		err = s.readOneByOne(ctx, runner, err)
	}
	if err != nil {
		s.couldNot(ctx, "read", k.Kind, err)
		return
	}
	s.counts[k].listed = true
	s.fleet.AllClusters = s.fleet.AllClusters || k.GroupKind == fleet.ClusterKind
	s.countStoredOld(ctx, k)
}

func (s *scanner) enqueue(ctx context.Context, t *dryRunner, raw capi.Object, remaining int) {
	s.advance(t.kind, 0, 1, remaining)
	s.queue <- func() {
		s.report(storage.Validate(s.fleet.Migrations, raw)...)
		s.report(storage.CheckArguments(s.fleet.Migrations, raw)...)
		if !s.SkipDryRun {
			t.try(ctx, raw)
		}
		s.advance(t.kind, 1, 0, -1)
	}
}

// advance counts objects as done or as queued. Remaining is negative where it has not changed.
func (s *scanner) advance(k *fleet.Kind, done, queued, remaining int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.done, s.queued = s.done+done, s.queued+queued
	if remaining >= 0 {
		s.remaining = remaining
	}
	if s.Progress != nil {
		s.Progress(k.Kind, s.done, s.queued+s.remaining)
	}
}

// readOneByOne reads a kind whose list failed. One object that cannot be converted fails a whole list
// without being named, so this lists at a stored version, which needs no conversion, and gets each
// object at the new one. It returns listErr if it could not list either.
func (s *scanner) readOneByOne(ctx context.Context, t *dryRunner, listErr error) error {
	k := t.kind
	for _, version := range k.Served {
		if version == k.Storage || k.Stored != nil && !slices.Contains(k.Stored, version) {
			continue
		}
		var webhook kube.Breaker
		err := s.client.List(ctx, s.listing(k, version), func(old capi.Object, remaining int) {
			s.readConverted(ctx, t, &webhook, old, remaining)
		})
		if err == nil {
			return nil
		}
	}
	return listErr
}

// readConverted gets an object again at its kind's storage version, or reports that the server cannot convert it.
func (s *scanner) readConverted(
	ctx context.Context, t *dryRunner, webhook *kube.Breaker, old capi.Object, remaining int,
) {
	k, o := t.kind, fleet.ObjectOf(old)
	if s.fleet.Get(o.Key) != nil || !s.inScope(o) {
		return
	}
	var current capi.Object
	err := webhook.Call(func() (err error) {
		current, err = s.client.Get(ctx, t.resource(old), o.Name)
		return err
	})
	switch {
	case err == nil:
		s.record(current, fleet.ObjectOf(current))
		s.enqueue(ctx, t, current, remaining)
	case apierrors.IsNotFound(err):
	case kube.AffectsAllObjects(err):
		s.record(old, o) // its conditions can still be read
		s.couldNot(ctx, "convert or dry-run", k.Kind, err)
	default:
		s.record(old, o)
		const fix = "go back to the earlier release to fix it, or remove it from etcd: " +
			"every write needs the conversion too"
		f := catalog.Unconvertible.Findingf("cannot be read as %s, which fails every list of its kind: %v",
			k.Storage, err)
		s.report(o.About(f, fix))
		t.count(false)
	}
}

// countStoredOld tells how many objects the migrator has still to rewrite, where that can be known.
// It is the audit's only use of an old version on a healthy cluster.
func (s *scanner) countStoredOld(ctx context.Context, k *fleet.Kind) {
	t, count := s.counts[k], 0
	switch {
	case len(k.StoredOld()) == 0:
	case s.objects[k.GroupKind] == 0:
		t.storedOld = &count
	case k.Storage == capi.V1Beta2 && storage.MarksConverted(k) && k.Serves(capi.V1Beta1):
		listing := s.listing(k, capi.V1Beta1)
		listing.MetadataOnly = true
		err := s.client.List(ctx, listing, func(o capi.Object, _ int) {
			key := fleet.Key{GroupKind: k.GroupKind, Namespace: o.Namespace(), Name: o.Name()}
			if s.fleet.Get(key) != nil && o.At("metadata", "annotations", capi.ConversionData) == nil {
				count++
			}
		})
		// An object that has no old view fails this list. The count is then unknown, and no check is lost.
		if err == nil {
			t.storedOld = &count
		}
	}
}
