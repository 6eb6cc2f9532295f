package testcluster

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Shell runs bash in a folder of its own, where kubectl and helm reach only one cluster, as its administrator.
type Shell struct {
	Dir, Kubeconfig string
	home            string
}

// Shell skips the test where kubectl or one of the other programs is missing, as [Start] does for the servers.
func (c *Cluster) Shell(t testing.TB, programs ...string) Shell {
	t.Helper()
	for _, name := range append(programs, "bash", "kubectl") {
		_, err := exec.LookPath(name)
		if err != nil && os.Getenv("CI") == "" {
			t.Skipf("%s is not installed: `make test` gets it", name)
		}
		must(t, err)
	}
	return Shell{Dir: t.TempDir(), Kubeconfig: c.Kubeconfig(t, "operator", "system:masters"), home: t.TempDir()}
}

// Try runs a script. Its error holds what was written to stderr.
func (s Shell) Try(t testing.TB, script string) (stdout string, err error) {
	t.Helper()
	var stderr strings.Builder
	bash := exec.CommandContext(t.Context(), "bash", "-c", script)
	bash.Dir, bash.Stderr = s.Dir, &stderr
	bash.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.home, "KUBECONFIG=" + s.Kubeconfig}
	out, err := bash.Output()
	if err != nil {
		return string(out), fmt.Errorf("%w: %s", err, stderr.String())
	}
	return string(out), nil
}

// Run is [Shell.Try] for a script of which every command must succeed.
func (s Shell) Run(t testing.TB, script string) (stdout string) {
	t.Helper()
	stdout, err := s.Try(t, "set -euo pipefail\n"+script)
	if err != nil {
		t.Fatalf("%s\n%s%v", script, stdout, err)
	}
	return stdout
}
