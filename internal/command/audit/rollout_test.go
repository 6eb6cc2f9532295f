package audit_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
)

// TestNoSurpriseRollout applies what `convert` makes of a manifest over the original, twice. A spec that
// the server sees as changed could replace Machines, and an immutable template would refuse it.
func TestNoSurpriseRollout(t *testing.T) {
	s := startServer(t)
	original := read(t, "testdata/rollout.yaml")
	// The webhook stores a struct that holds only an empty map as {}, which no v1beta2 manifest may
	// say. There the generation must rise, but the controllers see the same spec.
	hollow := strings.Replace(original, "scheduler: {}", "scheduler: {extraArgs: {}}", 1)
	hollow = strings.Replace(hollow, "controllerManager: {}", "controllerManager: {extraArgs: {}}", 1)
	in := func(namespace, text string) string { return strings.ReplaceAll(text, "NAMESPACE", namespace) }

	s.InstallOld(t)
	s.MustApply(t, gitops, in("before-the-upgrade", original))
	s.Upgrade(t)
	s.Migrate(t)
	for namespace, source := range map[string]string{"before-the-upgrade": original, "after-the-upgrade": original, "hollow": hollow} {
		// Where the objects exist, this sets the defaults of v1.10's webhooks, which do not run here.
		applied := s.MustApply(t, gitops, in(namespace, source))
		converted := manifest.Convert(providers.Builtin(), "rollout.yaml", in(namespace, source), manifest.Options{})
		for i, document := range strings.Split(converted.Text, "\n---\n") {
			t.Run(namespace+"/"+applied[i].GetKind(), func(t *testing.T) {
				if converted.Objects[i].State != manifest.Converted {
					t.Fatalf("not converted: %v", converted.Findings)
				}
				before := &unstructured.Unstructured{}
				before.SetGroupVersionKind(applied[i].GroupVersionKind().GroupKind().WithVersion(capi.V1Beta2))
				must(t, s.Client.Get(t.Context(), client.ObjectKeyFromObject(applied[i]), before))
				// The first apply at v1beta2 hides differences, such as the order of arguments.
				s.MustApply(t, gitops, document)
				after := s.MustApply(t, gitops, document)[0]
				if diff := cmp.Diff(decodedSpec(t, before.Object), decodedSpec(t, after.Object)); diff != "" {
					t.Errorf("the spec changed:\n%s", diff)
				}
				if source != hollow && after.GetGeneration() != before.GetGeneration() {
					t.Errorf("the generation went from %d to %d:\n%s", before.GetGeneration(), after.GetGeneration(), cmp.Diff(before.Object["spec"], after.Object["spec"]))
				}
			})
		}
	}
}

// decodedSpec is the spec as a controller sees it.
func decodedSpec(t *testing.T, o capi.Object) capi.Object {
	t.Helper()
	normal, err := o.Type().Normalize(o)
	must(t, err)
	return normal.Child("spec")
}
