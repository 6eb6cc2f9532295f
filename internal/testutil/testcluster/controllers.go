package testcluster

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"sigs.k8s.io/cluster-api/controllers/clustercache"
	"sigs.k8s.io/cluster-api/controllers/crdmigrator"
	clusterreconciler "sigs.k8s.io/cluster-api/core/reconcilers/cluster"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

// Migrate runs Cluster API's CRD migrator until it has finished with every CRD. It skips the
// kinds that are named, as it does those whose feature gate is off.
func (c *Cluster) Migrate(t testing.TB, gatedOff ...string) {
	t.Helper()
	defer c.StartMigrator(t, gatedOff...)()
	Eventually(t, func() error { return c.migrated(t, gatedOff) })
}

// StartMigrator runs Cluster API's CRD migrator until stop is called.
func (c *Cluster) StartMigrator(t testing.TB, gatedOff ...string) (stop func()) {
	t.Helper()
	manager := c.newManager(t, nil)
	kinds := map[client.Object]crdmigrator.ByObjectConfig{}
	for _, kind := range capi.Types() {
		if !kind.IsOld() && capi.IsOwnKind(kind.Group, kind.Kind) && !slices.Contains(gatedOff, kind.Kind) {
			_, hasStatus := kind.Structural().Properties["status"]
			kinds[kind.New().(client.Object)] = crdmigrator.ByObjectConfig{UseStatusForStorageVersionMigration: hasStatus}
		}
	}
	migrator := &crdmigrator.CRDMigrator{Client: manager.GetClient(), APIReader: manager.GetAPIReader(), Config: kinds}
	must(t, migrator.SetupWithManager(t.Context(), manager, controller.Options{}))
	return c.run(manager)
}

// StartReconciler runs Cluster API's Cluster controller until stop is called. It finds no workload
// cluster to connect to.
func (c *Cluster) StartReconciler(t testing.TB) (stop func()) {
	t.Helper()
	manager := c.newManager(t, nil)
	reconciler := &clusterreconciler.Reconciler{
		Client: manager.GetClient(), APIReader: manager.GetAPIReader(),
		ClusterCache: clustercache.NewFakeEmptyClusterCache(), RemoteConnectionGracePeriod: time.Minute,
	}
	must(t, reconciler.SetupWithManager(t.Context(), manager, controller.Options{}))
	return c.run(manager)
}

func (c *Cluster) newManager(t testing.TB, webhooks webhook.Server) ctrl.Manager {
	t.Helper()
	manager, err := ctrl.NewManager(c.Config, ctrl.Options{
		Scheme:        scheme(),
		Metrics:       metrics.Options{BindAddress: "0"},
		WebhookServer: webhooks,
		Controller:    config.Controller{SkipNameValidation: new(true), CacheSyncTimeout: patience},
	})
	must(t, err)
	return manager
}

func (c *Cluster) run(manager ctrl.Manager) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := manager.Start(ctx); err != nil && ctx.Err() == nil {
			c.owner.Errorf("a manager stopped: %v", err)
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}
