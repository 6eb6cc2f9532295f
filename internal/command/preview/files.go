package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/apply"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/change"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/overlay"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/server"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/source"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
)

// identify makes an [Object] of each source that is Cluster API's or a provider's, and returns those
// that can be sent.
func (p *prediction) identify(ctx context.Context) (sendable []*Object) {
	for _, s := range p.sources {
		kind, err := p.server.Kind(ctx, server.KindOf(s.Object))
		isConfiguration := s.Object["metadata"] == nil && s.Object["spec"] == nil // such as clusterctl's metadata.yaml
		if errors.Is(err, server.ErrForeign) || isConfiguration {
			p.skipped++
			continue
		}
		s.Object = s.Clone()
		namespace := cmp.Or(s.Namespace(), p.Namespace)
		if err == nil && !kind.Namespaced {
			namespace = ""
		}
		server.Meta(s.Object).SetNamespace(namespace)

		o := newObject(s.Object)
		o.source, o.Place = &s, s.Place(nil)
		first := p.inFiles[o.key]
		switch {
		case first != nil && reflect.DeepEqual(first.source.Object, s.Object):
			continue
		case first != nil:
			o.unknown("the input also has it, with other content, at "+first.Place.String(),
				"Preview one overlay or environment at a time.")
		case err != nil:
			o.fail(err)
		case o.Name == "":
			o.unknown("it has no name", "")
		default:
			sendable = append(sendable, o)
		}
		p.objects, p.inFiles[o.key] = append(p.objects, o), cmp.Or(first, o)
	}
	return sendable
}

// applyAll dry-runs some objects, and lays those that change over the cluster.
func (p *prediction) applyAll(ctx context.Context, step string, objects []*Object) {
	p.each(step, len(objects), func(i int) {
		if err := p.apply(ctx, objects[i]); err != nil {
			objects[i].fail(err)
		}
	})
	for _, o := range objects {
		if o.isChanged() {
			p.overlay.Put(o.update.After)
		}
	}
}

func (p *prediction) apply(ctx context.Context, o *Object) error {
	live, err := p.server.Get(ctx, o.key, server.KindOf(o.source.Object).Version)
	o.live = live
	if variables := o.source.Unsubstituted(live); len(variables) > 0 && !p.NoSubstitution &&
		(err == nil || strings.Contains(o.key.String(), "${")) {
		o.unknown("it has variables that are not substituted: "+listed(variables),
			"Pipe the output of `clusterctl generate`, `flux build` or `envsubst` into `capi-migrate preview -`. "+
				"If they are meant for a shell on the Machine, pass --no-substitution.")
		return nil
	}
	if err != nil {
		return err
	}
	if isStaleExport(o.source.Object, live) {
		return &server.RefusedError{Cause: errors.New("its metadata.resourceVersion is not that of the live object")}
	}
	appliers := apply.Appliers(live, p.Options.Options)
	if live != nil {
		o.AppliedBy = appliers[0].String()
	}
	update, err := p.dryRun(ctx, appliers[0], live, *o.source)
	if err != nil && !server.IsRefused(err) {
		return err
	}
	for _, other := range appliers[1:] {
		otherUpdate, otherErr := p.dryRun(ctx, other, live, *o.source)
		if otherErr != nil && !server.IsRefused(otherErr) {
			return otherErr
		}
		if doubt := disagreement(update, otherUpdate, cmp.Or(err, otherErr)); doubt != "" {
			o.unknown(other.Doubt+", and that decides "+doubt,
				"Name the tool that applies the files with --field-manager, or set those fields in the source.")
			err = nil
			break
		}
	}
	if update.After == nil {
		return err
	}
	o.update = update
	return p.compare(o)
}

// isStaleExport reports whether a source was exported from the cluster before the object's last change.
func isStaleExport(source, live capi.Object) bool {
	version := source.Text("metadata", "resourceVersion")
	return live != nil && version != "" && version != live.Text("metadata", "resourceVersion")
}

// disagreement says in what two appliers' results differ, if they do. A refused update is empty.
func disagreement(a, b overlay.Update, refusal error) string {
	if (a.After == nil) != (b.After == nil) {
		return "whether the apply is refused (" + change.HideInMessage(refusal.Error()) + ")"
	}
	if a.After == nil {
		return ""
	}
	var fields []string
	for _, c := range change.Between(a.After, b.After) {
		fields = append(fields, c.Path.String())
	}
	if len(fields) == 0 {
		return ""
	}
	return "what becomes of " + listed(fields)
}

func (p *prediction) dryRun(ctx context.Context, a apply.Applier, live capi.Object, s source.Object) (
	overlay.Update, error) {
	sent := a.Prepare(live, s.Object)
	after, err := a.DryRun(ctx, p.server, live, sent)
	if p.needsNewClass(sent, err) {
		if err != nil && a.IsHelm() {
			return overlay.Update{}, fmt.Errorf("%w: %w", errClassComesLater, err)
		}
		return p.admitWithNewClass(ctx, a, overlay.Update{Before: live, After: after}, sent)
	}
	if live == nil && apierrors.IsNotFound(err) {
		return overlay.Update{}, fmt.Errorf("the server cannot check it before its namespace exists: %w", err)
	}
	if err != nil {
		return overlay.Update{}, err
	}
	return overlay.Update{Before: live, After: after}, nil
}

// controllers names the objects of Flux and Argo CD that stand between the files and the cluster.
func (p *prediction) controllers() []string {
	var names []string
	for _, o := range p.objects {
		if name := apply.Controller(o.live); name != "" && !o.Generated {
			names = append(names, name)
		}
	}
	for _, s := range p.sources {
		name := strings.TrimPrefix(s.Namespace()+"/"+s.Name(), "/")
		switch kind := s.Kind(); {
		case strings.HasSuffix(s.Group(), ".toolkit.fluxcd.io") && (kind == "Kustomization" || kind == "HelmRelease"):
			names = append(names, "Flux "+kind+" "+name)
		case s.Group() == "argoproj.io" && strings.HasPrefix(kind, "Application"):
			names = append(names, "Argo CD "+kind+" "+s.Name())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// listed names the first few of some things.
func listed(names []string) string {
	const most = 6
	return output.FirstOf(names, most)
}
