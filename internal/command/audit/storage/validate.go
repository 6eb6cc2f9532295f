package storage

import (
	"cmp"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/report"
)

// Validate validates an object against the schema of its kind's new version, after converting it if
// it is old. A server cannot do this: before the upgrade it has no such version, and afterwards it
// lets invalid values stay.
func Validate(set *rules.Set, o capi.Object) []report.Finding {
	status, m := set.Classify(o.APIVersion(), o.Kind())
	if status == rules.Foreign || status == rules.Unsupported {
		return nil
	}
	current := withoutManagedFields(o)
	var err error
	switch {
	case status == rules.Current:
	case m.Converter != nil:
		current, err = m.Converter.Up(current)
		if err != nil {
			const fix = "fix or delete it before the upgrade: " +
				"afterwards it fails every list of its kind, and cannot be edited"
			f := catalog.Unconvertible.Findingf("cannot be converted to %s: %v", m.To, err)
			return []report.Finding{about(o, f, fix)}
		}
	default:
		current, err = rewrite.Decoded(m, current)
		if err != nil { // The provider's own webhook may still convert it.
			f := catalog.NotChecked.Findingf("could not validate %s as %s: %v", o.Identity(), m.To, err)
			return []report.Finding{about(o, f, "run `capi-migrate convert` on its source, and fix what that reports")}
		}
	}
	const fix = "fix the value now: the migration may let it pass, but a restore or `clusterctl move` will not"
	var findings []report.Finding
	for _, invalid := range m.NewSchema.Violations(current) {
		if invalid.Field != "<nil>" { // not about one field, but a remark on the other errors
			f := catalog.InvalidStored.Findingf("is not valid as %s: %s: %s", m.To, invalid.Field, describe(invalid))
			findings = append(findings, about(o, f, fix))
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
