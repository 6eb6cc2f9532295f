package preview_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/cluster-api/feature"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capi-migrate/capi-migrate/internal/command/preview"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/apply"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/view"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testcluster"
)

// TestPreview shares one API server among its parts.
func TestPreview(t *testing.T) {
	c := testcluster.Start(t)
	c.InstallOld(t)
	t.Run("before the upgrade", func(t *testing.T) {
		f := fleet{&management{Cluster: c}, "default"}
		f.preview(t, fixture(t, "clusters")).expect(t, preview.Unknown,
			"does not serve Cluster at cluster.x-k8s.io/v1beta2")
	})
	m := upgrade(t, c)
	for name, test := range map[string]func(*testing.T, *management){
		"plain": testPlainCluster, "class": testClass, "appliers": testAppliers, "providers": testProviders,
		"unknown": testUnknown, "secrets": testSecrets, "external": testExternalPatch,
		"applied": testPredictionsComeTrue,
	} {
		t.Run(name, func(t *testing.T) { test(t, m) })
	}
}

// edit changes a live object as another field manager.
func (f fleet) edit(t *testing.T, id, manager, patch string) {
	t.Helper()
	object := &unstructured.Unstructured{Object: f.snapshot(t)[id]}
	must(t, f.Client.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch)),
		client.FieldOwner(manager)))
}

func testPlainCluster(t *testing.T, m *management) {
	f, original := m.newFleet(t, "plain"), fixture(t, "plain")
	f.preview(t, original).expect(t, preview.InPlace,
		"Cluster plain/plain: new", "New:\n  Cluster plain/plain  [fleet.yaml:1]")
	f.install(t, original)
	files := converted(t, original)

	f.preview(t, original).expect(t, preview.NoChange, "6 objects would not change", "converted in memory")
	f.preview(t, files.with(t, controlPlane, swap(apiServerArgs), set("/spec/replicas", "5"))).expect(t, preview.Rolls,
		"Cluster plain/plain: rolls 3 control-plane and 0 worker Machines",
		`order ["profiling","v"] -> ["v","profiling"]`, "in place]\n      3 -> 5")
	f.preview(t, newTemplate.make(t, files)).expect(t, preview.Rolls,
		"0 control-plane and 4 worker Machines", "TestMachineTemplate spec.template.spec.cpus", "2 -> 16")
	f.preview(t, files.with(t, deployment, set("/spec/template/spec/infrastructureRef/name", "typo"))).
		expect(t, preview.Rolls, "TestMachineTemplate plain/typo, which is neither in the files nor in the cluster")
	f.preview(t, files.with(t, deployment, set("/spec/rollout", "{after: '2999-01-01T00:00:00Z'}"))).
		expect(t, preview.Rolls, "4 worker Machines")
	f.preview(t, files.with(t, controlPlane, set(kubeadm+"/initConfiguration", "{skipPhases: [addon/kube-proxy]}"))).
		expect(t, preview.Rolls, "1 control-plane and")
	f.preview(t, files.with(t, deployment, set("/spec/replica", "1"))).expect(t, preview.Refused, ".spec.replica")

	f.preview(t, files.with(t, deployment, set("/metadata/resourceVersion", "'1'"))).
		expect(t, preview.Refused, "resourceVersion")
	f.preview(t, files.with(t, "Cluster/plain", set("/spec/controlPlaneRef/name", "other"))).
		expect(t, preview.Unknown, "another control plane")

	t.Run("mistyped", func(t *testing.T) {
		for right, wrong := range map[string]string{
			"apiVersion: controlplane":              "apiversion: controlplane",
			"controlplane.cluster.x-k8s.io/v1beta2": "controlplane.cluster.x-k8s.io",
			"apiVersion: cluster.x-k8s.io/v1beta2":  "apiVersion: cluster.k8s.io/v1beta2",
		} {
			f.preview(t, strings.Replace(files.String(), right, wrong, 1)).expect(t, preview.Unknown)
		}
		f.preview(t, files.with(t, controlPlane, remove("/metadata"))).expect(t, preview.Unknown, "it has no name")
	})
	t.Run("on delete", func(t *testing.T) {
		f := m.newFleet(t, "on-delete")
		strategy := func(name string) manifest {
			return files.with(t, deployment, set("/spec/rollout", "{strategy: {type: "+name+"}}"))
		}
		f.install(t, strategy("OnDelete").String())
		f.preview(t, strategy("RollingUpdate")).expect(t, preview.Unknown, "not up to date are replaced")
		f.preview(t, newTemplate.make(t, strategy("OnDelete"))).expect(t, preview.Rolls, "only when it is deleted")
	})
	t.Run("drift", func(t *testing.T) {
		f.preview(t, strings.Replace(original, "[sync]", "[reboot]", 1)).expect(t, preview.Rolls,
			"postKubeadmCommands[0]  [fleet.yaml:36, drift]\n      \"sync\" -> \"reboot\"")
	})
	t.Run("paused", func(t *testing.T) {
		f.edit(t, "Cluster/plain", "operator", `{"spec": {"paused": true}}`)
		f.preview(t, files.with(t, controlPlane, swap(apiServerArgs))).expect(t, preview.Rolls, "when it is resumed")
		f.preview(t, files.with(t, "Cluster/plain", set("/spec/paused", "false"))).
			expect(t, preview.Unknown, "has changes waiting")
	})
}

func testClass(t *testing.T, m *management) {
	f, other := m.newFleet(t, "class"), m.newFleet(t, "tenant")
	original := fixture(t, "class", "clusters")
	f.preview(t, original).expect(t, preview.InPlace, "Cluster class/small: new")
	f.install(t, original)
	files := converted(t, original)
	other.install(t, files.with(t, "Cluster/small", set("/spec/topology/classRef/namespace", "class"))[5:6].String())
	other.edit(t, "Cluster/small", "operator", `{"spec": {"paused": true}}`)

	f.preview(t, original).expect(t, preview.InPlace, "templateRef.apiVersion  [fleet.yaml:38, conversion]")
	bigger := strings.Replace(fixture(t, "class"), "cpus: 2", "cpus: 8", 1)
	r := f.preview(t, bigger)
	r.expect(t, preview.Rolls, "5 control-plane and 10 worker Machines would be replaced in 3 Clusters",
		"Cluster tenant/small: rolls 1 control-plane and 2 worker Machines when it is resumed",
		"TestMachineTemplate spec.template.spec.cpus  [fleet.yaml:9, drift]\n      2 -> 8")
	if r.Clusters[0].Name != "large" {
		t.Errorf("the worst Cluster is not first, but %s", r.Clusters[0].Name)
	}
	var comment bytes.Buffer
	must(t, view.Markdown(&comment, r.Report(), output.Options{}))
	if row := "| `class/large` | rolls | 3 | 6 |"; !strings.Contains(comment.String(), row) {
		t.Errorf("the comment lacks %s:\n%s", row, &comment)
	}

	f.preview(t, newVariable.make(t, files)).expect(t, preview.Rolls, "3 control-plane and 0 worker Machines would")
	f.preview(t, newVariable.make(t, files).with(t, "Cluster/large", set("/spec/topology/variables/1/value", "7"))).
		expect(t, preview.Refused, "zone")
	f.preview(t, newVariable.make(t, files).with(t, "Cluster/large", set("/spec/topology/controlPlane/replica", "1"))).
		expect(t, preview.Refused, "replica")
	f.preview(t, newVariable.make(t, files)[5:]).expect(t, preview.Refused, "zone")
	f.preview(t, brokenPatch.make(t, files)[:5]).expect(t, preview.Refused, "its topology would stop reconciling")
	f.preview(t, files.with(t, class, set("/spec/infrastructure/templateRef/name", "typo"))).
		expect(t, preview.Refused, "typo")
	f.preview(t, files.with(t, "Cluster/large", set("/spec/topology/version", "v1.34.0"))).
		expect(t, preview.Rolls, "3 control-plane and 6 worker Machines would be replaced in 1 Cluster")

	t.Run("move to a new class", func(t *testing.T) {
		next := files.with(t, class, set("/metadata/name", "next"), remove("/spec/patches")).
			with(t, "Cluster/small", set("/spec/topology/classRef/name", "next"))
		f.preview(t, next).expect(t, preview.Rolls,
			"0 control-plane and 2 worker Machines would be replaced in 1 Cluster")
	})
	t.Run("least rights", func(t *testing.T) {
		role, err := os.ReadFile("../../../deploy/rbac-preview.yaml")
		must(t, err)
		f.MustApply(t, gitops, string(role))
		config := rest.CopyConfig(f.Config)
		config.Impersonate.UserName = "system:serviceaccount:capi-migrate:preview"
		testcluster.Eventually(t, func() error {
			if r := f.previewWith(t, config, preview.Options{}, bigger); strings.Contains(r.text, "forbidden") {
				return fmt.Errorf("%s", r.text)
			}
			return nil
		})
		f.previewWith(t, config, preview.Options{}, bigger).expect(t, preview.Rolls, "in 3 Clusters.\n")
	})
	t.Run("during an upgrade", func(t *testing.T) {
		f.edit(t, "Cluster/small", "operator", `{"spec": {"topology": {"version": "v1.34.0"}}}`)
		must(t, f.topology.ReconcileCluster(t, f.namespace, "small"))
		f.edit(t, "Cluster/small", "operator", `{"spec": {"topology": {"workers": {"machineDeployments": [
			{"class": "worker",
			"name": "main", "metadata": {"annotations": {"topology.cluster.x-k8s.io/defer-upgrade": ""}}}]}}}}`)
		f.preview(t, files[:5]).expect(t, preview.Unknown, "holds back changes to MachineDeployment class/small-main")
	})
}

func testExternalPatch(t *testing.T, m *management) {
	f := m.newFleet(t, "external")
	files := converted(t, fixture(t, "class")).with(t, class, set("/metadata/namespace", f.namespace),
		set("/spec/patches/-", "{name: x, external: {generatePatchesExtension: a.b}}"))
	f.install(t, files[:4].String())
	// The webhook in this process shares its gates with the reconcilers, which have no extension to call.
	must(t, feature.MutableGates.Set("RuntimeSDK=true"))
	f.MustApply(t, gitops, files[4:].String())
	must(t, feature.MutableGates.Set("RuntimeSDK=false"))
	must(t, f.topology.ReconcileClasses(t, f.namespace))
	f.MustApply(t, gitops,
		converted(t, fixture(t, "clusters")).
			with(t, "Cluster/small", set("/metadata/namespace", f.namespace))[:1].String())

	f.preview(t, files[:4]).expect(t, preview.NoChange)
	f.preview(t, files.with(t, "TestMachineTemplate/standard", set("/spec/template/spec/cpus", "8"))[:4]).
		expect(t, preview.Unknown,
			"Cluster external/small: unknown", "the patch x of ClusterClass external/standard is external")
}

func testAppliers(t *testing.T, m *management) {
	f := m.newFleet(t, "appliers")
	files := converted(t, fixture(t, "plain"))
	f.install(t, files.String())
	dropped := files.with(t, deployment, remove("/spec/template/spec/failureDomain"))
	as := func(opts apply.Options) preview.Options { return preview.Options{Options: opts} }

	f.preview(t, dropped).expect(t, preview.Rolls, gitops+" (server-side)", `"west-1" -> (none)`)
	f.previewWith(t, f.Config, as(apply.Options{FieldManager: "other"}), dropped).expect(t, preview.NoChange)

	scaled := files.with(t, deployment, set("/spec/replicas", "9"))
	f.previewWith(t, f.Config, as(apply.Options{FieldManager: "kubectl"}), scaled).
		expect(t, preview.Refused, "conflict", "--force-conflicts")
	f.previewWith(t, f.Config, as(apply.Options{FieldManager: "kubectl", ForceConflicts: true}), scaled).
		expect(t, preview.InPlace)

	f.edit(t, deployment, gitops, `{"metadata": {"labels": {
		"kustomize.toolkit.fluxcd.io/name": "fleet", "kustomize.toolkit.fluxcd.io/namespace": "flux-system"}}}`)
	f.preview(t, files).expect(t, preview.NoChange, "Flux Kustomization flux-system/fleet are not applied")

	f.edit(t, controlPlane, "kubectl-edit", `{"spec": {"kubeadmConfigSpec": {"bootCommands": ["date"]}}}`)
	f.preview(t, files).expect(t, preview.Unknown, "Flux removes fields", "bootCommands")

	f.edit(t, controlPlane, "nobody", `{"metadata": {"managedFields": [{}]}}`)
	f.preview(t, files).expect(t, preview.Unknown, "managedFields do not say", "bootCommands")
}

func testProviders(t *testing.T, m *management) {
	const text = `
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: hosted}
spec:
  controlPlaneRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: TestCluster, name: hosted}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: TestCluster
metadata: {name: hosted}
spec: {tier: free}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: pool}
spec:
  clusterName: hosted
  replicas: 7
  template:
    spec:
      clusterName: hosted
      version: v1.33.0
      bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfig, name: pool}}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: TestMachinePool, name: pool}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata: {name: pool}
spec: {preKubeadmCommands: [date]}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: TestMachinePool
metadata: {name: pool}
spec: {image: one}
`
	f, files := m.newFleet(t, "providers"), converted(t, text)
	f.install(t, text)
	f.preview(t, files.with(t, "TestCluster/hosted", set("/spec/tier", "paid"))).
		expect(t, preview.Unknown, "Cluster providers/hosted: unknown", "replace Machines: spec.tier")
	f.preview(t, files.with(t, "TestMachinePool/pool", set("/spec/image", "two"))).
		expect(t, preview.Unknown, "the MachinePool's Machines: spec.image")
	f.preview(t, files.with(t, "KubeadmConfig/pool", set("/spec/preKubeadmCommands/0", "id")).
		with(t, "MachinePool/pool", set("/spec/template/spec/version", "v1.33.1"))).
		expect(t, preview.Rolls, "0 control-plane and 7 worker Machines would")
}

func testUnknown(t *testing.T, m *management) {
	f := m.newFleet(t, "unknown")
	original := strings.Replace(fixture(t, "plain"), "[sync]", `["echo ${HOSTNAME}"]`, 1)
	f.install(t, original)
	f.preview(t, original).expect(t, preview.NoChange)

	template := strings.Replace(original, "region: west", "region: '${REGION:=west}'", 1)
	f.preview(t, template).expect(t, preview.Unknown, "not substituted: ${REGION}")
	f.previewWith(t, f.Config, preview.Options{NoSubstitution: true}, template).expect(t, preview.InPlace)
	f.preview(t, "").expect(t, preview.Unknown, "the input has no object")
	f.preview(t, original+"---\nkind: [").expect(t, preview.Unknown, "not valid YAML")
	f.preview(t, original+"---\n"+strings.Replace(original, "cpus: 2", "cpus: 3", 1)).
		expect(t, preview.Unknown, "with other content")
	fleet{m, "absent"}.preview(t, original).expect(t, preview.Unknown, "before its namespace exists")

	stranger, err := clientcmd.BuildConfigFromFlags("", f.Kubeconfig(t, "stranger"))
	must(t, err)
	f.previewWith(t, stranger, preview.Options{}, original).expect(t, preview.Unknown, "forbidden", "rbac-preview.yaml")
	f.MustApply(t, gitops, `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reader}
rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader}
subjects: [{kind: User, name: stranger}]`)
	testcluster.Eventually(t, func() error {
		r := f.previewWith(t, stranger, preview.Options{}, original)
		if r.Verdict != preview.Unknown || !strings.Contains(r.text, "cannot patch") {
			return fmt.Errorf("%s", r.text)
		}
		return nil
	})

	f.AdmissionDown.Store(true)
	f.preview(t, original).expect(t, preview.Unknown, "failed calling webhook")
	f.AdmissionDown.Store(false)
	f.ConversionDown.Store(true)
	f.preview(t, original).expect(t, preview.Unknown, "conversion webhook")
	f.ConversionDown.Store(false)
}

func testSecrets(t *testing.T, m *management) {
	f, original := m.newFleet(t, "secrets"), fixture(t, "plain")
	f.install(t, original)
	config := observed(f.Config, func(r *http.Request, body []byte) {
		if bytes.Contains(body, []byte("in-a-secret")) || strings.HasPrefix(r.URL.Path, "/api/") {
			t.Errorf("sent %s %s", r.Method, r.URL)
		}
	})
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: in-a-secret}}"
	files := converted(t, original+"---\n"+secret).
		with(t, controlPlane, set(kubeadm+"/files/0/content", "second-greeting"),
			set(kubeadm+"/users", "[{name: admin, passwd: swordfish}]"),
			set(kubeadm+"/preKubeadmCommands/-", "register --token=opensesame"))
	r := f.previewWith(t, config, preview.Options{}, files)
	r.expect(t, preview.Rolls, "files[0].content", "Skipped 1 object")
	var all bytes.Buffer
	for _, write := range []output.Writer{view.Text, view.Markdown, output.JSON, output.SARIF} {
		must(t, write(&all, r.Report(), output.Options{Verbose: true}))
	}
	secrets := []string{"in-a-secret", "greeting", "swordfish", "opensesame"}
	if slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(all.String(), secret) }) {
		t.Errorf("a secret is printed:\n%s", &all)
	}
}
