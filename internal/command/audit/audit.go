// Package audit audits a management cluster, or a dump of one, in three steps:
//
//  1. [Cluster] or [Dump] reads the objects. Checks that need a whole object run as it passes, and only
//     a summary of it is kept, in a [fleet.Fleet].
//  2. The checks in packages storage, classes and health run on that fleet.
//  3. The cluster's [Stage] decides which findings block the next upgrade, which gives the [Verdict].
//
// The stages are those of Cluster API's own kinds. The set of migrations also adds providers' kinds
// to the audit, whose objects are then validated against the version that they move to.
package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/classes"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/helm"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/repair"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/storage"
	"github.com/capi-migrate/capi-migrate/internal/command/kube"
	"github.com/capi-migrate/capi-migrate/report"
)

// The values of [Options] for a caller that has no preference.
const (
	DefaultGrace       = 30 * time.Minute
	DefaultConcurrency = 8
)

// Options say what to audit and how.
type Options struct {
	// Namespace and Cluster narrow the audit when they are set.
	Namespace, Cluster string
	// Grace is how long an expected Unknown may last.
	Grace time.Duration

	// The rest is for a live cluster only.
	SkipDryRun, SkipSecrets bool
	// HelmReleases reads Helm's records, and so the data of some Secrets.
	HelmReleases bool
	// Connection is for the commands in fixes.
	Connection repair.Connection
	// Concurrency is how many dry runs are under way at once.
	Concurrency int
	// Progress may be nil. Total grows as kinds are listed. Calls do not overlap.
	Progress func(kind string, done, total int)
}

// collector holds what has been read and found so far.
type collector struct {
	Options
	fleet   fleet.Fleet
	helm    helm.Records
	classes classes.Inputs
	// objects counts the objects of each kind.
	objects map[schema.GroupKind]int

	mutex     sync.Mutex // guards the rest, which dry runs add to
	findings  []report.Finding
	unchecked []*uncheckedPart
	counts    map[*fleet.Kind]*kindCounts
}

// kindCounts counts one kind's dry runs.
type kindCounts struct {
	passed, failed int
	// listed is set once all objects have been seen.
	listed    bool
	storedOld *int
}

func newCollector(set *rules.Set, opts Options) *collector {
	return &collector{
		Options: opts, fleet: fleet.Fleet{Migrations: set},
		objects: map[schema.GroupKind]int{}, counts: map[*fleet.Kind]*kindCounts{},
	}
}

// addKinds adds the kinds that are new to the fleet, and returns them.
func (a *collector) addKinds(kinds ...*fleet.Kind) (added []*fleet.Kind) {
	for _, k := range kinds {
		if k != nil && a.fleet.Kind(k.GroupKind) == nil {
			a.fleet.Kinds = append(a.fleet.Kinds, k)
			a.counts[k] = &kindCounts{}
			added = append(added, k)
		}
	}
	return added
}

func (a *collector) report(findings ...report.Finding) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.findings = append(a.findings, findings...)
}

func (a *collector) inScope(o *fleet.Object) bool {
	inNamespace := a.Namespace == "" || o.Namespace == a.Namespace
	isChosen := func(cluster types.NamespacedName) bool { return cluster.Name == a.Cluster }
	return inNamespace && (a.Cluster == "" || slices.ContainsFunc(a.fleet.ClustersOf(o), isChosen))
}

// record adds an object to the fleet, and reports whether it is new and in scope.
func (a *collector) record(raw capi.Object, o *fleet.Object) bool {
	if !a.inScope(o) || !a.fleet.Add(o) {
		return false
	}
	o.ArgumentRepair = storage.RepairArguments(a.fleet.Migrations, raw)
	a.objects[o.GroupKind]++
	a.report(storage.CheckDropped(&a.fleet, raw, o)...)
	a.report(storage.CheckJoin(raw, o)...)
	a.classes.Add(raw, o)
	return true
}

// Cluster audits a live cluster. It fails only when it can say nothing at all: once the context
// ends it returns what it has, with the rest marked as not checked.
func Cluster(ctx context.Context, client *kube.Client, set *rules.Set, opts Options) (*Result, error) {
	s := &scanner{collector: newCollector(set, opts), client: client}
	s.fleet.Now = time.Now()
	err := s.discover(ctx)
	if err != nil && ctx.Err() != nil {
		why, fix := whyStopped(ctx)
		return nil, fmt.Errorf("%s before it had read the CRDs of %s: %s", why, client.Host, fix)
	}
	if err != nil {
		return nil, err
	}
	if s.fleet.Kind(fleet.ClusterKind) == nil {
		const fix = "choose the management cluster with --context or --kubeconfig"
		return nil, fmt.Errorf("%s has no Cluster API: %s", client.Host, fix)
	}
	s.readRelease(ctx)
	s.scan(ctx, s.fleet.Kinds)
	s.scan(ctx, s.discoverReferenced(ctx))
	if stageOf(&s.fleet) != BeforeUpgrade {
		s.scanDependents(ctx)
	}
	if opts.HelmReleases {
		s.scanHelmRecords(ctx)
	}
	if len(s.unchecked) == 0 && len(s.fleet.Objects) == 0 && opts.scope() != "" {
		return nil, errors.New("no Cluster API objects in " + opts.scope())
	}
	if opts.SkipDryRun {
		s.skipped("the dry run was skipped with --skip-dry-run")
	}
	if opts.SkipSecrets && stageOf(&s.fleet) != BeforeUpgrade {
		s.skipped("the ownerReferences of Secrets were skipped with --skip-secrets")
	}
	return s.result(client.Host), nil
}

func hasClusterAPIOwner(o *fleet.Object) bool {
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
