package audit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/dump"
)

// auditText audits a dump that is written as the items of a list.
func auditText(t *testing.T, opts audit.Options, items ...string) outcome {
	t.Helper()
	objects, err := dump.Read("-", strings.NewReader(strings.Join(items, "\n")))
	must(t, err)
	result, err := audit.Dump("dump", objects, providers.Builtin(), opts)
	must(t, err)
	return outcome{result}
}

// The versions and status of a CRD at each point of its migration.
const (
	crdOld      = "[{name: v1beta1, served: true, storage: true}]}, status: {storedVersions: [v1beta1]}"
	crdPinned   = "[{name: v1beta1, served: true, storage: true}, {name: v1beta2, served: true}]}, status: {storedVersions: [v1beta1]}"
	crdPending  = "[{name: v1beta1, served: true}, {name: v1beta2, served: true, storage: true}]}, status: {storedVersions: [v1beta1, v1beta2]}"
	crdMigrated = "[{name: v1beta1, served: true}, {name: v1beta2, served: true, storage: true}]}, status: {storedVersions: [v1beta2]}"
)

// crdItem returns a CRD of generation 2. Observed is the generation that the migrator has finished, or "".
func crdItem(kind, group, labels, observed, state string) string {
	return fmt.Sprintf("- {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, "+
		"metadata: {name: crd, generation: 2, labels: {%s}, annotations: {crd-migration.cluster.x-k8s.io/observed-generation: %q}}, "+
		"spec: {group: %s, names: {kind: %s, plural: %ss}, versions: %s}",
		labels, observed, group, kind, strings.ToLower(kind), state)
}

func coreCRD(kind, observed, state string) string {
	return crdItem(kind, "cluster.x-k8s.io", "", observed, state)
}

func TestACRDThatIsLeftBehindBlocks(t *testing.T) {
	got := auditText(t, audit.Options{}, coreCRD("Cluster", "2", crdMigrated), coreCRD("Machine", "2", crdPinned),
		crdItem("KubeadmConfig", "bootstrap.cluster.x-k8s.io", "", "2", crdOld))
	got.wantVerdict(t, audit.Upgraded, audit.NotSafe)
	got.want(t, "stored-version",
		"error CustomResourceDefinition machines.cluster.x-k8s.io: storage version is still v1beta1",
		"error CustomResourceDefinition kubeadmconfigs.bootstrap.cluster.x-k8s.io: does not serve v1beta2")
	auditText(t, audit.Options{}, coreCRD("Cluster", "2", crdOld)).wantVerdict(t, audit.BeforeUpgrade, audit.Unchecked)
}

func TestAFalseClaimOfTheContractBlocks(t *testing.T) {
	const schema = "[{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: " +
		"{status: {type: object, properties: {ready: {type: boolean}}}}}}}]}, status: {storedVersions: [v1]}"
	for label, want := range map[string]audit.Verdict{"v1beta1": audit.Unchecked, "v1beta2": audit.NotSafe} {
		provider := crdItem("BoxCluster", "infrastructure.cluster.x-k8s.io", "cluster.x-k8s.io/"+label+": v1", "", schema)
		auditText(t, audit.Options{}, coreCRD("Cluster", "2", crdOld), provider).wantVerdict(t, audit.BeforeUpgrade, want)
	}
}

func TestGateOff(t *testing.T) {
	const pool = "- {apiVersion: cluster.x-k8s.io/v1beta2, kind: MachinePool, metadata: {name: p, namespace: a}}"
	for name, c := range map[string]struct {
		items []string
		want  bool
	}{
		"never marked":           {[]string{coreCRD("Cluster", "2", crdMigrated), coreCRD("MachinePool", "", crdPending)}, true},
		"turned off since":       {[]string{coreCRD("Cluster", "2", crdMigrated), coreCRD("MachinePool", "1", crdPending)}, true},
		"objects are left to do": {[]string{coreCRD("Cluster", "2", crdMigrated), coreCRD("MachinePool", "1", crdPending), pool}, false},
		"the migrator is busy":   {[]string{coreCRD("Cluster", "1", crdPending), coreCRD("MachinePool", "", crdPending)}, false},
		"finished":               {[]string{coreCRD("Cluster", "2", crdMigrated), coreCRD("MachinePool", "2", crdMigrated)}, false},
	} {
		crds := auditText(t, audit.Options{}, c.items...).CRDs
		if crds[0].GateOff || crds[1].GateOff != c.want {
			t.Errorf("%s: got %+v", name, crds)
		}
	}
	trimmed := auditText(t, audit.Options{}, coreCRD("Cluster", "2", crdMigrated),
		coreCRD("ClusterClass", "", crdMigrated), coreCRD("MachinePool", "1", crdMigrated))
	trimmed.wantVerdict(t, audit.Migrated, audit.Unchecked)
}

func TestWaitingForTheMigratorIsOneTask(t *testing.T) {
	got := auditText(t, audit.Options{}, coreCRD("Cluster", "1", crdPending), coreCRD("Machine", "1", crdMigrated),
		coreCRD("MachineSet", "", crdPending), coreCRD("MachinePool", "1", crdPending),
		crdItem("BoxMachine", "infrastructure.cluster.x-k8s.io", "", "1", crdPending))
	if tasks := got.Tasks(); len(tasks) != 1 || len(tasks[0]) != 5 {
		t.Errorf("got %v", tasks)
	}
}

func TestAProviderInAGroupOfItsOwn(t *testing.T) {
	got := auditText(t, audit.Options{}, coreCRD("Cluster", "2", crdMigrated),
		crdItem("Labelled", "a.example.com", "cluster.x-k8s.io/v1beta1: v1beta1", "", crdPending),
		crdItem("Used", "b.example.com", "", "", crdPending), crdItem("Unrelated", "b.example.com", "", "", crdPending),
		"- {apiVersion: b.example.com/v1beta2, kind: Used, metadata: {name: u, namespace: a}}",
		`- {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: c, namespace: a},
   spec: {controlPlaneRef: {apiGroup: b.example.com, kind: Used, name: u}}}`)
	const labelled, used = " CustomResourceDefinition labelleds.a.example.com", " CustomResourceDefinition useds.b.example.com"
	got.want(t, "stored-version", "error"+labelled, "error"+used)
	got.want(t, "old-provider-contract", "warning"+labelled+": v1beta1 contract only", "warning"+used+": without a label")
	got.wantProgress(t, "Used", "pending not-seen 1 ? 0 0")
}

func TestNextStep(t *testing.T) {
	const clusterctl = "- {apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3, kind: Provider, metadata: {name: %s}, type: %s, version: %s}"
	installed := func(release string) string {
		return fmt.Sprintf(clusterctl, "core", "CoreProvider", release) + "\n" + fmt.Sprintf(clusterctl, "box", "InfrastructureProvider", "v1.0.0")
	}
	const operator = "- {apiVersion: operator.cluster.x-k8s.io/v1alpha2, kind: CoreProvider, metadata: {name: core}, " +
		"spec: {version: v1.14.2}, status: {installedVersion: v1.12.1}}"
	const unserved = "v1.16 (v1beta1 not served)"
	for _, c := range []struct{ crd, record, want string }{
		{crdOld, "", "Cluster API v1.11 or later"},
		{crdOld, installed("v1.6.2"), "Cluster API v1.9, and audit again"},
		{crdOld, installed("v1.9.0"), "Cluster API v1.10, and audit again"},
		{crdOld, installed("v1.10.10"), "Cluster API v1.13.6 or a later patch release"},
		{crdMigrated, installed("v1.11.3"), "v1.14.2 or a later patch release, and from there to " + unserved},
		{crdMigrated, operator, "v1.15, and from there to " + unserved},
		{crdMigrated, installed("v1.13.0"), unserved},
		{crdMigrated, installed("v0.0.0-dev"), unserved},
	} {
		got := auditText(t, audit.Options{}, coreCRD("Cluster", "2", c.crd), c.record)
		if got.NextStep != "upgrade to "+c.want {
			t.Errorf("%s: got %q, want %q", got.Release, got.NextStep, c.want)
		}
		text := strings.Join(got.Lines(), "\n")
		for part, want := range map[string]bool{
			"three minor": true, "no way back": true, "v1.11.4": true, "kube-controller-manager": c.crd == crdMigrated,
		} {
			if strings.Contains(text, part) != want {
				t.Errorf("%s: want %q %t in\n%s", got.Release, part, want, text)
			}
		}
	}
}

func TestJoinWithoutControlPlane(t *testing.T) {
	config := func(name, label, join string) string {
		return fmt.Sprintf("- {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfig, "+
			"metadata: {name: %s, namespace: a, labels: {%s: ''}}, spec: {joinConfiguration: {%s}}}", name, label, join)
	}
	const controlPlane, joined = "cluster.x-k8s.io/control-plane", "discovery: {bootstrapToken: {token: a}}"
	got := auditText(t, audit.Options{}, config("lacks", controlPlane, joined), config("has", controlPlane, "controlPlane: {}, "+joined),
		config("first", controlPlane, "timeouts: {discoverySeconds: 1}"), config("worker", "role", joined))
	got.want(t, "join-without-control-plane", "warning KubeadmConfig a/lacks: releases from v1.12")
}

func TestAClassThatWillFail(t *testing.T) {
	got := auditText(t, audit.Options{}, read(t, "testdata/classes.yaml"))
	got.want(t, "class-will-fail",
		"error ClusterClass a/shared: KubeadmConfigTemplate worker will fail for Cluster verbose: ",
		"error ClusterClass a/family: ipFamily")
	got.want(t, "value-dropped", "warning KubeadmControlPlaneTemplate a/control-plane: value of Cluster verbose, which is not set")
	for _, f := range slices.Concat(got.of("class-will-fail"), got.of("value-dropped")) {
		if !f.Blocks {
			t.Errorf("does not block: %v", f)
		}
	}
}

func TestADependentBelongsToItsOwnersClusters(t *testing.T) {
	items := []string{
		`- {apiVersion: v1, kind: Secret, metadata: {name: token, namespace: a,
   ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta1, kind: Machine, name: m}]}}`,
		`- {apiVersion: v1, kind: ConfigMap, metadata: {name: shared, namespace: a, ownerReferences: [
   {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: other},
   {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: c}]}}`,
		"- {apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, metadata: {name: m, namespace: a}, spec: {clusterName: c}}",
	}
	auditText(t, audit.Options{Cluster: "c"}, items...).want(t, "old-owner-reference", "warning Secret a/token", "warning ConfigMap a/shared")
	whole := auditText(t, audit.Options{}, items...)
	got := map[string]string{}
	for _, f := range whole.of("old-owner-reference") {
		got[f.Object.Kind] = fmt.Sprint(whole.ClustersOf(f))
	}
	if diff := cmp.Diff(map[string]string{"Secret": "[a/c]", "ConfigMap": "[a/other a/c]"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAFindingHasTheClustersThatSelectIt(t *testing.T) {
	items := read(t, "testdata/classes.yaml")
	whole := auditText(t, audit.Options{}, items)
	for cluster, want := range map[string][]string{
		"quiet":   {"Cluster a/quiet", "ClusterClass a/shared", "KubeadmControlPlaneTemplate a/control-plane"},
		"verbose": {"Cluster a/verbose", "ClusterClass a/shared", "KubeadmControlPlaneTemplate a/control-plane"},
		"dual":    {"Cluster b/dual", "ClusterClass a/family"},
	} {
		var belong []string
		for _, f := range whole.Findings {
			for _, name := range whole.ClustersOf(f) {
				if name.Name == cluster {
					belong = append(belong, f.Object.String())
				}
			}
		}
		slices.Sort(belong)
		if diff := cmp.Diff(want, slices.Compact(belong)); diff != "" {
			t.Errorf("%s: %s", cluster, diff)
		}
		for _, f := range auditText(t, audit.Options{Cluster: cluster}, items).Findings {
			if f.Object.Name != "" && !slices.Contains(want, f.Object.String()) {
				t.Errorf("--cluster %s also selects %s", cluster, f.Object)
			}
		}
	}
}
