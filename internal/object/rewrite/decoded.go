package rewrite

import (
	"errors"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// Decoded applies the rules to a copy of a decoded object, for a kind that has no converter. With an
// error it returns what they made of the rest.
func Decoded(m *rules.Migration, old capi.Object) (capi.Object, error) {
	root := yamledit.Encode(map[string]any(old))
	result := Object(root, m, Options{})
	value, err := yamledit.Decode(root)
	for _, finding := range result.Findings {
		if err == nil && finding.Severity == report.Error {
			err = errors.New(finding.Message)
		}
	}
	fields, _ := value.(map[string]any)
	return fields, err
}
