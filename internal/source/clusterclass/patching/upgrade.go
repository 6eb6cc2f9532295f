package patching

import (
	"errors"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

// Failure is why a class's patches fail for one of its Clusters.
type Failure struct {
	Cluster string
	Err     error
	// ByTemplate is set if the patches work on the template as it is stored now. Otherwise a value or an
	// enabledIf cannot be worked out.
	ByTemplate bool
}

// FailuresAfterUpgrade runs a reference's patches, as they are, for each Cluster. It returns the failures that
// come with the upgrade of Cluster API. That stores the template at its new version, whose old view lacks empty
// collections and removed fields, and it takes away some built-in variables.
//
// The template is nil if it is not known, or if the upgrade does not convert it.
func (t *Verifier) FailuresAfterUpgrade(ref TemplateRef, template capi.Object) ([]Failure, error) {
	operations := t.Operations(ref)
	if len(operations) == 0 {
		return nil, nil
	}
	var stored, migrated capi.Object
	if template != nil && ref.Migration != nil {
		var err error
		migrated, err = oldView(template, ref.Migration)
		if err != nil {
			return nil, err
		}
		stored = specOnly(template)
		if ref.makesObject() {
			addOwnMetadata(stored, operations)
			addOwnMetadata(migrated, operations)
		}
	}
	t.original.mu.Lock()
	defer t.original.mu.Unlock()
	script := t.original.newScript(operations)
	var failures []Failure
	breaks := map[digest]error{} // by the signature of the run, which many Clusters share
	for _, cluster := range t.clusters {
		runs, err := t.original.runsFor(cluster, ref, script)
		if err != nil {
			return nil, err
		}
		for _, r := range runs {
			if r.err != nil {
				failures = append(failures, Failure{Cluster: cluster.Name, Err: r.err})
				continue
			}
			signature := r.signature
			if _, known := breaks[signature]; !known && stored != nil {
				breaks[signature] = failsOnlyOn(migrated, stored, r.steps)
			}
			if breaks[signature] != nil {
				failures = append(failures, Failure{Cluster: cluster.Name, Err: breaks[signature], ByTemplate: true})
			}
		}
	}
	return failures, errors.Join(t.unreadable...)
}

// runsFor works out the operations for each use of a reference in a Cluster.
func (t *original) runsFor(cluster *clusterv1.Cluster, ref TemplateRef, operations *script) ([]*run, error) {
	uses, err := t.variablesOf(cluster, ref)
	if err != nil {
		return nil, err
	}
	defaults := map[string]string{}
	for name := range t.schemas.byName {
		defaults[name] = t.schemas.defaulted(name, "")
	}
	var runs []*run
	for _, values := range uses {
		r := operations.run((&base{values: merged(defaults, values), real: true, ofCluster: true}).scenario())
		if errors.Is(r.err, errLimit) {
			return nil, r.err
		}
		runs = append(runs, r)
	}
	return runs, nil
}

// failsOnlyOn returns the error of the steps on one template, if they work on the other.
func failsOnlyOn(migrated, stored capi.Object, steps []step) error {
	_, err := apply(migrated.Clone(), steps)
	if err == nil {
		return nil
	}
	_, storedErr := apply(stored.Clone(), steps)
	if storedErr == nil {
		return err
	}
	return nil
}
