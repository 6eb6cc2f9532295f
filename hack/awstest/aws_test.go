// Package awstest compares the rules for AWS with the provider's own converters. It is a module of its
// own, so that the provider's requirements do not become the program's.
package awstest

import (
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	infraOld "sigs.k8s.io/cluster-api-provider-aws/v2/api/v1beta1"
	infraNew "sigs.k8s.io/cluster-api-provider-aws/v2/api/v1beta2"
	bootstrapOld "sigs.k8s.io/cluster-api-provider-aws/v2/bootstrap/eks/api/v1beta1"
	bootstrapNew "sigs.k8s.io/cluster-api-provider-aws/v2/bootstrap/eks/api/v1beta2"
	controlPlaneOld "sigs.k8s.io/cluster-api-provider-aws/v2/controlplane/eks/api/v1beta1"
	controlPlaneNew "sigs.k8s.io/cluster-api-provider-aws/v2/controlplane/eks/api/v1beta2"
	poolsOld "sigs.k8s.io/cluster-api-provider-aws/v2/exp/api/v1beta1"
	poolsNew "sigs.k8s.io/cluster-api-provider-aws/v2/exp/api/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/conversion"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/testutil/randomtest"
)

const (
	module = "sigs.k8s.io/cluster-api-provider-aws/v2"
	kinds  = 13
	seeds  = 80
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var scheme = func() *runtime.Scheme {
	s := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(infraOld.AddToScheme, infraNew.AddToScheme, bootstrapOld.AddToScheme,
		bootstrapNew.AddToScheme, controlPlaneOld.AddToScheme, controlPlaneNew.AddToScheme, poolsOld.AddToScheme,
		poolsNew.AddToScheme)
	return must(s, builder.AddToScheme(s))
}()

func typed(m *rules.Migration, version string, o capi.Object) runtime.Object {
	object := must(scheme.New(schema.GroupVersionKind{Group: m.Group, Version: version, Kind: m.Kind}))
	return must(object, runtime.DefaultUnstructuredConverter.FromUnstructured(o, object))
}

// asRead returns the spec that a controller reads for an object at the new version. The defaulting webhook
// passes it through its Go struct, and the API server fills in defaults before and after that.
func asRead(m *rules.Migration, o capi.Object) any {
	for range 2 {
		o = must(runtime.DefaultUnstructuredConverter.ToUnstructured(typed(m, m.To, m.NewSchema.WithDefaults(o))))
		m.NewSchema.Prune(o)
	}
	return o["spec"]
}

// byConverter does what an API server did: it prunes, fills in the old defaults and calls the webhook.
func byConverter(m *rules.Migration, old capi.Object) capi.Object {
	old = old.Clone()
	m.OldSchema.Prune(old)
	hub := typed(m, m.To, capi.Object{}).(conversion.Hub)
	must(0, typed(m, m.From, m.OldSchema.WithDefaults(old)).(conversion.Convertible).ConvertTo(hub))
	converted := must(runtime.DefaultUnstructuredConverter.ToUnstructured(hub))
	m.NewSchema.Prune(converted)
	return converted
}

func TestTheRulesEqualTheConverter(t *testing.T) {
	dir := must(exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", module).Output())
	set := must(providers.Load(filepath.Join(strings.TrimSpace(string(dir)), "config", "crd", "bases")))
	migrations := slices.DeleteFunc(slices.Clone(set.All()), func(m *rules.Migration) bool { return m.Provider == "" })
	if len(migrations) != kinds {
		t.Fatalf("%d kinds move, want %d", len(migrations), kinds)
	}
	for _, m := range migrations {
		t.Run(m.Kind, func(t *testing.T) {
			differences := map[string]uint64{}
			for seed := range uint64(seeds) {
				old := randomtest.New(seed).Spec(m.OldAPIVersion(), m.Kind, m.OldShape())
				if old.At("spec", "defaultCoolDown") != nil {
					old.Child("spec")["defaultCoolDown"] = "5m" // A schema does not tell that it is a duration.
				}
				got := must(rewrite.Decoded(m, old))
				for _, p := range verify.Compare(m, old.Clone(), got.Clone()) {
					if p.Rule == "not-proved" {
						differences["the verifier refuses: "+p.Message] = seed
					}
				}
				m.NewSchema.Prune(got)
				compare("spec", asRead(m, byConverter(m, old)), asRead(m, got), func(d string) { differences[d] = seed })
			}
			for _, difference := range slices.Sorted(maps.Keys(differences)) {
				t.Errorf("seed %d: %s", differences[difference], difference)
			}
		})
	}
}

func compare(path string, want, got any, report func(string)) {
	wantFields, _ := want.(map[string]any)
	gotFields, _ := got.(map[string]any)
	wantItems, _ := want.([]any)
	gotItems, _ := got.([]any)
	switch {
	case wantFields != nil && gotFields != nil:
		for _, fields := range []map[string]any{wantFields, gotFields} {
			for key := range fields {
				compare(path+"."+key, wantFields[key], gotFields[key], report)
			}
		}
	case len(wantItems) > 0 && len(wantItems) == len(gotItems):
		for i := range wantItems {
			compare(path+"[]", wantItems[i], gotItems[i], report)
		}
	case want == "" && got == nil && strings.HasSuffix(path, ".healthCheckProtocol"):
		// The converter's result is invalid, since only the new version has an enum here.
	case !cmp.Equal(want, got):
		report(fmt.Sprintf("%s is %#v, and the converter gives %#v", path, got, want))
	}
}
