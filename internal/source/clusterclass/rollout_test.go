package clusterclass_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testcluster"
)

var fleets = flag.Int("fleets", 6, "how many random classes to convert under the topology reconciler")

const providerTemplates = `---
{apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: TestClusterTemplate, metadata: {name: other}, spec: {template: {spec: {a: b}}}}
---
{apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: TestMachineTemplate, metadata: {name: other}, spec: {template: {spec: {a: b}}}}
`

// fleet is a class and its Clusters in a namespace of their own.
type fleet struct {
	server    *testcluster.Cluster
	topology  *testcluster.Topology
	namespace string
	// owners holds the Clusters that reconciled at v1beta1.
	owners map[string]testcluster.Owners
}

func (f *fleet) apply(t *testing.T, stream string) error {
	t.Helper()
	var placed strings.Builder
	for _, o := range parse(stream) {
		o.Child("metadata")["namespace"] = f.namespace
		placed.WriteString("---\n" + string(must(yaml.Marshal(o))))
	}
	_, err := f.server.Apply(t, "gitops", placed.String())
	return err
}

func (f *fleet) applyClass(t *testing.T, stream string) error {
	t.Helper()
	if err := f.apply(t, stream+providerTemplates); err != nil {
		return err
	}
	return f.topology.ReconcileClasses(t, f.namespace)
}

// addCluster ignores a Cluster for which the class does not work.
func (f *fleet) addCluster(t *testing.T, name string, values map[string]any) {
	t.Helper()
	var variables []any
	for _, v := range parseVariables() {
		variables = append(variables, tree{"name": v.Text("name"), "value": values[v.Text("name")]})
	}
	workers := []any{tree{"class": "small", "name": "small"}, tree{"class": "large", "name": "large"}}
	topology := tree{"class": "random", "version": "v1.33.1", "variables": variables, "workers": tree{"machineDeployments": workers}}
	cluster := tree{"apiVersion": capi.CoreGroup + "/v1beta1", "kind": "Cluster", "metadata": tree{"name": name}, "spec": tree{"topology": topology}}
	if err := f.apply(t, string(must(yaml.Marshal(cluster)))); err != nil {
		t.Fatal(err)
	}
	if err := f.topology.ReconcileCluster(t, f.namespace, name); err != nil {
		t.Logf("%s/%s does not work at v1beta1: %.300v", f.namespace, name, err)
		return
	}
	f.owners[name] = f.topology.Owners(t, f.namespace, name)
}

// change applies a class twice, because the first server-side apply of another version hides differences.
// It returns the failures and rollouts, and how many owners of Machines it compared.
func (f *fleet) change(t *testing.T, stream string) (faults []string, compared int) {
	t.Helper()
	for range 2 {
		if err := f.applyClass(t, stream); err != nil {
			return []string{err.Error()}, 0
		}
	}
	for name, earlier := range f.owners {
		for range 2 {
			if err := f.topology.ReconcileCluster(t, f.namespace, name); err != nil {
				faults = append(faults, fmt.Sprintf("Cluster %s is stuck: %v", name, err))
			}
		}
		now := f.topology.Owners(t, f.namespace, name)
		faults, compared = append(faults, now.Rollouts(earlier)...), compared+earlier.Count()
	}
	return faults, compared
}

// TestNoRolloutUnderTheTopologyReconciler converts each class without its Clusters, so that the
// converter does not see their values.
func TestNoRolloutUnderTheTopologyReconciler(t *testing.T) {
	server := testcluster.Start(t)
	server.Upgrade(t)
	server.InstallProvider(t, capi.V1Beta1, "TestCluster", "TestClusterTemplate", "TestMachineTemplate")
	topology := server.NewTopology(t)
	newFleet := func(namespace string) *fleet {
		return &fleet{server, topology, namespace, map[string]testcluster.Owners{}}
	}

	t.Run("random classes", func(t *testing.T) {
		classes, clusters, compared, guarded := 0, 0, 0, 0
		for seed := uint64(0); classes < *fleets && seed < 4*uint64(*fleets); seed++ {
			g := generator{rand.New(rand.NewPCG(seed, 1))}
			before := g.class()
			result := convert(before)
			f := newFleet(fmt.Sprint("seed-", seed))
			if slices.ContainsFunc(result.Findings, excuses) {
				t.Logf("seed %d: %s", seed, result.Findings[slices.IndexFunc(result.Findings, excuses)].Message)
				continue
			}
			if err := f.applyClass(t, before); err != nil {
				t.Logf("seed %d is refused at v1beta1: %.300v", seed, err)
				continue
			}
			f.addCluster(t, "edge-1", g.variables(true))
			f.addCluster(t, "core-1", g.variables(false))
			faults, count := f.change(t, result.Text)
			if len(faults) > 0 {
				t.Errorf("seed %d: %s\n%s\n=====\n%s", seed, strings.Join(faults, "\n"), before, result.Text)
			}
			classes, clusters, compared = classes+1, clusters+len(f.owners), compared+count
			guarded += strings.Count(result.Text, "{{- if ") + strings.Count(result.Text, "enabledIf") -
				strings.Count(before, "{{- if ") - strings.Count(before, "enabledIf")
		}
		t.Logf("%d classes with %d new conditions, %d Clusters, %d owners of Machines compared", classes, guarded, clusters, compared)
		if classes < *fleets || clusters < classes || guarded == 0 {
			t.Error("too few were converted and compared")
		}
	})

	t.Run("without its guards a class rolls", func(t *testing.T) {
		before := controlClass()
		f := newFleet("control")
		if err := f.applyClass(t, before); err != nil {
			t.Fatal(err)
		}
		values := allVariables()[0]
		values["words"], values["a"] = []any{}, false
		f.addCluster(t, "edge-1", values)
		after := convert(before).Text
		if faults, compared := f.change(t, after); len(faults) > 0 || compared != 3 {
			t.Fatalf("with its guards: %d compared, %v", compared, faults)
		}
		unguarded := strings.NewReplacer("{{- if .a }}", "{{- if true }}", "{{- if .words }}", "{{- if true }}").Replace(after)
		faults, _ := f.change(t, unguarded)
		if got := strings.Join(faults, "\n"); strings.Count(got, "MachineDeployment ") != 2 || !strings.Contains(got, "KubeadmControlPlane ") {
			t.Errorf("want all three to roll, got %s", got)
		}
	})
}

// controlClass has patches that write `append: false` and `sshAuthorizedKeys: []` unless they are guarded.
func controlClass() string {
	parts := yamledit.Split(generator{rand.New(rand.NewPCG(0, 1))}.class())
	class := parse(parts[0].Text)[0]
	definition := func(group, kind string, match tree, path, template string) tree {
		return tree{
			"selector":    tree{"apiVersion": group + "/v1beta1", "kind": kind, "matchResources": match},
			"jsonPatches": []any{tree{"op": "add", "path": path, "valueFrom": tree{"template": template}}},
		}
	}
	class.Child("spec")["patches"] = []any{tree{"name": "control", "definitions": []any{
		definition(capi.ControlPlaneGroup, "KubeadmControlPlaneTemplate", tree{"controlPlane": true},
			filesAt, "- path: /control-plane\n  append: {{ .a }}\n"),
		definition(capi.BootstrapGroup, "KubeadmConfigTemplate", tree{"machineDeploymentClass": tree{"names": []any{"*"}}},
			"/spec/template/spec/users", "- name: root\n  sshAuthorizedKeys: {{ toJson .words }}\n"),
	}}}
	stream := string(must(yaml.Marshal(class)))
	for _, part := range parts[1:] {
		stream += part.Text
	}
	return stream
}
