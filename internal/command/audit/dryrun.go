package audit

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/storage"
	"github.com/capi-migrate/capi-migrate/internal/command/kube"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

// conflictRetries is how often an object may change under a dry run before the audit gives up on it.
const conflictRetries = 5

// dryRunner dry-runs one kind's migration.
type dryRunner struct {
	*scanner
	kind *fleet.Kind
	// breakers has one for each step.
	breakers []kube.Breaker
}

func (t *dryRunner) resource(o capi.Object) kube.Resource {
	return resourceOf(t.kind.Group, t.kind.Storage, t.kind.Plural, o.Namespace())
}

// try sends an object those of the migrator's patches that are still to come.
func (t *dryRunner) try(ctx context.Context, o capi.Object) {
	var findings []report.Finding
	due, complete := false, true
	for i, step := range storage.Steps {
		if !step.IsDue(t.kind, o) {
			continue
		}
		due = true
		var reply capi.Object
		sent := false
		err := t.breakers[i].Call(func() (err error) {
			sent = true
			o, reply, err = t.send(ctx, step, o)
			return err
		})
		switch {
		case err == nil:
			findings = append(findings, step.Compare(o, reply)...)
		case apierrors.IsNotFound(err) && !kube.IsWebhookDown(err):
			return // it was deleted meanwhile: the CRD says whether there is a status to patch
		case kube.IsWebhookDown(err) && sent:
			findings = append(findings, step.Refused(o, err))
			fallthrough
		case !sent || kube.IsUnanswered(err) || kube.IsUnauthorized(err) || apierrors.IsConflict(err):
			complete = false
			t.couldNot(ctx, "dry-run", t.kind.Kind, err)
		default:
			findings = append(findings, step.Refused(o, err))
		}
	}
	// Where both steps fail alike, the object has one problem.
	findings = slices.CompactFunc(findings, func(a, b report.Finding) bool {
		return a.Rule == b.Rule && a.Fix == b.Fix
	})
	t.report(findings...)
	if failed := output.Count(findings, report.Error) > 0; failed || due && complete {
		t.count(!failed)
	}
}

// send returns the object that the patch was made for, which is newer than o after a conflict, and the reply.
func (t *dryRunner) send(ctx context.Context, step storage.Step, o capi.Object) (_, reply capi.Object, err error) {
	for range conflictRetries {
		if !step.IsDue(t.kind, o) {
			return o, o, nil // whoever changed it has done the step
		}
		reply, err = t.client.DryRun(ctx, t.resource(o), o.Name(), step.Patch(&t.fleet, t.kind, o))
		if !apierrors.IsConflict(err) {
			break
		}
		fresh, err := t.client.Get(ctx, t.resource(o), o.Name())
		if err != nil {
			return o, nil, err
		}
		o = fresh
	}
	return o, reply, err
}

func (t *dryRunner) count(passed bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if passed {
		t.counts[t.kind].passed++
	} else {
		t.counts[t.kind].failed++
	}
}
