package audit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/dump"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testprovider"
)

func TestAProviderInTheSetIsAudited(t *testing.T) {
	items, err := dump.Read("-", strings.NewReader(`
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.com}
  spec:
    group: example.com
    names: {kind: Widget, plural: widgets}
    versions: [{name: v1beta2, served: true}, {name: v1beta3, served: true, storage: true}]
  status: {storedVersions: [v1beta2, v1beta3]}
- {apiVersion: example.com/v1beta2, kind: Widget, metadata: {name: fine}, spec: {size: 1, flags: {a: b}}}
- {apiVersion: example.com/v1beta2, kind: Widget, metadata: {name: old}, spec: {size: 10, legacy: true}}
- {apiVersion: example.com/v1beta2, kind: Widget, metadata: {name: odd}, spec: {owner: {apiVersion: v1}}}
- apiVersion: example.com/v1beta3
  kind: Widget
  metadata: {name: new, managedFields: [{manager: tool, operation: Apply, apiVersion: example.com/v1beta3}]}
  spec: {disks: 10, args: [{name: a, value: b}]}
`))
	must(t, err)
	set := rules.NewSet(append(slices.Clone(providers.Builtin().All()), testprovider.Widget())...)
	result, err := audit.Dump("dump", items, set, audit.Options{})
	must(t, err)

	got := outcome{result}
	got.wantVerdict(t, audit.BeforeUpgrade, audit.NotSafe) // A provider's v1beta2 is not Cluster API's.
	got.want(t, "stored-version", "error CustomResourceDefinition widgets.example.com: still has v1beta2")
	got.want(t, "invalid-stored", "error Widget old: as v1beta3: spec.disks", "error Widget new: as v1beta3: spec.disks")
	got.want(t, "value-dropped", "warning Widget old: spec.legacy")
	got.want(t, "not-checked", "error Widget odd: names no group", "info: no dry run")
	got.want(t, "argument-ownership") // Its list of arguments is atomic.
}

func TestAClassThatRefersToAProvidersOldVersion(t *testing.T) {
	const fleet = `
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: metal3clustertemplates.infrastructure.cluster.x-k8s.io}
  spec:
    group: infrastructure.cluster.x-k8s.io
    names: {kind: Metal3ClusterTemplate, plural: metal3clustertemplates}
    versions: [VERSIONS]
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: ClusterClass
  metadata: {name: metal, namespace: fleet}
  spec:
    infrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: Metal3ClusterTemplate, name: a}
`
	for versions, want := range map[string]string{
		"{name: v1beta1, served: true, storage: true}":                                "",
		"{name: v1beta1, served: true}, {name: v1beta2, served: true, storage: true}": "old-provider-reference",
		"{name: v1beta1}, {name: v1beta2, served: true, storage: true}":               "old-class-reference",
	} {
		items, err := dump.Read("-", strings.NewReader(strings.Replace(fleet, "VERSIONS", versions, 1)))
		must(t, err)
		result, err := audit.Dump("dump", items, providers.Builtin(), audit.Options{})
		must(t, err)
		got := ""
		for _, f := range result.Findings {
			if strings.Contains(f.Fix, "convert --crds crds.yaml") {
				got += f.Rule
			}
		}
		if got != want {
			t.Errorf("with %s, the fix is given by %q, want %q", versions, got, want)
		}
	}
}
