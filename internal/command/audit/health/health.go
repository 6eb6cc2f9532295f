// Package health checks the conditions of a fleet's objects, and arranges the objects as one tree
// for each Cluster. It tells faults from what is normal for an object's stage of life.
package health

import (
	"cmp"
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/report"
)

// reconcileDelay is how long a working controller may take to reconcile an object.
const reconcileDelay = 30 * time.Second

type assessor struct {
	fleet *fleet.Fleet
	grace time.Duration
	// pausedNamespaces hold a paused object whose Cluster could not be read.
	pausedNamespaces map[string]bool
	// reported has each kind and condition type that some object reports.
	reported map[[2]string]bool
}

// Assess returns a tree for each Cluster, and one for each namespace's objects that belong to none,
// the worst first. An expected Unknown becomes a warning once it is older than grace.
func Assess(f *fleet.Fleet, grace time.Duration) []*Tree {
	a := &assessor{fleet: f, grace: grace, pausedNamespaces: map[string]bool{}, reported: map[[2]string]bool{}}
	for _, o := range f.Objects {
		for _, c := range o.Conditions {
			a.reported[[2]string{o.Kind, c.Type}] = true
		}
		if !f.AllClusters && !o.Paused && o.Conditions.Get("Paused").Status == fleet.True && f.ClusterOf(o) == nil {
			a.pausedNamespaces[o.Namespace] = true
		}
	}
	trees := buildTrees(f)
	for _, tree := range trees {
		for _, root := range tree.Roots {
			a.assess(root)
			tree.State = max(tree.State, root.Worst)
		}
		slices.SortStableFunc(tree.Roots, worstFirst)
		cluster := tree.Cluster()
		if cluster != nil && tree.State < Warning && (tree.State != NotReady || cluster.State != Healthy) {
			// One Machine that is coming up, going away or paused does not make its Cluster so.
			tree.State = cluster.State
		}
	}
	slices.SortStableFunc(trees, func(x, y *Tree) int { return cmp.Compare(y.State, x.State) })
	return trees
}

// assess works from the leaves up, because an Unknown may be inherited from below.
func (a *assessor) assess(n *Node) {
	for _, child := range n.Children {
		a.assess(child)
	}
	o := n.Object
	pause := a.pause(o)
	if pause != "" {
		n.note(catalog.Paused.Findingf("%s", pause), "")
	} else {
		a.checkMissing(n)
		a.checkStale(n)
		a.checkProvisioning(n)
	}
	a.checkTopology(n)
	a.checkUnknown(n, pause != "")
	checkMalformed(n)
	a.checkFailure(n)

	n.State = a.state(n, pause != "")
	n.Worst = n.State
	for _, child := range n.Children {
		n.Worst = max(n.Worst, child.Worst)
	}
	slices.SortStableFunc(n.Children, worstFirst)
	slices.SortStableFunc(n.Notes, func(x, y *Note) int { return severityRank[y.Severity] - severityRank[x.Severity] })
}

var severityRank = map[report.Severity]int{report.Info: 0, report.Warning: 1, report.Error: 2}

func worstFirst(x, y *Node) int { return cmp.Compare(y.Worst, x.Worst) }

// pause says why an object is paused, or returns "".
func (a *assessor) pause(o *fleet.Object) string {
	cluster := a.fleet.ClusterOf(o)
	switch {
	case o.IsPaused():
		return "paused"
	case cluster != nil && cluster.PausesCluster:
		return "paused with its Cluster"
	case o.Cluster == "" && len(o.Conditions) == 0 && o.Is("KubeadmControlPlane") && a.pausedNamespaces[o.Namespace]:
		// A control plane that was paused from its creation has no owner, no label and no conditions.
		return "probably paused with a Cluster that was not read, like others in its namespace"
	}
	return ""
}

func (a *assessor) since(t time.Time) time.Duration {
	if t.IsZero() {
		return math.MaxInt64
	}
	return max(0, a.fleet.Now.Sub(t))
}

func (a *assessor) isRecent(t time.Time) bool { return a.since(t) < min(reconcileDelay, a.grace) }

func (a *assessor) age(t time.Time) string {
	if t.IsZero() {
		return "an unknown time"
	}
	return duration.HumanDuration(a.since(t))
}

func (a *assessor) checkFailure(n *Node) {
	if failure := n.Object.Failure; failure != "" {
		n.note(catalog.FailureIgnored.Findingf("has a failure on which v1beta2 does not act: %s", oneLine(failure)),
			"fix the cause or replace the Machine yourself: from "+capi.FirstWithV1Beta2+
				" this no longer starts remediation")
	}
}
