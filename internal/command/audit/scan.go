package audit

import (
	"context"
	"errors"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/kube"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/storage"
)

// scanner lists kinds one after another, while workers send the dry runs.
type scanner struct {
	*audit
	client *kube.Client
	queue  chan func()
	// These count objects for the progress bar, under the audit's mutex.
	done, queued, remaining int
}

func (s *scanner) scan(ctx context.Context) {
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
	for _, k := range s.fleet.Kinds {
		if k.Namespaced || s.scope() == "" {
			s.scanKind(ctx, k)
		}
	}
	close(s.queue)
	workers.Wait()
}

func resourceOf(k *fleet.Kind, version, namespace string) kube.Resource {
	return kube.Resource{GroupVersionResource: schema.GroupVersionResource{Group: k.Group, Version: version, Resource: k.Plural}, Namespace: namespace}
}

func (s *scanner) scanKind(ctx context.Context, k *fleet.Kind) {
	if !k.Serves(k.Storage) {
		s.missed(ctx, "read", k.Kind, errors.New("its storage version is not served"))
		return
	}
	trial := newTrial(s, k)
	err := s.client.List(ctx, kube.Listing{Resource: resourceOf(k, k.Storage, s.Namespace)}, func(raw capi.Object, remaining int) {
		if s.take(k, raw) {
			s.enqueue(ctx, trial, raw, remaining)
		}
	})
	if err != nil && ctx.Err() == nil && !kube.IsUnauthorized(err) {
		err = s.salvage(ctx, trial, err)
	}
	if err != nil {
		s.missed(ctx, "read", k.Kind, err)
		return
	}
	s.tallies[k].listed = true
	s.fleet.AllClusters = s.fleet.AllClusters || k.GroupKind == fleet.ClusterKind
	s.countStoredOld(ctx, k)
}

// take records an object, and reports whether it is new and in scope.
func (s *scanner) take(k *fleet.Kind, raw capi.Object) bool {
	o := fleet.ObjectOf(raw)
	if !s.admit(o) {
		return false
	}
	s.report(storage.CheckDropped(raw, o, s.fleet.ClusterOf(o))...)
	s.tallies[k].objects++
	return true
}

func (s *scanner) enqueue(ctx context.Context, t *trial, raw capi.Object, remaining int) {
	s.advance(t.kind, 0, 1, remaining)
	s.queue <- func() {
		s.report(storage.Predict(raw)...)
		s.report(storage.CheckArguments(raw)...)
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

// salvage reads a kind whose list failed. One object that cannot be converted fails a whole list
// without being named, so this lists at a stored version, which needs no conversion, and gets each
// object at the new one. It returns an error if it could not list either.
func (s *scanner) salvage(ctx context.Context, t *trial, listErr error) error {
	k := t.kind
	for _, version := range k.Served {
		if version == k.Storage || k.Stored != nil && !slices.Contains(k.Stored, version) {
			continue
		}
		var webhook breaker
		err := s.client.List(ctx, kube.Listing{Resource: resourceOf(k, version, s.Namespace)}, func(old capi.Object, remaining int) {
			if o := fleet.ObjectOf(old); s.fleet.Get(o.Key) != nil || !s.inScope(o) {
				return
			}
			var current capi.Object
			err := webhook.call(func() (err error) {
				current, err = s.client.Get(ctx, resourceOf(k, k.Storage, old.Namespace()), old.Name())
				return err
			})
			switch {
			case err == nil:
				s.take(k, current)
				s.enqueue(ctx, t, current, remaining)
			case apierrors.IsNotFound(err):
			case isShared(err):
				s.take(k, old) // its conditions can still be read
				s.missed(ctx, "convert or dry-run", k.Kind, err)
			default:
				s.take(k, old)
				f := catalog.Unconvertible.Findingf("cannot be read as %s, which fails every list of its kind: %v", k.Storage, err)
				f.Object, f.Fix = old.Identity(), "go back to the earlier release to mend it, or remove it from etcd: every write needs the conversion too"
				s.report(f)
				t.count(false)
			}
		})
		if err == nil {
			return nil
		}
	}
	return listErr
}

// countStoredOld tells how many objects the migrator has still to rewrite, where that can be known.
// It is the audit's only use of an old version on a sound cluster.
func (s *scanner) countStoredOld(ctx context.Context, k *fleet.Kind) {
	t, count := s.tallies[k], 0
	switch {
	case len(k.StoredOld()) == 0:
	case t.objects == 0:
		t.storedOld = &count
	case k.Storage == capi.V1Beta2 && storage.MarksConverted(k) && k.Serves(capi.V1Beta1):
		listing := kube.Listing{Resource: resourceOf(k, capi.V1Beta1, s.Namespace), MetadataOnly: true}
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

// scanDependents reads the metadata of the Secrets and ConfigMaps that Cluster API's objects own.
func (s *scanner) scanDependents(ctx context.Context) {
	for _, dependent := range []struct{ kind, plural, selector string }{
		{"ConfigMap", "configmaps", ""},
		// Even metadata can hold a Secret's data, in kubectl's last-applied annotation, so ask for no more than a Cluster's own.
		{"Secret", "secrets", capi.ClusterLabel},
	} {
		if dependent.kind == "Secret" && s.SkipSecrets {
			continue
		}
		resource := kube.Resource{GroupVersionResource: schema.GroupVersionResource{Version: "v1", Resource: dependent.plural}, Namespace: s.Namespace}
		err := s.client.List(ctx, kube.Listing{Resource: resource, MetadataOnly: true, LabelSelector: dependent.selector}, func(raw capi.Object, _ int) {
			raw["apiVersion"], raw["kind"] = "v1", dependent.kind
			if o := fleet.ObjectOf(raw); hasAuditedOwner(o) {
				s.admit(o)
			}
		})
		if err != nil {
			s.missed(ctx, "read the ownerReferences of", dependent.kind, err)
		}
	}
}
