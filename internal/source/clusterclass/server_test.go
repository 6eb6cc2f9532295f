package clusterclass_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testcluster"
)

func goldenClasses(t *testing.T, side string) []string {
	t.Helper()
	var classes []string
	for _, pattern := range []string{"clusterclass*/*.yaml", "clusterclass*/*/*.yaml"} {
		for _, name := range must(filepath.Glob(filepath.Join("../../../testdata", side, pattern))) {
			for _, part := range yamledit.Split(string(must(os.ReadFile(name)))) {
				if strings.Contains(part.Text, "\nkind: ClusterClass\n") {
					classes = append(classes, part.Text)
				}
			}
		}
	}
	if len(classes) == 0 {
		t.Fatal("no goldens")
	}
	return classes
}

func TestTheWebhookAcceptsTheGoldens(t *testing.T) {
	c := testcluster.Start(t)
	c.Upgrade(t)
	for _, class := range goldenClasses(t, "before") {
		c.MustApply(t, "gitops", class)
	}
	for _, class := range goldenClasses(t, "after") {
		c.MustApply(t, "gitops", class)
		c.MustApply(t, "gitops", strings.Replace(class, "namespace: fleet", "namespace: fresh", 1))
	}

	stale := strings.Replace(goldenClasses(t, "after")[0], "controlplane.cluster.x-k8s.io/v1beta2", "controlplane.cluster.x-k8s.io/v1beta1", 1)
	if _, err := c.Apply(t, "gitops", stale); err == nil || !strings.Contains(err.Error(), "matches neither") {
		t.Errorf("a reference that was left behind by its selectors: got %v, want a refusal", err)
	}

	// The proof refuses a patch that writes a null because of this.
	const withNull = "{apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, metadata: {name: a, namespace: fleet}, spec: {template: {spec: {verbosity: 2, files: null}}}}"
	if _, err := c.Apply(t, "capi-topology", withNull); err == nil || !strings.Contains(err.Error(), "must be of type array") {
		t.Errorf("a null: got %v, want a refusal", err)
	}
}
