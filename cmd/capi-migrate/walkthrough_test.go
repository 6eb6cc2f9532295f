package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/shell"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testcluster"
	"github.com/capi-migrate/capi-migrate/report"
)

const (
	identities = "testidentities.infrastructure.cluster.x-k8s.io"
	// gatedOff is the kind whose feature gate is off, so that the migrator skips it.
	gatedOff    = "ExtensionConfig"
	gatedOffCRD = "extensionconfigs.runtime.cluster.x-k8s.io"
	password    = "a-value-of-the-release"
	auditFlags  = " --qps 1000 --helm-releases"
)

// applier applies one source from the folder "old", or from "new", where it has been converted.
type applier struct{ name, command, rule string }

func (a applier) from(folder string) string { return strings.ReplaceAll(a.command, "FOLDER", folder) }

var appliers = []applier{
	{"server-side", "kubectl apply --server-side --field-manager=gitops -f FOLDER/server-side", "old-writer"},
	{"client-side", "kubectl apply -f FOLDER/client-side", "old-writer"},
	{"topology", "kubectl apply --server-side --field-manager=gitops -f FOLDER/topology", "old-class-reference old-writer"},
	{"helm3", "helm3 upgrade --install helm3 FOLDER/chart -n fleet --set password=" + password, "old-helm-release"},
	{"helm4", "helm upgrade --install helm4 FOLDER/chart -n fleet --set password=" + password, "old-helm-release"},
}

type walkthrough struct {
	*testcluster.Cluster
	testcluster.Shell
	topology *testcluster.Topology
}

// TestWalkthrough takes a fleet through docs/migration.md with the real kubectl, bash and helm. Besides
// its own appliers, the operator runs only what the audit prints.
func TestWalkthrough(t *testing.T) {
	w := &walkthrough{Cluster: testcluster.Start(t)}
	w.Shell = w.Cluster.Shell(t, "helm", "helm3")
	w.installOldFleet(t)
	if got := w.audit(t, auditFlags); got.Summary.Stage != "before-upgrade" || got.blockers() != "" {
		t.Fatalf("before the upgrade: %s", got)
	}

	w.Upgrade(t)
	w.SetVersions(t, identities, capi.V1Beta1, capi.V1Beta2)
	w.topology = w.NewTopology(t)
	w.reconcile(t)
	w.Migrate(t, gatedOff)
	w.wantBlockers(t, "", "old-class-reference old-helm-release old-owner-reference old-writer stored-version")

	w.Run(t, "cp -R old new && cd new && git init -q && capi-migrate convert . && capi-migrate check .")
	for _, a := range appliers {
		w.Run(t, a.from("new"))
	}
	w.reconcile(t)
	w.wantBlockers(t, auditFlags, "old-owner-reference stored-version") // the script is left out
	script, _ := w.Try(t, "capi-migrate audit -o script"+auditFlags)
	w.Run(t, script)
	w.wantBlockers(t, auditFlags, "")

	w.checkHelmRole(t)
	w.leaveOutEachStep(t)
	w.Run(t, "helm upgrade --install late old/chart -n fleet")
	w.StopServingOld(t)
	w.Migrate(t, gatedOff)
	w.recoverRelease(t)
	w.checkThatAllStillWorks(t)
}

func (w *walkthrough) installOldFleet(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/walkthrough.txtar")
	if err == nil {
		err = txtar.Write(archive, filepath.Join(w.Dir, "old"))
	}
	if err != nil {
		t.Fatal(err)
	}
	w.InstallProvider(t, capi.V1Beta2, "TestCluster", "TestClusterTemplate", "TestMachineTemplate")
	w.InstallProvider(t, capi.V1Beta1, "TestIdentity")
	w.InstallOld(t)
	w.Run(t, "mv old/*.yaml . && kubectl create namespace fleet && kubectl create -f dependents.yaml -f provider.yaml")
	for _, a := range appliers {
		w.Run(t, a.from("old"))
	}
}

// reconcile runs the real Cluster and topology reconcilers until each Cluster's status is of its spec.
// The control plane's controller needs a workload cluster, so its conditions are written here.
func (w *walkthrough) reconcile(t *testing.T) {
	t.Helper()
	testcluster.Eventually(t, func() error {
		if err := w.topology.ReconcileClasses(t, "fleet"); err != nil {
			return err
		}
		return w.topology.ReconcileCluster(t, "fleet", "topology")
	})
	var conditions []string
	for _, name := range strings.Fields("Available Initialized ControlPlaneComponentsHealthy EtcdClusterHealthy " +
		"MachinesReady MachinesUpToDate -RollingOut -ScalingUp -ScalingDown -Remediating -Deleting -Paused") {
		name, isFalse := strings.CutPrefix(name, "-")
		conditions = append(conditions, fmt.Sprintf(
			`{"type": %q, "status": %q, "reason": "Test", "message": "", "lastTransitionTime": %q}`,
			name, map[bool]string{true: "False", false: "True"}[isFalse], time.Now().Format(time.RFC3339)))
	}
	w.Run(t, `kubectl patch -n fleet "$(kubectl get kcp -n fleet -o name)" --subresource=status --type=merge `+
		`-p '{"status": {"conditions": [`+strings.Join(conditions, ",")+`]}}'`)

	defer w.StartReconciler(t)()
	testcluster.Eventually(t, func() error {
		var clusters clusterv1.ClusterList
		if err := w.Client.List(t.Context(), &clusters); err != nil {
			return err
		}
		for _, cluster := range clusters.Items {
			available := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.AvailableCondition)
			if cluster.Spec.Paused == nil && (available == nil || available.ObservedGeneration != cluster.Generation) {
				return fmt.Errorf("%s has not been reconciled", cluster.Name)
			}
		}
		return nil
	})
}

// checkHelmRole audits as the service account in deploy/, without the role for Helm's records and with it.
func (w *walkthrough) checkHelmRole(t *testing.T) {
	const asAccount = auditFlags + " --as system:serviceaccount:capi-migrate:audit"
	deploy, err := filepath.Abs(filepath.Join(repository, "deploy"))
	if err != nil {
		t.Fatal(err)
	}
	w.Run(t, "kubectl apply -f "+shell.Quote(filepath.Join(deploy, "rbac.yaml")))
	if got := w.audit(t, asAccount); got.Summary.Verdict == "safe" || !strings.Contains(got.String(), "records: forbidden") {
		t.Errorf("without the role: %s", got)
	}
	w.Run(t, "kubectl apply -f "+shell.Quote(filepath.Join(deploy, "rbac-helm.yaml")))
	w.wantBlockers(t, asAccount, "")
}

// leaveOutEachStep undoes one step at a time in a fleet that is safe, and then takes it again.
func (w *walkthrough) leaveOutEachStep(t *testing.T) {
	untrim := func(crd, old string) string {
		return fmt.Sprintf(`kubectl patch crd %s --subresource=status --type=merge `+
			`-p '{"status": {"storedVersions": [%q, "v1beta2"]}}'`, crd, old)
	}
	lower := func(secret, group string) string {
		return fmt.Sprintf(`kubectl patch secret %s -n fleet --type=json -p '[{"op": "replace", `+
			`"path": "/metadata/ownerReferences/0/apiVersion", "value": "%s/v1beta1"}]'`, secret, group)
	}
	// Each audit also shows that the step before it has been taken again: its blocker would still be there.
	for _, a := range appliers {
		t.Log("without", a.name)
		w.Run(t, a.from("old"))
		if got := w.wantBlockers(t, auditFlags, a.rule); !strings.Contains(got.String(), "fleet/"+a.name) {
			t.Errorf("%s is not named: %s", a.name, got)
		}
		w.Run(t, a.from("new"))
	}
	for _, step := range []struct{ undo, rule string }{
		{untrim(identities, "v1beta1"), "stored-version"},
		{lower("paused-ca", capi.CoreGroup), "old-owner-reference"},
		{untrim(gatedOffCRD, "v1alpha1"), "stored-version"},
		{lower("cni", "addons."+capi.CoreGroup), "old-owner-reference"},
	} {
		w.Run(t, step.undo)
		fix := w.wantBlockers(t, auditFlags, step.rule).Findings[0].Fix
		_, command, _ := strings.Cut(fix, "\n")
		w.Run(t, command)
	}
	t.Log("without the migrator")
	w.Run(t, untrim("machines."+capi.CoreGroup, "v1beta1"))
	w.wantBlockers(t, auditFlags, "stored-version")
	w.Run(t, "kubectl annotate crd machines.cluster.x-k8s.io crd-migration.cluster.x-k8s.io/observed-generation-")
	w.Migrate(t, gatedOff)
	w.reconcile(t)
	w.wantBlockers(t, auditFlags, "")
}

// recoverRelease runs the commands of docs/fixes.md on the release that missed the deadline.
func (w *walkthrough) recoverRelease(t *testing.T) {
	if _, err := w.Try(t, "helm upgrade late new/chart -n fleet"); err == nil {
		t.Fatal("a release at v1beta1 could be upgraded after all")
	}
	untraced := regexp.MustCompile(`not-checked .*Helm releases: .*fleet/late`)
	if got := w.audit(t, " --qps 1000"); !untraced.MatchString(got.String()) {
		t.Errorf("without the release's record: %s", got)
	}
	if got := w.audit(t, auditFlags); !strings.Contains(got.String(), "revision 1 of the Helm release fleet/late") {
		t.Errorf("the release is not named: %s", got)
	}
	page, err := os.ReadFile(filepath.Join(repository, "docs", "fixes.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "### A release that missed the deadline")
	commands := codeBlock.FindStringSubmatch(section)[2]
	w.Run(t, strings.NewReplacer("RELEASE", "late", "CHART", "new/chart", "NAMESPACE", "fleet").Replace(commands))
	w.Run(t, "helm upgrade late new/chart -n fleet")
	w.Migrate(t, gatedOff)
}

// checkThatAllStillWorks has each applier change a kubeadm argument or a count, with v1beta1 not served.
func (w *walkthrough) checkThatAllStillWorks(t *testing.T) {
	if _, err := w.Try(t, "kubectl get --raw /apis/cluster.x-k8s.io/v1beta1/clusters"); err == nil {
		t.Fatal("v1beta1 is served")
	}
	w.Run(t, `sed -i.bak 's/"100"/"200"/; s/replicas: 1/replicas: 3/' new/*/*.yaml new/chart/templates/cluster.yaml
rm new/*/*.bak new/chart/templates/*.bak`)
	for _, a := range appliers {
		w.Run(t, a.from("new"))
	}
	w.reconcile(t)
	got := w.Run(t, `kubectl get kubeadmconfigtemplates -n fleet client-side helm3 helm4 server-side -o jsonpath='{..kubeletExtraArgs[*].value} '
kubectl get kcp -n fleet -o jsonpath='{.items[*].spec.replicas}'`)
	if got != "200 200 200 200 3" {
		t.Errorf("the appliers and the topology controller left %q", got)
	}
	w.wantBlockers(t, auditFlags, "")

	// An object that was still stored at the provider's old version could not be read without it.
	w.SetVersions(t, identities, capi.V1Beta2)
	w.Run(t, "kubectl get "+identities+" -n fleet cloud")
}

type auditReport struct {
	Summary  struct{ Stage, Verdict string }
	Findings []report.Finding
}

func (w *walkthrough) audit(t *testing.T, flags string) auditReport {
	t.Helper()
	out, failure := w.Try(t, "capi-migrate audit -o json"+flags)
	var got auditReport
	if err := json.Unmarshal([]byte(out), &got); err != nil {
		t.Fatal(err, failure)
	}
	t.Log(got.Summary.Stage, got.Summary.Verdict, got.blockers())
	if strings.Contains(out, password) {
		t.Errorf("the report has a value of a release:\n%s", out)
	}
	return got
}

func (r auditReport) blockers() string {
	var rules []string
	for _, f := range r.Findings {
		if f.Blocks {
			rules = append(rules, f.Rule)
		}
	}
	slices.Sort(rules)
	return strings.Join(slices.Compact(rules), " ")
}

func (r auditReport) String() string {
	text := r.Summary.Stage + ", " + r.Summary.Verdict
	for _, f := range r.Findings {
		if f.Blocks || f.Rule == "not-checked" {
			text += fmt.Sprintf("\n%s %s: %s", f.Rule, f.Object, f.Message)
		}
	}
	return text
}

// wantBlockers wants the verdict to be safe exactly if there are none.
func (w *walkthrough) wantBlockers(t *testing.T, flags, rules string) auditReport {
	t.Helper()
	got := w.audit(t, flags)
	if got.blockers() != rules || (got.Summary.Verdict == "safe") != (rules == "") {
		t.Fatalf("want the blockers %q, got: %s", rules, got)
	}
	return got
}
