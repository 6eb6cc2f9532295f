package preview_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/preview"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/change"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testcluster"
)

var seed = flag.Uint64("seed", 1, "chooses the random edits")

// tool is a real program that applies files.
type tool struct {
	name, program string
	args          []string
}

var tools = []tool{
	{"server-side", "kubectl", []string{"apply", "--server-side", "--force-conflicts", "--field-manager=" + gitops,
		"-f", "fleet.yaml"}},
	{"client-side", "kubectl", []string{"apply", "-f", "fleet.yaml"}},
	{"helm3", "helm3", []string{"upgrade", "--install", "fleet", "."}},
	{"helm4", "helm", []string{"upgrade", "--install", "fleet", "."}},
}

// edit is a change that a user might make to the converted fixtures. None depends on another.
type edit struct {
	name string
	make func(testing.TB, manifest) manifest
}

func patch(name, id string, operations ...string) edit {
	return edit{name, func(t testing.TB, m manifest) manifest { return m.with(t, id, operations...) }}
}

const (
	controlPlane         = "KubeadmControlPlane/plain"
	deployment           = "MachineDeployment/plain"
	class                = "ClusterClass/standard"
	controlPlaneTemplate = "KubeadmControlPlaneTemplate/standard"

	kubeadm        = "/spec/kubeadmConfigSpec"
	apiServerArgs  = kubeadm + "/clusterConfiguration/apiServer/extraArgs"
	kubeletArgs    = "/spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs"
	changeDefault  = "change a default"
	dropMovedField = "drop a field that has moved"

	machinePatch = `{name: %s, enabledIf: '%s', definitions: [{jsonPatches: [%s], selector: {kind: TestMachineTemplate,
		apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, matchResources: {controlPlane: true}}}]}`
)

var (
	newTemplate = edit{"name a new template", func(t testing.TB, m manifest) manifest {
		m = m.with(t, deployment, set("/spec/template/spec/infrastructureRef/name", "bigger"))
		return append(m, converted(t, `{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestMachineTemplate,
			metadata: {name: bigger}, spec: {template: {spec: {cpus: 16}}}}`)...)
	}}
	newControlPlaneTemplate = edit{"give a class reordered arguments", func(t testing.TB, m manifest) manifest {
		renamed := m.with(t, controlPlaneTemplate, set("/metadata/name", "next"), swap("/spec/template"+apiServerArgs))
		i := slices.IndexFunc(renamed, func(o capi.Object) bool { return o.Name() == "next" })
		return append(manifest{renamed[i]}, m.with(t, class, set("/spec/controlPlane/templateRef/name", "next"))...)
	}}
	newVariable = edit{"add a variable and use it", func(t testing.TB, m manifest) manifest {
		return m.with(t, class,
			set("/spec/variables/-", "{name: zone, required: false, schema: {openAPIV3Schema: {type: string}}}"),
			set("/spec/patches/-", fmt.Sprintf(machinePatch, "zone", "{{ if .zone }}true{{ end }}",
				"{op: add, path: /spec/template/spec/zone, valueFrom: {variable: zone}}")),
		).with(t, "Cluster/large", set("/spec/topology/variables/-", "{name: zone, value: north}"))
	}}
	brokenPatch = patch("patch a field that is not there", class, set("/spec/patches/-",
		fmt.Sprintf(machinePatch, "broken", "true", "{op: replace, path: /spec/template/spec/no/such, value: 1}")))

	edits = []edit{
		patch("reorder arguments", controlPlane, swap(apiServerArgs)),
		patch("change an argument", controlPlane,
			set(kubeadm+"/clusterConfiguration/scheduler/extraArgs/0/value", "'::'")),
		patch("drop commands", controlPlane, remove(kubeadm+"/postKubeadmCommands")),
		patch("set CoreDNS's version", controlPlane, set(kubeadm+"/clusterConfiguration/dns", "{imageTag: v1.12.0}")),
		patch(dropMovedField, controlPlane, remove("/spec/machineTemplate/spec/deletion")),
		patch("scale workers", deployment, set("/spec/replicas", "6")),
		patch("drop a label", deployment, remove("/spec/template/metadata/labels/rack")),
		patch("drop the failure domain", deployment, remove("/spec/template/spec/failureDomain")),
		patch("edit a bootstrap template", "KubeadmConfigTemplate/plain", set(kubeletArgs+"/0/value", "'200'")),
		patch("drop a provider's field", "TestCluster/plain", remove("/spec/bastion")),
		newTemplate,
		patch("reorder a class's kubelet arguments", "KubeadmConfigTemplate/standard", swap(kubeletArgs)),
		newControlPlaneTemplate,
		patch("edit a class's machine template", "TestMachineTemplate/standard", set("/spec/template/spec/cpus", "4")),
		patch("edit a class's cluster template", "TestClusterTemplate/standard",
			set("/spec/template/spec/region", "south")),
		patch(changeDefault, class, set("/spec/variables/0/schema/openAPIV3Schema/default", "40")),
		patch("add a variable with a default", class,
			set("/spec/variables/-",
				"{name: tier, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}")),
		patch("set a class's drain timeout", class,
			set("/spec/workers/machineDeployments/0/deletion", "{nodeDrainTimeoutSeconds: 30}")),
		newVariable,
		patch("change a variable", "Cluster/large", set("/spec/topology/variables/0/value", "200")),
		patch("change a variable that no patch uses", "Cluster/small", set("/spec/topology/variables/0/value", "data")),
		patch("scale a topology", "Cluster/small", set("/spec/topology/workers/machineDeployments/0/replicas", "3")),
		patch("drop a topology's workers", "Cluster/large", remove("/spec/topology/workers/machineDeployments/1")),
		patch("label a Cluster", "Cluster/small", set("/metadata/labels", "{owner: web}")),
	}
	refusals = []edit{
		brokenPatch,
		patch("edit an immutable template", controlPlaneTemplate, swap("/spec/template"+apiServerArgs)),
		patch("ask for an even control plane", controlPlane, set("/spec/replicas", "2")),
		patch("give a variable the wrong type", "Cluster/large", set("/spec/topology/variables/0/value", "many")),
		patch("require a variable", class,
			set("/spec/variables/-", "{name: owner, required: true, schema: {openAPIV3Schema: {type: string}}}")),
	}
)

// Each tool installs the old fixtures, and then takes the converted ones through rounds of random edits.
// The first round's apply is the one that changes versions, and the last round's must be refused.
func testPredictionsComeTrue(t *testing.T, m *management) {
	const rounds, editsInRound = 3, 4
	random := rand.New(rand.NewPCG(*seed, 0))
	var deck []edit
	for i, tool := range tools {
		if i%2 == 0 { // Two tools use up every edit.
			deck = slices.Clone(edits)
			random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		plan := slices.Collect(slices.Chunk(deck[:rounds*editsInRound], editsInRound))
		refusal := refusals[(i+int(*seed))%len(refusals)]
		for round, chosen := range plan {
			// Helm applies a Cluster before its class, so for Helm this edit is a refusal.
			at := slices.IndexFunc(chosen, func(e edit) bool { return e.name == newVariable.name })
			if at >= 0 && strings.HasPrefix(tool.name, "helm") {
				plan[round], refusal = slices.Delete(chosen, at, at+1), newVariable
			}
		}
		plan = append(plan, []edit{refusal})
		deck = deck[rounds*editsInRound:]
		t.Run(tool.name, func(t *testing.T) {
			f := m.newFleet(t, tool.name)
			apply := f.applier(t, tool)
			original := fixture(t, "class", "clusters", "plain")
			must(t, apply(original))
			must(t, f.reconcile(t))

			files, mayBeUnknown := converted(t, original), false
			for round, chosen := range plan {
				for _, e := range chosen {
					if tool.name == "helm3" && e.name == changeDefault {
						continue // Helm 3 does not send a Cluster's unchanged variables again. A three-way merge does.
					}
					t.Logf("round %d: %s", round, e.name)
					files = e.make(t, files)
					// Only Helm's release says whether its last manifest had the field at its new path.
					mayBeUnknown = mayBeUnknown || tool.name == "helm3" && e.name == dropMovedField
				}
				isRefused := f.predictThenApply(t, files, apply, mayBeUnknown)
				if isRefused != (round == rounds) {
					t.Fatalf("round %d: refused is %t", round, isRefused)
				}
			}
		})
	}
}

// applier returns a function that runs the tool once on a text.
func (f fleet) applier(t *testing.T, tool tool) func(text string) error {
	program, err := exec.LookPath(tool.program)
	if err != nil && os.Getenv("CI") == "" {
		t.Skipf("%s is not installed: `make test` gets it", tool.program)
	}
	must(t, err)
	kubeconfig, home, chart := f.Kubeconfig(t, tool.name, "system:masters"), t.TempDir(), t.TempDir()
	write := func(name, text string) { must(t, os.WriteFile(filepath.Join(chart, name), []byte(text), 0o600)) }
	must(t, os.Mkdir(filepath.Join(chart, "templates"), 0o700))
	write("Chart.yaml", "{apiVersion: v2, name: fleet, version: 1.0.0}")
	write("templates/fleet.yaml", `{{ .Files.Get "fleet.yaml" }}`)
	return func(text string) error {
		defer f.watchClasses(t)()
		write("fleet.yaml", text)
		args := slices.Concat(tool.args, []string{"--kubeconfig", kubeconfig, "-n", f.namespace})
		command := exec.CommandContext(t.Context(), program, args...)
		command.Dir, command.Env = chart, []string{"HOME=" + home}
		if out, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %s", tool.program, err, out)
		}
		return nil
	}
}

// predictThenApply compares a preview with two real applies: the verdict, the Clusters that roll, and every field.
func (f fleet) predictThenApply(t *testing.T, files manifest, apply func(string) error, mayBeUnknown bool) (
	isRefused bool) {
	t.Helper()
	before, owners := f.snapshot(t), f.owners(t)
	r := f.preview(t, files)
	t.Log("\n" + r.text)
	if diff := cmp.Diff(before, f.snapshot(t)); diff != "" {
		t.Fatalf("the preview wrote:\n%s", diff)
	}
	err := apply(files.String())
	if err == nil {
		err = apply(files.String())
	}
	if err == nil {
		err = f.reconcile(t)
	}
	if err != nil {
		if r.Verdict != preview.Refused {
			t.Errorf("the verdict is %s, but: %v", r.Verdict, err)
		}
		return true
	}

	happened, predicted := changedFields(before, f.snapshot(t)), map[string][]string{}
	for _, o := range r.Objects {
		id := o.Kind + "/" + o.Name
		for _, c := range o.Changes {
			if c.Template == "" {
				predicted[id] = slices.Compact(slices.Sorted(slices.Values(append(predicted[id], c.Field))))
			}
		}
		if mayBeUnknown && id == controlPlane && strings.Contains(o.Reason, "Helm's release") {
			delete(happened, id)
			delete(predicted, id)
		} else if o.Outcome == preview.Unknown || o.Outcome == preview.Refused {
			t.Errorf("%s is %s: %s", id, o.Outcome, o.Reason)
		}
	}
	if diff := cmp.Diff(happened, predicted); diff != "" {
		t.Errorf("changed fields (-happened +predicted):\n%s", diff)
	}
	rolled, predictedToRoll := map[string]int{}, map[string]int{}
	for name, now := range f.owners(t) {
		for range now.Rollouts(owners[name]) {
			rolled[name]++
		}
	}
	for _, o := range r.Objects {
		if o.Outcome == preview.Rolls {
			predictedToRoll[o.Clusters[0]]++
		}
	}
	if !maps.Equal(rolled, predictedToRoll) || len(rolled) > 0 != (r.Verdict == preview.Rolls) {
		t.Errorf("owners that roll: %v; predicted %v with the verdict %s", rolled, predictedToRoll, r.Verdict)
	}
	return false
}

func (f fleet) owners(t *testing.T) map[string]testcluster.Owners {
	all := map[string]testcluster.Owners{}
	for _, cluster := range f.list(t, "cluster.x-k8s.io/v1beta2", "Cluster") {
		all[cluster.Name()] = f.topology.Owners(t, f.namespace, cluster.Name())
	}
	return all
}

func changedFields(before, after map[string]capi.Object) map[string][]string {
	fields := map[string][]string{}
	for id, was := range before {
		if after[id] == nil {
			continue
		}
		for _, c := range change.Between(was, after[id]) {
			fields[id] = slices.Compact(slices.Sorted(slices.Values(append(fields[id], c.Path.String()))))
		}
	}
	return fields
}
