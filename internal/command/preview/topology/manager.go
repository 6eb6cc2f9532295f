package topology

import (
	"context"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// idleManager is enough for SetupWithManager, in which a reconciler fills its private fields.
// It has no connection, starts nothing and drops events.
type idleManager struct {
	manager.Manager
	scheme *runtime.Scheme
}

func (m idleManager) GetScheme() *runtime.Scheme                    { return m.scheme }
func (idleManager) Add(manager.Runnable) error                      { return nil }
func (idleManager) GetCache() cache.Cache                           { return struct{ cache.Cache }{} }
func (idleManager) GetRESTMapper() meta.RESTMapper                  { return nil }
func (idleManager) GetLogger() logr.Logger                          { return logr.Discard() }
func (idleManager) GetEventRecorderFor(string) record.EventRecorder { return &record.FakeRecorder{} }

func (idleManager) GetControllerOptions() config.Controller {
	return config.Controller{SkipNameValidation: new(true)}
}

// noWorkloadClusters is asked only for the Nodes of MachinePools, and is shown pools that have none.
type noWorkloadClusters struct{ clustercache.ClusterCache }

func (noWorkloadClusters) GetReader(context.Context, client.ObjectKey) (client.Reader, error) {
	return dryRunClient{}, nil
}

func (noWorkloadClusters) GetClusterSource(string, func(context.Context, client.Object) []reconcile.Request,
	...clustercache.GetClusterSourceOption) source.Source {
	return source.Func(func(context.Context, workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		return nil
	})
}
