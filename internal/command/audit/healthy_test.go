package audit_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/health"
	"github.com/capi-migrate/capi-migrate/internal/command/kube"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testcluster"
)

const newFleet = `
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: fleet}
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: TestCluster, name: prod}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: TestCluster
metadata: {name: prod, namespace: fleet}
---
apiVersion: v1
kind: Secret
metadata: {name: prod-ca, namespace: fleet, labels: {cluster.x-k8s.io/cluster-name: prod}}
data: {key: c2VjcmV0LWRhdGE=}
`

// TestHealthyCluster starts from a cluster that is safe, so that each obstacle shows in the verdict.
func TestHealthyCluster(t *testing.T) {
	s := startServer(t, "watch-cache", "false", "etcd-compaction-interval", "1s") // so that continue tokens expire
	s.Upgrade(t)
	s.MustApply(t, gitops, newFleet)
	patient := audit.Options{Grace: time.Hour}
	stop := s.StartReconciler(t)
	testcluster.Eventually(t, func() error {
		return s.audit(t, audit.Options{SkipDryRun: true}).differs("condition-missing")
	})
	stop()
	// An old controller's entry gives the migrator, and so the dry run, something to do.
	old := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "cluster.x-k8s.io/v1beta1", "kind": "Cluster"}}
	old.SetNamespace("fleet")
	old.SetName("prod")
	label := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"old":"entry"}}}`))
	must(t, s.Client.Patch(t.Context(), old, label, client.FieldOwner("manager")))

	t.Run("a real reconciler's conditions raise no alarm", func(t *testing.T) {
		got := s.audit(t, patient)
		got.wantVerdict(t, audit.Migrated, audit.Safe)
		if len(got.Tasks()) > 0 || got.Clusters[0].State != health.Provisioning {
			t.Errorf("got %v and %v", got.Tasks(), got.Clusters)
		}
	})

	t.Run("what the user leaves out is not safe", func(t *testing.T) {
		for _, opts := range []audit.Options{{Namespace: "fleet"}, {Cluster: "prod"}, {SkipDryRun: true}, {SkipSecrets: true}} {
			opts.Grace = time.Hour
			s.audit(t, opts).wantVerdict(t, audit.Migrated, audit.Unchecked)
		}
	})

	t.Run("rights", func(t *testing.T) {
		config := rest.CopyConfig(s.Config)
		config.Impersonate.UserName = "system:serviceaccount:capi-migrate:audit"
		rbac := read(t, "../../../deploy/rbac.yaml")
		with := func(manifest string, want ...string) (got outcome) {
			s.MustApply(t, gitops, manifest)
			testcluster.Eventually(t, func() error {
				got = auditWith(t, config, patient)
				return got.differs("not-checked", want...)
			})
			got.want(t, "dry-run-failed")
			return got
		}
		with(rbac, "error: ownerReferences of Secret: forbidden").wantVerdict(t, audit.Migrated, audit.Unchecked)
		with(read(t, "../../../deploy/rbac-secrets.yaml")).wantVerdict(t, audit.Migrated, audit.Safe)
		with(strings.Replace(rbac, ", patch]", "]", 1), "error: could not dry-run Cluster: forbidden").wantVerdict(t, audit.Migrated, audit.Unchecked)
		with(strings.Replace(rbac, "- ipam.cluster.x-k8s.io", "", 1), "error: could not read IPAddress, IPAddressClaim: forbidden").
			wantProgress(t, "Cluster", "done not-seen 1 0 1 0")
		with(strings.Replace(rbac, "[customresourcedefinitions]", "[none]", 1), "error: stored versions").
			wantProgress(t, "Cluster", "unknown  1 ? 1 0")
	})

	t.Run("no Secret's data crosses the wire", func(t *testing.T) {
		var replies bytes.Buffer
		auditWith(t, s.through(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
			response, err := next.RoundTrip(r)
			if err == nil && strings.HasSuffix(r.URL.Path, "/secrets") {
				response.Body = struct {
					io.Reader
					io.Closer
				}{io.TeeReader(response.Body, &replies), response.Body}
			}
			return response, err
		}), patient)
		if got := replies.String(); !strings.Contains(got, "prod-ca") || strings.Contains(got, "c2VjcmV0LWRhdGE=") {
			t.Errorf("the server sent %s", got)
		}
	})

	t.Run("an object that changes under the dry run is tried again", func(t *testing.T) {
		var changed atomic.Bool
		auditWith(t, s.through(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
			if r.Method == http.MethodPatch && strings.Contains(r.URL.Path, "/clusters/") && !changed.Swap(true) {
				cluster := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: "fleet", Name: "prod"}}
				if err := s.Client.Patch(r.Context(), cluster, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"a":"b"}}}`))); err != nil {
					return nil, err
				}
			}
			return next.RoundTrip(r)
		}), patient).wantProgress(t, "Cluster", "done not-seen 1 0 1 0")
	})

	t.Run("an interrupted audit reports what it saw", func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		c, err := kube.New(s.through(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
			if strings.HasSuffix(r.URL.Path, "/machines") {
				interrupt()
			}
			return next.RoundTrip(r)
		}))
		must(t, err)
		result, err := audit.Cluster(ctx, c, providers.Builtin(), audit.Options{Grace: time.Hour, Concurrency: 1})
		must(t, err)
		outcome{result}.wantVerdict(t, audit.Migrated, audit.Unchecked)
		if gaps := fmt.Sprint(result.NotChecked()); len(result.Clusters) != 1 || !strings.Contains(gaps, "MachineSet") || !strings.Contains(gaps, "interrupted") {
			t.Errorf("got %v and %s", result.Clusters, gaps)
		}
	})

	t.Run("arguments", s.testArguments)

	t.Run("a kind of several pages, whose continue token expires", func(t *testing.T) {
		var manifest strings.Builder
		for i := range kube.PageSize + 1 {
			fmt.Fprintf(&manifest, "---\n{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestMachine, metadata: {name: m%d, namespace: fleet}}\n", i)
		}
		s.MustApply(t, gitops, manifest.String())
		var done, total int
		var expired atomic.Bool
		slow := s.through(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
			for r.URL.Query().Has("continue") && !expired.Load() {
				response, err := next.RoundTrip(r)
				if err != nil || response.StatusCode == http.StatusGone {
					expired.Store(true)
					return response, err
				}
				response.Body.Close()
				time.Sleep(200 * time.Millisecond)
			}
			return next.RoundTrip(r)
		})
		got := auditWith(t, slow, audit.Options{Progress: func(_ string, d, t int) { done, total = d, t }})
		got.wantProgress(t, "TestMachine", "done not-seen 251 0 0 0")
		if !expired.Load() {
			t.Error("no token expired")
		}
		if done != got.Objects || total != got.Objects {
			t.Errorf("progress ended at %d of %d, want %d", done, total, got.Objects)
		}
	})
}

type interceptor struct {
	next http.RoundTripper
	do   func(*http.Request, http.RoundTripper) (*http.Response, error)
}

func (i interceptor) RoundTrip(r *http.Request) (*http.Response, error) { return i.do(r, i.next) }

// through returns the administrator's configuration with a function between it and the server.
func (s server) through(do func(*http.Request, http.RoundTripper) (*http.Response, error)) *rest.Config {
	config := rest.CopyConfig(s.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return interceptor{next, do} })
	return config
}
