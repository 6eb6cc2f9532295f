package preview_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/kube"
	"github.com/capi-migrate/capi-migrate/internal/command/preview"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/source"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/view"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testcluster"
)

const gitops = "kustomize-controller"

var providerKinds = []string{"TestCluster", "TestClusterTemplate", "TestMachineTemplate", "TestMachinePool"}

// management is a real API server with Cluster API's webhooks and reconcilers.
type management struct {
	*testcluster.Cluster
	topology *testcluster.Topology
}

func upgrade(t testing.TB, c *testcluster.Cluster) *management {
	c.InstallProvider(t, capi.V1Beta2, providerKinds...)
	c.Upgrade(t)
	return &management{c, c.NewTopology(t)}
}

// fleet is one namespace.
type fleet struct {
	*management
	namespace string
}

func (m *management) newFleet(t testing.TB, namespace string) fleet {
	must(t, m.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}))
	return fleet{m, namespace}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fixture(t testing.TB, names ...string) string {
	t.Helper()
	var texts []string
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join("testdata", name+".yaml"))
		must(t, err)
		texts = append(texts, string(data))
	}
	return strings.Join(texts, "---\n")
}

// manifest is some objects that a test edits.
type manifest []capi.Object

func read(t testing.TB, text string) source.Input {
	t.Helper()
	in, err := source.Read(t.Context(), providers.Builtin(), "fleet.yaml", strings.NewReader(text))
	must(t, err)
	return in
}

func manifestOf(objects []source.Object) (m manifest) {
	for _, o := range objects {
		m = append(m, o.Object)
	}
	return m
}

func converted(t testing.TB, text string) manifest { return manifestOf(read(t, text).Objects) }

// with applies JSON patch operations, written in YAML, to the object "Kind/name".
func (m manifest) with(t testing.TB, id string, operations ...string) manifest {
	t.Helper()
	i := slices.IndexFunc(m, func(o capi.Object) bool { return o.Kind()+"/"+o.Name() == id })
	text, err := yaml.YAMLToJSON([]byte("[" + strings.Join(operations, ",") + "]"))
	must(t, err)
	patch, err := jsonpatch.DecodePatch(text)
	must(t, err)
	data, err := json.Marshal(m[i])
	must(t, err)
	data, err = patch.Apply(data)
	must(t, err)
	m = slices.Clone(m)
	m[i] = nil
	must(t, json.Unmarshal(data, &m[i]))
	return m
}

func set(path, value string) string {
	return fmt.Sprintf("{op: add, path: %q, value: %s}", path, value)
}

func remove(path string) string { return fmt.Sprintf("{op: remove, path: %q}", path) }

// swap exchanges the first two items of a list.
func swap(path string) string { return fmt.Sprintf("{op: move, from: %s/1, path: %[1]s/0}", path) }

func (m manifest) String() string {
	var texts []string
	for _, o := range m {
		data, err := yaml.Marshal(o)
		if err != nil {
			panic(err)
		}
		texts = append(texts, string(data))
	}
	return strings.Join(texts, "---\n")
}

// install applies a text as it is written, in the way of a GitOps controller, and reconciles it.
func (f fleet) install(t testing.TB, text string) {
	t.Helper()
	in := read(t, text)
	if in.Originals == nil {
		in.Originals = in.Objects
	}
	for _, o := range manifestOf(in.Originals) {
		o.Child("metadata")["namespace"] = f.namespace
		f.MustApply(t, gitops, manifest{o}.String())
		if o.Kind() == "ClusterClass" {
			must(t, f.topology.ReconcileClasses(t, f.namespace))
		}
	}
	must(t, f.reconcile(t))
}

func (f fleet) list(t testing.TB, apiVersion, kind string) (objects []capi.Object) {
	t.Helper()
	list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": apiVersion, "kind": kind + "List"}}
	must(t, f.Client.List(t.Context(), list, client.InNamespace(f.namespace)))
	for _, item := range list.Items {
		objects = append(objects, item.Object)
	}
	return objects
}

// reconcile makes two passes, since a first server-side apply can hide a difference.
func (f fleet) reconcile(t testing.TB) error {
	t.Helper()
	if err := f.topology.ReconcileClasses(t, f.namespace); err != nil {
		return err
	}
	for _, cluster := range f.list(t, "cluster.x-k8s.io/v1beta2", "Cluster") {
		for pass := 0; pass < 2 && cluster.At("spec", "topology") != nil; pass++ {
			if err := f.topology.ReconcileCluster(t, f.namespace, cluster.Name()); err != nil {
				return err
			}
		}
	}
	return nil
}

// watchClasses reconciles classes while a tool applies, since the Cluster webhook waits for that.
func (f fleet) watchClasses(t testing.TB) (stop func()) {
	done := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(200 * time.Millisecond):
			}
			for _, class := range f.list(t, "cluster.x-k8s.io/v1beta2", "ClusterClass") {
				if class.At("metadata", "generation") != class.At("status", "observedGeneration") {
					_ = f.topology.ReconcileClasses(t, f.namespace) // The reconcile after the apply reports errors.
				}
			}
		}
	})
	return func() {
		close(done)
		watching.Wait()
	}
}

// snapshot returns the namespace's objects by "Kind/name".
func (f fleet) snapshot(t testing.TB) map[string]capi.Object {
	t.Helper()
	all := map[string]capi.Object{}
	for group, kinds := range map[string][]string{
		capi.CoreGroup:           {"Cluster", "ClusterClass", "MachineDeployment"},
		capi.ControlPlaneGroup:   {"KubeadmControlPlane", "KubeadmControlPlaneTemplate"},
		capi.BootstrapGroup:      {"KubeadmConfigTemplate"},
		capi.InfrastructureGroup: providerKinds,
	} {
		for _, kind := range kinds {
			for _, o := range f.list(t, group+"/v1beta2", kind) {
				all[kind+"/"+o.Name()] = o
			}
		}
	}
	return all
}

// result is a preview and its text.
type result struct {
	*preview.Result
	text string
}

func (f fleet) preview(t testing.TB, text any) result {
	t.Helper()
	return f.previewWith(t, f.Config, preview.Options{}, text)
}

func (f fleet) previewWith(t testing.TB, config *rest.Config, opts preview.Options, text any) result {
	t.Helper()
	c, err := kube.New(config)
	must(t, err)
	opts.Namespace, opts.Concurrency = f.namespace, 4
	r, err := preview.Run(t.Context(), c, providers.Builtin(), read(t, fmt.Sprint(text)), opts)
	must(t, err)
	var b bytes.Buffer
	must(t, view.Text(&b, r.Report(), output.Options{}))
	return result{r, b.String()}
}

// expect checks the verdict, whether it gates, and that the text has some phrases.
func (r result) expect(t testing.TB, verdict preview.Outcome, phrases ...string) {
	t.Helper()
	t.Log("\n" + r.text)
	if r.Verdict != verdict || !strings.HasPrefix(r.text, string(verdict)+": ") {
		t.Errorf("the verdict is %s, want %s", r.Verdict, verdict)
	}
	errors := output.Count(r.Report().Findings, "error")
	if isSafe := verdict == preview.NoChange || verdict == preview.InPlace; isSafe != (errors == 0) {
		t.Errorf("%s comes with %d errors", verdict, errors)
	}
	for _, phrase := range phrases {
		if !strings.Contains(r.text, phrase) {
			t.Errorf("the text lacks %q", phrase)
		}
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// observed returns a configuration whose requests are shown to a function.
func observed(config *rest.Config, observe func(r *http.Request, body []byte)) *rest.Config {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (_ *http.Response, err error) {
			var body []byte
			if r.Body != nil {
				body, err = io.ReadAll(r.Body)
				r.Body = io.NopCloser(bytes.NewReader(body))
			}
			if err != nil {
				return nil, err
			}
			observe(r, body)
			return next.RoundTrip(r)
		})
	})
	return config
}
