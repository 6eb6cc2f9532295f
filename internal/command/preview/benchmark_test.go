package preview_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/capi-migrate/capi-migrate/internal/command/preview"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testcluster"
)

const (
	clusters    = 200
	concurrency = 8 // the command's default
)

// BenchmarkPreview runs the command on a change to a class's template that rolls the workers of every
// Cluster. It compares that with the same API calls, sent before and after it with the replies thrown away.
func BenchmarkPreview(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "capi-migrate")
	build := exec.CommandContext(b.Context(), "go", "build", "-o", binary, "../../../cmd/capi-migrate")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	f := upgrade(b, testcluster.Start(b)).newFleet(b, "fleet")
	files := converted(b, fixture(b, "class"))
	f.install(b, files.String())
	small := converted(b, fixture(b, "clusters"))[:1]
	parallel.With(concurrency, clusters, func(i int) {
		name := fmt.Sprint("c", i)
		cluster := small.with(b, "Cluster/small", set("/metadata", "{namespace: fleet, name: "+name+"}"))
		f.MustApply(b, gitops, cluster.String())
		if err := f.topology.ReconcileCluster(b, f.namespace, name); err != nil {
			b.Error(err)
		}
	})
	files = files.with(b, "KubeadmConfigTemplate/standard", swap(kubeletArgs))
	path := filepath.Join(b.TempDir(), "class.yaml")
	must(b, os.WriteFile(path, []byte(files.String()), 0o600))
	kubeconfig := f.Kubeconfig(b, "admin", "system:masters")
	calls := f.record(b, files)

	for b.Loop() {
		before := f.replay(b, calls)
		// The bare calls have no rate limit either.
		run := testcluster.Measure(b, binary, "preview", "--kubeconfig", kubeconfig, "--qps", "100000",
			"-n", "fleet", path)
		after := f.replay(b, calls)
		want := fmt.Sprintf("rolls: 0 control-plane and %d worker Machines would be replaced in %d Clusters.\n",
			2*clusters, clusters)
		if !strings.HasPrefix(run.Stdout, want) {
			b.Fatalf("the report does not start with %s%.2000s", want, run.Stdout)
		}
		b.ReportMetric(float64(len(calls)), "calls")
		b.ReportMetric(before.Seconds(), "s-bare-before")
		b.ReportMetric(after.Seconds(), "s-bare-after")
		b.ReportMetric(run.Wall.Seconds(), "s-preview")
		b.ReportMetric(run.CPU.Seconds(), "s-preview-cpu")
		b.ReportMetric(2*run.Wall.Seconds()/(before+after).Seconds(), "preview/bare")
		b.ReportMetric(run.PeakMB, "peak-MB")
	}
}

// call is a request that can be sent again.
type call struct {
	*http.Request
	body []byte
}

// record returns the requests of a preview. All but a few are those of Cluster API's topology reconciler.
func (f fleet) record(b *testing.B, files manifest) (calls []call) {
	var mutex sync.Mutex
	config := observed(f.Config, func(r *http.Request, body []byte) {
		mutex.Lock()
		defer mutex.Unlock()
		calls = append(calls, call{r.Clone(b.Context()), body})
	})
	f.previewWith(b, config, preview.Options{}, files)
	return calls
}

func (f fleet) replay(b *testing.B, calls []call) time.Duration {
	client, err := rest.HTTPClientFor(f.Config)
	must(b, err)
	start := time.Now()
	var workers errgroup.Group
	workers.SetLimit(concurrency)
	for _, c := range calls {
		workers.Go(func() error {
			request, err := http.NewRequestWithContext(b.Context(), c.Method, c.URL.String(), bytes.NewReader(c.body))
			if err != nil {
				return err
			}
			request.Header = c.Header
			response, err := client.Do(request)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if response.StatusCode >= http.StatusBadRequest && response.StatusCode != http.StatusNotFound {
				return fmt.Errorf("%s %s: %s", c.Method, c.URL, response.Status)
			}
			_, err = io.Copy(io.Discard, response.Body)
			return err
		})
	}
	must(b, workers.Wait())
	return time.Since(start)
}
