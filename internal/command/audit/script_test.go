package audit_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"mvdan.cc/sh/v3/syntax"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/repair"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testcluster"
)

func (o outcome) script(t testing.TB) string {
	t.Helper()
	var script strings.Builder
	must(t, audit.Script(&script, o.Report(), output.Options{}))
	return script.String()
}

// command returns the command in the fix of a rule's finding about an object, which must be in the script too.
func (o outcome) command(t testing.TB, rule, name string) string {
	t.Helper()
	for _, f := range o.of(rule) {
		if _, command, ok := strings.Cut(f.Fix, "\n"); ok && f.Object.Name == name {
			if !strings.Contains(o.script(t), "\n"+command+"\n") {
				t.Errorf("the script lacks the fix of %v", f)
			}
			return command
		}
	}
	t.Fatalf("no command for %s among %v", name, o.of(rule))
	return ""
}

func wantStop(t testing.TB, sh testcluster.Shell, script, why string) {
	t.Helper()
	if _, err := sh.Try(t, script); err == nil || !strings.Contains(err.Error(), why) {
		t.Errorf("got %v, want a stop with %q", err, why)
	}
}

// TestScript runs each sort of step with the real kubectl, also where it has to refuse.
func TestScript(t *testing.T) {
	s := startServer(t)
	sh := s.Shell(t)
	s.InstallProvider(t, capi.V1Beta1, "OldMachine")
	s.InstallOld(t)
	s.MustApply(t, gitops, read(t, "testdata/repair.yaml"))
	s.Upgrade(t)
	const crd = "oldmachines.infrastructure.cluster.x-k8s.io"
	s.SetVersions(t, crd, capi.V1Beta1, capi.V1Beta2)
	auditOf := func(namespace string) outcome {
		connection := repair.Connection{Kubeconfig: sh.Kubeconfig}
		return s.audit(t, audit.Options{Namespace: namespace, SkipDryRun: true, Connection: connection})
	}
	stored := func() string {
		var got apiextensionsv1.CustomResourceDefinition
		must(t, s.Client.Get(t.Context(), client.ObjectKey{Name: crd}, &got))
		return strings.Join(got.Status.StoredVersions, " ")
	}
	first := auditOf("fleet")

	t.Run("it stops on another cluster", func(t *testing.T) {
		uid := sh.Run(t, "kubectl get crd clusters.cluster.x-k8s.io -o jsonpath={.metadata.uid}")
		wantStop(t, sh, strings.ReplaceAll(first.script(t), uid, "another"), "not the cluster that was audited")
	})
	t.Run("it stops if the storage version has changed", func(t *testing.T) {
		s.SetVersions(t, crd, capi.V1Beta2, capi.V1Beta1)
		defer s.SetVersions(t, crd, capi.V1Beta1, capi.V1Beta2)
		wantStop(t, sh, first.script(t), "no longer stores v1beta2")
	})
	t.Run("it does not trim after a rewrite has failed", func(t *testing.T) {
		s.MustApply(t, gitops, fmt.Sprintf(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: partial}, rules: [
  {apiGroups: ["*"], resources: ["*"], verbs: [get, list]},
  {apiGroups: ["*"], resources: ["*/status"], verbs: [patch], resourceNames: [a, %s]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: partial},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: partial}, subjects: [{kind: User, name: partial}]}`, crd))
		script := strings.ReplaceAll(first.script(t), sh.Kubeconfig, s.Kubeconfig(t, "partial"))
		wantStop(t, sh, script, `"b" is forbidden`)
		// Before &&, bash ignores set -e.
		_, step, _ := strings.Cut(script, "\n(\n")
		step, _, _ = strings.Cut(step, "\n)\n")
		wantStop(t, sh, "(\n"+step+"\n) && echo done", `"b" is forbidden`)
	})
	if got := stored(); got != "v1beta1 v1beta2" {
		t.Fatalf("a script that stopped left the stored versions %s", got)
	}

	t.Run("it raises owners, and a second run writes nothing", func(t *testing.T) {
		first.want(t, "old-owner-reference", "warning Secret fleet/addon: ClusterResourceSet", "warning Secret fleet/addon: its Cluster")
		out := sh.Run(t, first.script(t))
		owners := sh.Run(t, "kubectl get secret addon -n fleet -o jsonpath='{.metadata.ownerReferences[*].apiVersion}'")
		if owners != "addons.cluster.x-k8s.io/v1beta1 addons.cluster.x-k8s.io/v1beta2 cluster.x-k8s.io/v1beta2" {
			t.Errorf("the owners are %s after:\n%s", owners, out)
		}
		before := s.resourceVersions(t)
		if out := sh.Run(t, first.script(t)); !maps.Equal(before, s.resourceVersions(t)) || strings.Contains(out, "addon") {
			t.Errorf("the second run wrote:\n%s", out)
		}
	})
	t.Run("it stops where a webhook would change a spec", func(t *testing.T) {
		wantStop(t, sh, auditOf("hazard").command(t, "old-owner-reference", "defaulted"), "would change its spec")
		if version := sh.Run(t, "kubectl get machine defaulted -n hazard -o jsonpath={.spec.version}"); version != "1.33.0" {
			t.Errorf("the version became %s", version)
		}
		sh.Run(t, "kubectl delete machine defaulted -n hazard")
	})
	t.Run("the provider's old version can go", func(t *testing.T) {
		const source = "{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: OldMachine, metadata: {name: %s}, spec: {size: small}}"
		s.MustApply(t, "other", fmt.Sprintf(source, "a, namespace: fleet"))
		s.SetVersions(t, crd, capi.V1Beta2) // an object that is still stored at the old one would now fail the list
		got := auditOf("")
		got.want(t, "old-managed-fields", "error OldMachine: of "+gitops+" at v1beta1")
		if _, err := s.Apply(t, "other", fmt.Sprintf(source, "b, namespace: other")); err == nil {
			t.Error("an apply passed before the dead entry was dropped")
		}
		sh.Run(t, got.script(t))
		got = auditOf("")
		for _, rule := range []string{"old-managed-fields", "old-owner-reference", "old-writer"} {
			got.want(t, rule)
		}
		applied := s.MustApply(t, gitops, fmt.Sprintf(source, "b, namespace: other"))
		if entries := fmt.Sprint(applied[0].GetManagedFields()); strings.Contains(entries, "before-first-apply") {
			t.Errorf("no entry was left in the place of the dead one: %s", entries)
		}
	})
	t.Run("arguments", func(t *testing.T) { s.testArgumentRepair(t, sh) })
}

// testArgumentRepair compares with the server: after the command, flux can change an argument.
func (s server) testArgumentRepair(t *testing.T, sh testcluster.Shell) {
	const source = `
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: worker, namespace: %s}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [
  {name: max-pods, value: "%d"}, {name: node-labels, value: "a={{ b }},c=<'$(d)'>&` + "`e`" + `\\"}]}}}}}`
	const label = "{apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, metadata: {name: worker, namespace: %s, labels: {a: b}}}"
	const wipe = `{"op": "replace", "path": "/metadata/managedFields", "value": [{}]}`
	for name, c := range map[string]struct{ patch, next, message string }{
		"emptied":  {`{"op": "replace", "path": "/metadata/managedFields/0/fieldsV1", "value": {"f:metadata": {"f:name": {}}}}`, "", "no field manager"},
		"shared":   {wipe, "flux", "before-first-apply and flux share"},
		"stranded": {wipe, "labeller", "only before-first-apply owns"},
	} {
		t.Run(name, func(t *testing.T) {
			unchanged, changed := fmt.Sprintf(source, name, 100), fmt.Sprintf(source, name, 200)
			s.MustApply(t, "flux", unchanged)
			sh.Run(t, fmt.Sprintf("kubectl patch kubeadmconfigtemplate worker -n %s --type=json -p '[%s]'", name, c.patch))
			switch c.next {
			case "flux":
				s.MustApply(t, c.next, unchanged)
			case "labeller":
				s.MustApply(t, c.next, fmt.Sprintf(label, name))
			}
			if _, err := s.Apply(t, "flux", changed); err == nil || !strings.Contains(err.Error(), "must be unique") {
				t.Fatalf("before the repair the apply gave %v", err)
			}
			opts := audit.Options{Namespace: name, SkipDryRun: true}
			got := s.audit(t, opts)
			got.want(t, "argument-ownership", "warning KubeadmConfigTemplate "+name+"/worker: "+c.message)
			command := got.command(t, "argument-ownership", "worker")
			sh.Run(t, command)
			if out := sh.Run(t, command); out != "" {
				t.Errorf("the second run wrote: %s", out)
			}
			if name == "stranded" {
				s.MustApply(t, "flux", unchanged) // as the fix says
			}
			s.audit(t, opts).want(t, "argument-ownership")
			s.MustApply(t, "flux", changed)
		})
	}
}

// TestScriptKeepsTextAsText puts what the shell would act on in every name that a dump can give.
func TestScriptKeepsTextAsText(t *testing.T) {
	const text = "-a'\"$(MARK)`MARK`\nMARK\r;MARK\\"
	quoted, err := json.Marshal(text)
	must(t, err)
	manifest := strings.ReplaceAll(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: TEXT, uid: TEXT}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: TEXT, plural: TEXT}
  versions: [{name: TEXT, served: true, storage: true}]
status: {storedVersions: [v1]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDrainRule
metadata:
  name: TEXT
  namespace: TEXT
  annotations: {meta.helm.sh/release-name: TEXT}
  ownerReferences: [{apiVersion: infrastructure.cluster.x-k8s.io/v1, kind: TEXT}]
  managedFields:
    - {manager: TEXT, operation: Apply, apiVersion: cluster.x-k8s.io/v1beta1}
    - {manager: helm, operation: Update, apiVersion: cluster.x-k8s.io/v1beta1}
    - {manager: Terraform, operation: Apply, apiVersion: cluster.x-k8s.io/v1beta1}
spec: {clusterName: TEXT}
`, "TEXT", string(quoted))
	got := auditManifest(t, manifest, audit.Options{Cluster: text, Connection: repair.Connection{Context: text}})
	script := got.script(t)
	if !strings.Contains(script, "\n  migrate ") || !strings.Contains(script, "\n  raise ") || !strings.Contains(script, "# helm upgrade") {
		t.Fatalf("steps are missing:\n%s", script)
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "script")
	must(t, err)
	syntax.Walk(file, func(node syntax.Node) bool {
		// A word's own literal parts are those outside quotes, also within a substitution.
		if word, ok := node.(*syntax.Word); ok {
			for _, part := range word.Parts {
				if bare, ok := part.(*syntax.Lit); ok && strings.Contains(bare.Value, "MARK") {
					t.Errorf("line %d has %q outside quotes", bare.Pos().Line(), bare.Value)
				}
			}
		}
		return true
	})
	if out, err := exec.CommandContext(t.Context(), "bash", "-n", "-c", script).CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestScriptNeedsToKnowItsCluster(t *testing.T) {
	const secret = `
---
{apiVersion: v1, kind: Secret, metadata: {name: a, ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster}]}}`
	script := auditManifest(t, writtenBy("")+secret, audit.Options{}).script(t)
	stop, step := strings.Index(script, "\nexit 1\n"), strings.Index(script, "\n# Step 1")
	if stop < 0 || step < stop {
		t.Errorf("a dump without CRDs gave:\n%s", script)
	}
}
