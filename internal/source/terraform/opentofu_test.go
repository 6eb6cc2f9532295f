package terraform_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/convert"
	"github.com/capi-migrate/capi-migrate/internal/lib/shell"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testcluster"
)

// pluginDir returns the folder of providers that is installed together with OpenTofu.
func pluginDir(t *testing.T) string {
	t.Helper()
	tofu, err := exec.LookPath("tofu")
	if err == nil {
		tofu, err = filepath.EvalSymlinks(tofu)
	}
	dir := filepath.Join(tofu, "..", "..", "plugins")
	if providers, _ := filepath.Glob(filepath.Join(dir, "*", "hashicorp", "kubernetes")); err != nil || providers == nil {
		const missing = "OpenTofu with the Kubernetes provider is not installed: `hack/tools.sh opentofu` gets it"
		if os.Getenv("REQUIRE_OPENTOFU") != "" {
			t.Fatal(missing)
		}
		t.Skip(missing)
	}
	return dir
}

// TestOpenTofuKeepsEachObject follows a user from a configuration that was applied before v1beta2
// to the converted one.
func TestOpenTofuKeepsEachObject(t *testing.T) {
	plugins := pluginDir(t)
	cluster := testcluster.Start(t)
	cluster.InstallOld(t)
	sh := cluster.Shell(t)
	if err := os.CopyFS(sh.Dir, os.DirFS("testdata/applied")); err != nil {
		t.Fatal(err)
	}
	// The provider's name is that of the folder in which it is installed.
	installed, _ := filepath.Glob(filepath.Join(plugins, "*", "hashicorp", "kubernetes"))
	source := filepath.ToSlash(strings.TrimPrefix(installed[0], plugins+string(filepath.Separator)))
	required := `terraform {
  required_providers {
    kubernetes = { source = "` + source + `" }
  }
}
`
	for _, dir := range []string{".", "pool"} {
		if err := os.WriteFile(filepath.Join(sh.Dir, dir, "versions.tf"), []byte(required), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(script string) string {
		return sh.Run(t, "export KUBE_CONFIG_PATH=$KUBECONFIG TF_IN_AUTOMATION=1 TF_INPUT=0 TF_CLI_ARGS=-no-color\n"+script)
	}
	stored := func() []string {
		return strings.Split(strings.TrimSpace(run(`kubectl get -n fleet clusters,machinehealthchecks,kubeadmconfigtemplates \
			-o jsonpath='{range .items[*]}{.metadata.name} {.metadata.uid} {.metadata.deletionTimestamp} {.spec}{"\n"}{end}'`)), "\n")
	}
	replaced := func(flags string) (addresses []string) {
		var plan struct {
			Changes []struct {
				Address string
				Change  struct{ Actions []string }
			} `json:"resource_changes"`
		}
		text := run("tofu plan -out=plan " + flags + " >/dev/null; tofu show -json plan")
		if err := json.Unmarshal([]byte(text), &plan); err != nil {
			t.Fatal(err)
		}
		for _, c := range plan.Changes {
			if slices.Contains(c.Change.Actions, "delete") || slices.Contains(c.Change.Actions, "create") {
				addresses = append(addresses, c.Address)
			}
		}
		return addresses
	}

	run("kubectl create namespace fleet; tofu init -plugin-dir=" + shell.Quote(plugins) + "; tofu apply -auto-approve >/dev/null")
	cluster.Upgrade(t)
	before := stored()
	const objects = 6
	if len(before) != objects {
		t.Fatalf("applied %q", before)
	}

	t.Chdir(sh.Dir)
	write(t, files{})
	p := planHere(t, convert.Options{Terraform: true}, nil, ".")
	if err := convert.Write(t.Context(), p); err != nil {
		t.Fatal(err)
	}
	if summary := p.Summarize(p.Findings()); summary.Errors > 0 || summary.NotConverted > 0 {
		t.Fatalf("%+v: %v", summary, p.Findings())
	}
	// For the other kinds the provider cannot plan at all, since fields have changed their types.
	if got := replaced("-target=kubernetes_manifest.check"); len(got) != 2 {
		t.Errorf("without the commands, the plan should replace both health checks, and replaces %v", got)
	}
	for _, finding := range p.Findings() {
		if finding.Rule == catalog.TerraformImport.Name {
			_, commands, _ := strings.Cut(finding.Fix, "\n")
			run(commands)
		}
	}
	if got := replaced(""); got != nil {
		t.Fatalf("the plan replaces %v", got)
	}
	run("tofu apply plan; tofu fmt -check -diff -recursive")
	if diff := cmp.Diff(before, stored()); diff != "" {
		t.Errorf("-before +after:\n%s", diff)
	}
	if findings := planHere(t, convert.Options{}, nil, ".").Check(); len(findings) > 0 {
		t.Errorf("check still finds %v", findings)
	}
}
