// Package audit audits a management cluster, or a dump of one. It gathers the objects, hands them to
// the checks in storage and health, and comes to a verdict on the next step of the migration.
package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/kube"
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
	if err := s.discover(ctx); err != nil && ctx.Err() != nil {
		why, fix := whyStopped(ctx)
		return nil, fmt.Errorf("%s before it had read the CRDs of %s: %s", why, client.Host, fix)
	} else if err != nil {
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
