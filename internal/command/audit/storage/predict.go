package storage

import (
	"cmp"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/report"
)

// Predict holds an object against the v1beta2 schema, after converting it with Cluster API's own
// code if it is old. A server cannot do this: before the upgrade it has no v1beta2, and afterwards
// it lets invalid values stay.
func Predict(o capi.Object) []report.Finding {
	t := o.Type()
	if t == nil {
		return nil
	}
	var findings []report.Finding
	add := func(f report.Finding, fix string) {
		f.Object, f.Fix = o.Identity(), fix
		findings = append(findings, f)
	}
	current := withoutManagedFields(o)
	if t.IsOld() {
		var err error
		if current, err = t.Up(current); err != nil {
			add(catalog.Unconvertible.Findingf("cannot be converted to v1beta2: %v", err),
				"mend or delete it before the upgrade: afterwards it fails every list of its kind, and cannot be edited")
			return findings
		}
	}
	for _, invalid := range t.Current.Admit(current).Invalid {
		if invalid.Field != "<nil>" { // not a field's fault, but a remark on the others
			add(catalog.InvalidStored.Findingf("is not valid as v1beta2: %s: %s", invalid.Field, describe(invalid)),
				"mend the value now: the migration may let it pass, but a restore or `clusterctl move` will not")
		}
	}
	return findings
}

// withoutManagedFields returns a shallow copy without the part that takes longest to convert.
func withoutManagedFields(o capi.Object) capi.Object {
	metadata := maps.Clone(o.Child("metadata"))
	delete(metadata, "managedFields")
	o = maps.Clone(o)
	o["metadata"] = map[string]any(metadata)
	return o
}

// describe leaves the value out: it may be a bootstrap token or the content of a file.
func describe(invalid *field.Error) string {
	detail := strings.TrimPrefix(invalid.Detail, invalid.Field+" in body ")
	return cmp.Or(detail, strings.ToLower(invalid.Type.String()))
}
