// Package live audits a management cluster, or a dump of one. It gathers the objects, hands them to
// the checks in storage and health, and comes to a verdict on the next step of the migration.
package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/live/fleet"
	"github.com/capi-migrate/capi-migrate/internal/live/kube"
	"github.com/capi-migrate/capi-migrate/internal/live/storage"
	"github.com/capi-migrate/capi-migrate/report"
)

// Options say what to audit and how.
type Options struct {
	// Namespace and Cluster narrow the audit when they are set.
	Namespace, Cluster string
	// Grace is how long an expected Unknown may last.
	Grace time.Duration

	// The rest is for a live cluster only.
	SkipDryRun, SkipSecrets bool
	// Concurrency is how many dry runs are under way at once.
	Concurrency int
	// Progress may be nil. Total grows as kinds are listed. Calls do not overlap.
	Progress func(kind string, done, total int)
}

// audit is what has been gathered so far.
type audit struct {
	Options
	fleet fleet.Fleet

	mutex    sync.Mutex // guards the rest, which dry runs add to
	findings []report.Finding
	gaps     []*gap
	tallies  map[*fleet.Kind]*tally
}

// tally counts one kind's objects.
type tally struct {
	objects, passed, failed int
	// listed is set once all objects have been seen.
	listed    bool
	storedOld *int
}

func newAudit(opts Options) *audit { return &audit{Options: opts, tallies: map[*fleet.Kind]*tally{}} }

func (a *audit) setKinds(kinds []*fleet.Kind) {
	slices.SortFunc(kinds, fleet.CompareKinds)
	a.fleet.Kinds = kinds
	for _, k := range kinds {
		a.tallies[k] = &tally{}
	}
}

func (a *audit) report(findings ...report.Finding) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.findings = append(a.findings, findings...)
}

func (a *audit) inScope(o *fleet.Object) bool {
	return (a.Namespace == "" || o.Namespace == a.Namespace) && (a.Cluster == "" || a.fleet.ClusterName(o) == a.Cluster)
}

// admit records an object, unless it is out of scope or known already.
func (a *audit) admit(o *fleet.Object) bool { return a.inScope(o) && a.fleet.Add(o) }

// Cluster audits a live cluster. It fails only when it can say nothing at all: once the context
// ends it returns what it has, with the rest marked as not checked.
func Cluster(ctx context.Context, client *kube.Client, opts Options) (*Result, error) {
	s := &scanner{audit: newAudit(opts), client: client}
	s.fleet.Now = time.Now()
	if err := s.discover(ctx); err != nil {
		return nil, err
	}
	if s.fleet.Kind(fleet.ClusterKind) == nil {
		return nil, fmt.Errorf("%s has no Cluster API: choose the management cluster with --context or --kubeconfig", client.Host)
	}
	s.scan(ctx)
	if stageOf(&s.fleet) != BeforeUpgrade {
		s.scanDependents(ctx)
	}
	if len(s.gaps) == 0 && len(s.fleet.Objects) == 0 && opts.scope() != "" {
		return nil, errors.New("no Cluster API objects in " + opts.scope())
	}
	if opts.SkipDryRun {
		s.leftOut("the dry run was left out with --skip-dry-run")
	}
	if opts.SkipSecrets && stageOf(&s.fleet) != BeforeUpgrade {
		s.leftOut("the ownerReferences of Secrets were left out with --skip-secrets")
	}
	return s.conclude(client.Host), nil
}

// Dump audits the objects of a dump, which may hold CRDs, and may be partial. Ages are measured
// from its newest timestamp.
func Dump(source string, objects []capi.Object, opts Options) (*Result, error) {
	a := newAudit(opts)
	var kinds []*fleet.Kind
	for _, raw := range objects {
		if k := fleet.KindOf(raw); k != nil && raw.Kind() == "CustomResourceDefinition" &&
			!slices.ContainsFunc(kinds, func(known *fleet.Kind) bool { return known.GroupKind == k.GroupKind }) {
			kinds = append(kinds, k)
		}
	}
	a.setKinds(kinds)
	// kubectl hides managedFields unless asked, and then every argument would seem to have lost its owner.
	hasManagers := slices.ContainsFunc(objects, func(o capi.Object) bool { return o.At("metadata", "managedFields") != nil })
	for _, clusters := range []bool{true, false} {
		for _, raw := range objects {
			if isCluster := raw.Kind() == fleet.ClusterKind.Kind && raw.Group() == fleet.ClusterKind.Group; isCluster == clusters {
				a.fleet.AllClusters = a.fleet.AllClusters || isCluster
				a.addDumped(raw, hasManagers)
			}
		}
	}
	if len(a.fleet.Objects) == 0 && (len(kinds) == 0 || opts.scope() != "") {
		return nil, errors.New("no Cluster API objects in " + strings.TrimPrefix(opts.scope()+" of "+source, " of "))
	}
	a.leftOut("a dump allows no dry run, and may not hold everything")
	if len(kinds) == 0 {
		a.leftOut("the dump has no CRDs, so stored versions and provider contracts are unknown")
	}
	if !hasManagers {
		a.leftOut("the dump has no managedFields, so writers and argument owners are unknown; kubectl needs --show-managed-fields")
	}
	return a.conclude(source), nil
}

func (a *audit) addDumped(raw capi.Object, hasManagers bool) {
	o := fleet.ObjectOf(raw)
	a.fleet.Now = fleet.Latest(a.fleet.Now, o.Newest)
	k := a.fleet.Kind(o.GroupKind)
	if k == nil && !capi.IsClusterAPIGroup(o.Group) && !hasAuditedOwner(o) || !a.admit(o) {
		return
	}
	if k != nil {
		a.tallies[k].objects++
	}
	a.report(storage.Predict(raw)...)
	a.report(storage.CheckDropped(raw, o, a.fleet.ClusterOf(o))...)
	if hasManagers {
		a.report(storage.CheckArguments(raw)...)
	}
}

func hasAuditedOwner(o *fleet.Object) bool {
	return slices.ContainsFunc(o.Owners, func(owner fleet.Ref) bool { return capi.IsClusterAPIGroup(owner.Group) })
}

// scope names the part that the options narrow the audit to, or is empty.
func (o Options) scope() string {
	switch {
	case o.Cluster != "" && o.Namespace != "":
		return "Cluster " + o.Namespace + "/" + o.Cluster
	case o.Cluster != "":
		return "Cluster " + o.Cluster
	case o.Namespace != "":
		return "namespace " + o.Namespace
	}
	return ""
}
