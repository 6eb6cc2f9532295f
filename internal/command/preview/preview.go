// Package preview says what applying some objects would do to a management cluster.
//
// A prediction has three steps. Each object is applied as a dry run, in the way of the tool that
// manages it, and the results are laid over the live cluster. Cluster API's reconcilers then run against
// that overlay, for each Cluster whose topology may change. Last, Cluster API's comparisons say which of
// the changed objects replace Machines.
//
// If sources were converted in memory, a second prediction from the originals tells drift from what
// the conversion causes.
package preview

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/command/kube"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/apply"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/overlay"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/server"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/source"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/topology"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
)

// Options are the user's choices.
type Options struct {
	apply.Options
	// Namespace is that of the objects that name none.
	Namespace string
	// NoSubstitution says that each ${VARIABLE} is applied as it is written.
	NoSubstitution bool
	// Concurrency is how many objects or Clusters are worked on at once.
	Concurrency int
	// Progress, if set, is told how far a step has come. Calls do not overlap.
	Progress func(step string, done, total int)
}

// Run returns an error only if the cluster cannot be reached. What it cannot find out is [Unknown].
func Run(ctx context.Context, client *kube.Client, migrations *rules.Set, in source.Input, opts Options) (
	*Result, error) {
	s, err := server.New(ctx, client)
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("cannot use the API server at %s: %w", client.Host, err)
	}
	r := &Result{Server: client.Host, Converted: in.Originals != nil}
	for _, problem := range in.Problems {
		r.Objects = append(r.Objects, &Object{
			Place: problem.Place, Outcome: Unknown, Reason: problem.Message, Fix: problem.Fix,
		})
	}
	if err != nil {
		r.Objects = append(r.Objects, (&Object{}).fail(err))
		return r.summarize(nil), nil
	}
	p := predict(ctx, s, migrations, in.Objects, opts)
	if r.Converted && slices.ContainsFunc(p.objects, func(o *Object) bool { return o.Outcome != NoChange }) {
		markDrift(p, predict(ctx, s, migrations, in.Originals, opts))
	}
	if err := context.Cause(ctx); errors.Is(err, context.Canceled) {
		return nil, err
	}
	r.Objects, r.Skipped, r.NotApplied = append(r.Objects, p.objects...), p.skipped, p.controllers()
	if len(r.Objects) == 0 {
		r.Objects = append(r.Objects, &Object{
			Outcome: Unknown, Reason: "the input has no object of Cluster API or a provider",
			Fix: "Check the paths, or that the command before the pipe succeeded.",
		})
	}
	return r.summarize(p), nil
}

// prediction is what one set of objects would do.
type prediction struct {
	Options
	server     *server.Server
	migrations *rules.Set
	overlay    *overlay.Overlay
	simulator  *topology.Simulator

	sources []source.Object
	// objects holds those of the files, and then those that topologies would change.
	objects []*Object
	// inFiles holds the former by key.
	inFiles    map[server.Key]*Object
	skipped    int
	namespaces parallel.Memo[string, references]
}

func predict(ctx context.Context, s *server.Server, migrations *rules.Set, sources []source.Object,
	opts Options) *prediction {
	opts.Migrations = migrations
	p := &prediction{
		Options: opts, server: s, migrations: migrations, overlay: overlay.New(s, migrations),
		sources: sources, inFiles: map[server.Key]*Object{},
	}
	ctx, stop := context.WithCancel(ctx) // ends the reconcilers' caches
	defer stop()
	var err error
	p.simulator, err = topology.New(ctx, p.overlay)
	if err != nil {
		p.objects = append(p.objects, (&Object{}).fail(err))
		return p
	}
	var clusters, others []*Object
	for _, o := range p.identify(ctx) {
		if o.key.GroupKind == clusterKind.GroupKind() {
			clusters = append(clusters, o)
		} else {
			others = append(others, o)
		}
	}
	// A Cluster is admitted against its class as that will be.
	p.applyAll(ctx, "objects", others)
	p.applyAll(ctx, "Clusters", clusters)

	inFiles := slices.Concat(others, clusters)
	p.each("rollouts", len(inFiles), func(i int) { p.judgeInFiles(ctx, inFiles[i]) })
	p.reconcileTopologies(ctx, inFiles)
	return p
}

// each does some work side by side, and reports its progress.
func (p *prediction) each(step string, count int, work func(i int)) {
	var mutex sync.Mutex
	done := 0
	parallel.With(p.Concurrency, count, func(i int) {
		work(i)
		mutex.Lock()
		defer mutex.Unlock()
		done++
		if p.Progress != nil {
			p.Progress(step, done, count)
		}
	})
}
