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
