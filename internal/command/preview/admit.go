package preview

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/apply"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/overlay"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/server"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/topology"
)

// clusterWebhooks ends the names of Cluster API's two admission webhooks for Clusters.
const clusterWebhooks = ".cluster.cluster.x-k8s.io"

// Helm orders the kinds that it does not know by name.
var errClassComesLater = errors.New("a Helm upgrade applies a Cluster before its changed class")

// needsNewClass reports whether the server's answer for a Cluster rests on a class that the files change.
func (p *prediction) needsNewClass(sent capi.Object, answer error) bool {
	if server.KeyOf(sent).GroupKind != clusterKind.GroupKind() {
		return false
	}
	current, err := p.overlay.Current(overlay.Update{After: sent})
	class := p.inFiles[topology.ClassOf(current.After)]
	if err != nil || class == nil || class.Outcome == NoChange {
		return false
	}
	if answer != nil {
		return server.IsRefused(answer) && server.IsDeniedBy(answer, clusterWebhooks)
	}
	// The server has filled in the live class's defaults.
	return class.isChanged() &&
		!reflect.DeepEqual(class.current.Before.At("spec", "variables"), class.current.After.At("spec", "variables"))
}

// admitWithNewClass works a Cluster's topology out here, with Cluster API's webhook and the changed
// class. The server still decides on the rest. Its first answer has no After if it was a refusal.
func (p *prediction) admitWithNewClass(ctx context.Context, a apply.Applier, answer overlay.Update,
	sent capi.Object) (overlay.Update, error) {
	merged, err := a.Merge(ctx, p.server, answer.Before, sent)
	if err != nil {
		return overlay.Update{}, err
	}
	local, err := p.overlay.Current(overlay.Update{Before: answer.Before, After: merged})
	if err != nil {
		return overlay.Update{}, err
	}
	if class := topology.ClassOf(local.After); !p.overlay.Has(class) {
		return overlay.Update{}, fmt.Errorf("it depends on %s, which could not be applied", class)
	}
	admitted, err := p.simulator.Admit(ctx, local)
	if err != nil {
		return overlay.Update{}, err
	}
	if answer.After == nil {
		answer.After, err = p.dryRunWithoutTopology(ctx, a, answer.Before, merged)
		if err != nil {
			return overlay.Update{}, err
		}
	}
	update, err := p.overlay.Current(answer)
	if err != nil {
		return overlay.Update{}, err
	}
	update.After = update.After.Clone()
	update.After.Child("spec")["topology"] = admitted.At("spec", "topology")
	return update, nil
}

// dryRunWithoutTopology checks what the server never got to: the schema, and its other admission.
func (p *prediction) dryRunWithoutTopology(ctx context.Context, a apply.Applier, live, merged capi.Object) (
	capi.Object, error) {
	kind := server.KindOf(merged)
	definition, err := p.server.Definition(ctx, kind)
	if err != nil {
		return nil, err
	}
	schema, err := crd.New(definition, kind.Version, crd.Hints{})
	if err != nil {
		return nil, err
	}
	admission := schema.Admit(merged)
	if len(admission.Unknown) > 0 {
		return nil, &server.RefusedError{Cause: errors.New("unknown fields: " + listed(admission.Unknown))}
	}
	if len(admission.Invalid) > 0 {
		return nil, &server.RefusedError{Cause: admission.Invalid.ToAggregate()}
	}
	rest := merged.Clone()
	if live != nil {
		rest.Child("spec")["topology"] = live.At("spec", "topology")
		return a.Replace(ctx, p.server, rest)
	}
	// The webhook lets a new Cluster through whose class does not exist.
	const absent = "class-that-does-not-exist"
	if ref := rest.Child("spec", "topology", "classRef"); ref != nil {
		ref["name"] = absent
	} else {
		rest.Child("spec", "topology")["class"] = absent
	}
	return a.DryRun(ctx, p.server, nil, rest)
}
