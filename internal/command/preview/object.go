package preview

import (
	"context"
	"errors"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/kube"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/change"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/overlay"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/rollout"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/server"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/source"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/topology"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/report"
)

// Outcome is what would happen to an object, a Cluster or the whole fleet.
type Outcome string

// The outcomes, mildest first. A verdict is never New: creating an object counts as InPlace.
const (
	NoChange Outcome = "no-change"
	New      Outcome = "new"
	InPlace  Outcome = "in-place"
	Unknown  Outcome = "unknown"
	Rolls    Outcome = "rolls"
	Refused  Outcome = "refused"
)

func (o Outcome) rank() int {
	return slices.Index([]Outcome{NoChange, New, InPlace, Unknown, Rolls, Refused}, o)
}

func worse(a, b Outcome) Outcome {
	if b.rank() > a.rank() {
		return b
	}
	return a
}

// Object is the outcome for one object. Without a kind it is about a file, or about the whole run.
type Object struct {
	report.Object
	source.Place
	Outcome Outcome `json:"outcome"`
	// Generated is set for what the topology reconciler does, as opposed to the apply itself.
	Generated bool `json:"generated,omitempty"`
	Deleted   bool `json:"deleted,omitempty"`
	// Paused is set if nothing happens until the object or its Cluster is resumed.
	Paused    bool   `json:"paused,omitempty"`
	AppliedBy string `json:"appliedBy,omitempty"`
	// Clusters are the names of those that it is a part of, in its own namespace.
	Clusters []string `json:"clusters,omitempty"`
	// Machines is how many would be replaced.
	Machines int    `json:"machines,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Fix      string `json:"fix,omitempty"`
	// Cause is that of a refusal.
	Cause   Cause     `json:"cause,omitempty"`
	Changes []*Change `json:"changes,omitempty"`

	key    server.Key
	source *source.Object
	live   capi.Object
	// update is at the source's version, and current at the one that is compared. Both are empty if
	// the dry run failed.
	update, current overlay.Update
	// owner has the Machines that roll.
	owner server.Key
	// isUnchecked is set if some part is unknown, even if another is known to be worse.
	isUnchecked bool
}

// Change is a field that would change.
type Change struct {
	// Template is set for a field of a template that replaces the one that the object names now. It is its kind.
	Template string `json:"template,omitempty"`
	Field    string `json:"field"`
	change.Change
	Rolls bool  `json:"rolls,omitempty"`
	Cause Cause `json:"cause,omitempty"`
	source.Place

	// in is the template.
	in capi.Object
}

func newObject(o capi.Object) *Object {
	return &Object{Object: o.Identity(), Outcome: NoChange, key: server.KeyOf(o)}
}

// isChanged reports whether the object has a new form to lay over the cluster.
func (o *Object) isChanged() bool {
	return o.update.After != nil && (o.update.Before == nil || len(o.Changes) > 0)
}

func (o *Object) specChanges() []*Change {
	return slices.DeleteFunc(slices.Clone(o.Changes), func(c *Change) bool { return c.Path[0] == "metadata" })
}

// isRotation reports whether a change is to the name of a generated template, which is random.
func (o *Object) isRotation(c *Change) bool {
	return o.Generated && slices.ContainsFunc(machineRefs, func(ref fieldpath.Path) bool {
		return c.Template == "" && slices.Equal(c.Path, ref.Child("name"))
	})
}

func (o *Object) worsen(outcome Outcome) { o.Outcome = worse(o.Outcome, outcome) }

func (o *Object) rolls(owner capi.Object, extent rollout.Extent) {
	o.worsen(Rolls)
	o.owner, o.Machines = server.KeyOf(owner), extent.Machines(owner)
}

// unknown keeps the first reason.
func (o *Object) unknown(reason, fix string) {
	if !o.isUnchecked && o.Outcome != Refused {
		o.Reason, o.Fix = reason, fix
	}
	o.isUnchecked = true
	o.worsen(Unknown)
}

// fail records a refusal, or else why the outcome is unknown.
func (o *Object) fail(err error) *Object {
	reason := change.HideInMessage(err.Error())
	if server.IsRefused(err) {
		o.Outcome, o.Reason, o.Fix = Refused, reason, fixFor(err)
	} else {
		o.unknown(reason, fixFor(err))
	}
	return o
}

func fixFor(err error) string {
	switch {
	case server.IsConflict(err):
		return "If the tool forces conflicts, pass --force-conflicts."
	case errors.Is(err, errClassComesLater):
		return "If the Cluster needs the changed class, release the class first."
	case kube.IsUnauthorized(err):
		return "Grant the rights in deploy/rbac-preview.yaml."
	case kube.IsWebhookDown(err):
		return "Get the provider's controller running, and preview again."
	case errors.Is(err, server.ErrNotServed):
		return "Upgrade Cluster API and its providers first. `capi-migrate audit` says whether that is safe."
	case errors.Is(err, topology.ErrExtension):
		return "Try the change on a test Cluster first."
	case errors.Is(err, context.DeadlineExceeded):
		return "Raise --timeout or --request-timeout."
	}
	return ""
}
