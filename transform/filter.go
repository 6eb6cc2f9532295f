// Package transform converts Cluster API objects from v1beta1 to v1beta2 in a kyaml pipeline.
//
// It runs the same stages and the same proof as the capi-migrate command, and does no I/O.
package transform

import (
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/krm"
	"github.com/capi-migrate/capi-migrate/report"
)

// Filter converts Cluster API's objects and passes all others on. An object that cannot be
// converted is passed on unchanged, with a finding of severity [report.Error].
type Filter struct {
	// CheckOnly changes nothing, and reports an error for each object that is not yet converted
	// or is half migrated.
	CheckOnly bool
	// Ignore names the rules whose findings are not reported.
	Ignore []string
	// Report receives every finding. If it is nil, the error findings become Filter's error.
	Report func(report.Finding)
}

var _ kio.Filter = Filter{}

// Filter implements [kio.Filter]. It does not modify the nodes that it is given, and
// returns those that need no change as they are.
func (f Filter) Filter(nodes []*yaml.RNode) ([]*yaml.RNode, error) {
	opts := krm.Options{CheckOnly: f.CheckOnly, Ignore: f.Ignore}
	result, findings, err := krm.Convert(providers.Builtin(), nodes, opts)
	if err != nil {
		return nil, err
	}
	var errs []error
	for _, finding := range findings {
		if f.Report != nil {
			f.Report(finding)
		} else if finding.Severity == report.Error {
			errs = append(errs, fmt.Errorf("%s: %s (%s)", finding.Object, finding.Message, finding.Rule))
		}
	}
	return result, errors.Join(errs...)
}
