package live_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/manifest"
)

// TestNoSurpriseRollout applies what `convert` makes of a manifest over the original. A spec that
// the server sees as changed could replace Machines, and an immutable template would refuse it.
func TestNoSurpriseRollout(t *testing.T) {
	s := startServer(t)
	source := func(namespace string) string {
		return strings.ReplaceAll(read(t, "testdata/rollout.yaml"), "NAMESPACE", namespace)
	}
	s.InstallOld(t)
	s.MustApply(t, gitops, source("applied-before-the-upgrade"))
	s.Upgrade(t)
	s.MustApply(t, gitops, source("applied-after-the-upgrade"))
	s.Migrate(t)

	for _, namespace := range []string{"applied-before-the-upgrade", "applied-after-the-upgrade"} {
		// The tool goes on applying the original, which also sets the defaults of v1.10's webhooks, that do not run here.
		originals := s.MustApply(t, gitops, source(namespace))
		converted := manifest.Convert("rollout.yaml", source(namespace), manifest.Options{})
		for i, document := range strings.Split(converted.Text, "\n---\n") {
			t.Run(namespace+"/"+originals[i].GetKind(), func(t *testing.T) {
				if converted.Objects[i].State != manifest.Converted {
					t.Fatalf("not converted: %v", converted.Findings)
				}
				before := &unstructured.Unstructured{}
				before.SetGroupVersionKind(originals[i].GroupVersionKind().GroupKind().WithVersion(capi.V1Beta2))
				must(t, s.Client.Get(t.Context(), client.ObjectKeyFromObject(originals[i]), before))
				after := s.MustApply(t, gitops, document)[0]
				if after.GetGeneration() != before.GetGeneration() {
					t.Errorf("the generation went from %d to %d:\n%s", before.GetGeneration(), after.GetGeneration(), cmp.Diff(before.Object["spec"], after.Object["spec"]))
				}
			})
		}
	}
}
