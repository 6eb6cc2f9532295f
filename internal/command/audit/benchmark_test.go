package audit_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/storage"
	"github.com/capi-migrate/capi-migrate/internal/command/kube"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testcluster"
)

const (
	machines    = 2000
	concurrency = 8 // the command's default
)

// BenchmarkAudit runs the command on Machines that are stored as v1beta1 on an upgraded server, and
// compares it with the API calls that it needs, sent before and after it with the replies thrown away.
func BenchmarkAudit(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "capi-migrate")
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", binary, "../../../cmd/capi-migrate").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	s := startServer(b)
	s.InstallOld(b)
	s.createMachines(b)
	s.Upgrade(b)
	kubeconfig := s.Kubeconfig(b, "admin", "system:masters")
	calls := s.bareCalls(b)

	for b.Loop() {
		before := calls()
		took, peak := runAudit(b, binary, kubeconfig)
		after := calls()
		b.ReportMetric(before.Seconds(), "s-bare-before")
		b.ReportMetric(after.Seconds(), "s-bare-after")
		b.ReportMetric(took.Seconds(), "s-audit")
		b.ReportMetric(2*took.Seconds()/(before+after).Seconds(), "audit/bare")
		b.ReportMetric(peak, "peak-MB")
	}
}

func (s server) createMachines(b *testing.B) {
	s.MustApply(b, gitops, "{apiVersion: v1, kind: Namespace, metadata: {name: fleet}}")
	var conditions []string
	for name := range strings.FieldsSeq("Available Ready UpToDate BootstrapConfigReady InfrastructureReady NodeReady NodeHealthy HealthCheckSucceeded Deleting Paused") {
		conditions = append(conditions, fmt.Sprintf(`{type: %s, status: "%s", reason: %[1]s, message: "", observedGeneration: 1, lastTransitionTime: "2026-01-01T00:00:00Z"}`,
			name, map[bool]string{true: "False", false: "True"}[name == "Deleting" || name == "Paused"]))
	}
	var workers errgroup.Group
	workers.SetLimit(concurrency)
	for i := range machines {
		workers.Go(func() error {
			machine := &unstructured.Unstructured{}
			err := yaml.Unmarshal(fmt.Appendf(nil, `
apiVersion: cluster.x-k8s.io/v1beta1
kind: Machine
metadata: {name: m%[1]d, namespace: fleet, labels: {cluster.x-k8s.io/cluster-name: c%[2]d}}
spec:
  clusterName: c%[2]d
  version: v1.33.0
  nodeDeletionTimeout: 10s
  bootstrap: {configRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfig, name: m%[1]d}}
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestMachine, name: m%[1]d}
status: {phase: Running, observedGeneration: 1, nodeRef: {name: m%[1]d}, v1beta2: {conditions: [%[3]s]}}`, i, i/4, strings.Join(conditions, ", ")), machine)
			if err != nil {
				return err
			}
			if err := s.Client.Apply(b.Context(), client.ApplyConfigurationFromUnstructured(machine.DeepCopy()), client.FieldOwner("capi-machineset")); err != nil {
				return err
			}
			return s.Client.Status().Patch(b.Context(), machine, client.Merge)
		})
	}
	must(b, workers.Wait())
}

// bareCalls returns a function that lists the Machines at both versions and sends each its two patches.
func (s server) bareCalls(b *testing.B) func() time.Duration {
	httpClient, err := rest.HTTPClientFor(s.Config)
	must(b, err)
	send := func(method, path, contentType string, body []byte, reply io.Writer) error {
		request, err := http.NewRequestWithContext(b.Context(), method, strings.TrimSuffix(s.Config.Host, "/")+"/apis/cluster.x-k8s.io/"+path, bytes.NewReader(body))
		if err != nil {
			return err
		}
		request.Header.Set("Content-Type", contentType)
		response, err := httpClient.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s %s: %s", method, path, response.Status)
		}
		_, err = io.Copy(reply, response.Body)
		return err
	}
	// list decodes the items only if they are wanted.
	list := func(version string, items *[]capi.Object) error {
		for token := ""; ; {
			var reply bytes.Buffer
			var page struct{ Metadata struct{ Continue string } }
			var whole struct{ Items []capi.Object }
			err := send(http.MethodGet, fmt.Sprintf("%s/machines?limit=%d&continue=%s", version, kube.PageSize, token), "", nil, &reply)
			if err := errors.Join(err, json.Unmarshal(reply.Bytes(), &page)); err != nil {
				return err
			}
			if items != nil {
				must(b, json.Unmarshal(reply.Bytes(), &whole))
				*items = append(*items, whole.Items...)
			}
			if token = page.Metadata.Continue; token == "" {
				return nil
			}
		}
	}
	var all []capi.Object
	must(b, list(capi.V1Beta2, &all))
	calls := []func() error{func() error { return list(capi.V1Beta1, nil) }, func() error { return list(capi.V1Beta2, nil) }}
	kind := &fleet.Kind{GroupKind: fleet.ObjectOf(all[0]).GroupKind, HasStatus: true,
		Target: capi.V1Beta2, Served: []string{capi.V1Beta1, capi.V1Beta2}}
	for _, machine := range all {
		for _, step := range storage.Steps {
			patch := step.Patch(&fleet.Fleet{}, kind, machine)
			path := strings.TrimSuffix("v1beta2/namespaces/fleet/machines/"+machine.Name()+"/"+patch.Subresource, "/") + "?dryRun=All"
			calls = append(calls, func() error { return send(http.MethodPatch, path, string(patch.Type), patch.Body, io.Discard) })
		}
	}
	return func() time.Duration {
		start := time.Now()
		var workers errgroup.Group
		workers.SetLimit(concurrency)
		for _, call := range calls {
			workers.Go(call)
		}
		must(b, workers.Wait())
		return time.Since(start)
	}
}

// runAudit returns the command's time and its peak memory in MB.
func runAudit(b *testing.B, binary, kubeconfig string) (time.Duration, float64) {
	// The bare calls have no rate limit either.
	run := testcluster.Measure(b, binary, "audit", "--kubeconfig", kubeconfig, "--qps", "100000", "-o", "json")
	if want := fmt.Sprintf(`"dryRunsPassed": %d`, machines); !strings.Contains(run.Stdout, want) {
		b.Fatalf("the report lacks %s:\n%.2000s", want, run.Stdout)
	}
	b.ReportMetric(run.CPU.Seconds(), "s-audit-cpu")
	return run.Wall, run.PeakMB
}
