package prove

import (
	"context"
	"fmt"
	"reflect"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/build"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/classes"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/gitops"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/trace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
	"github.com/capi-migrate/capi-migrate/report"
)

const byHandFix = "Simplify the patches on that field, or convert this tree by hand."

// check builds from the new texts, and compares each object with the one that was built before.
func (p *prover) check(ctx context.Context, b *build.Build) (problems []problem) {
	failure := func(format string, args ...any) []problem {
		return []problem{{Finding: b.Kustomization.Findingf(catalog.NotProved, byHandFix, format, args...)}}
	}
	after, err := b.Run(ctx, p.newText, p.components)
	if err != nil {
		return failure("it would no longer build: %v", err)
	}
	if len(after) != len(b.Before) {
		return failure("it would build %d objects instead of %d", len(after), len(b.Before))
	}
	now := map[build.ID]string{}
	for _, o := range after {
		now[o.ID] = o.JSON
	}
	origins := map[build.ID]*trace.Origin{}
	for _, o := range b.Objects {
		namespace, name := placeholder.Restore(o.Namespace()), placeholder.Restore(o.Name())
		origins[build.ID{Group: o.Group(), Kind: o.Kind(), Namespace: namespace, Name: name}] = o.Origin
	}
	for _, was := range b.Before {
		if now[was.ID] == was.JSON {
			continue
		}
		from := origins[was.ID]
		pair := comparison{was: was, now: now[was.ID]}
		if p.blocked[from] == nil {
			pair.class = p.classes[from]
		}
		for _, found := range p.compare(pair) {
			if finding, isShown := p.locate(b.Kustomization, found, was.ID, from); isShown {
				problems = append(problems, problem{finding, from})
			}
		}
	}
	return problems
}

// locate puts a finding about a built object where its reader can act on it.
func (p *prover) locate(
	k *tree.Kustomization, found verify.Problem, id build.ID, from *trace.Origin,
) (finding report.Finding, isShown bool) {
	finding = k.Locate(found.Finding)
	finding.Object = report.Object{Kind: id.Kind, Namespace: id.Namespace, Name: id.Name}
	asBuilt := "as " + k.Name() + " builds it, " + finding.Message
	isInvalid := found.Rule == catalog.InvalidResult.Name
	if isInvalid && k.IsUsed {
		finding.Severity, finding.Message = report.Warning, asBuilt
		finding.Fix = "Nothing, if only the overlays that complete it are applied."
	}
	switch {
	case found.Rule == catalog.OverlayReorders.Name || from == nil:
		return finding, true
	case finding.Severity == report.Error:
		finding.Message = asBuilt
	case isInvalid:
	case !p.onlyProvedBuilt[from.File()]:
		return finding, false // The file's own proof has said it.
	case found.Rule == catalog.InvalidOriginal.Name && k.IsUsed:
		return finding, false // An overlay may complete it.
	}
	finding.Object = from.Identity
	return files.Place{Doc: from.Doc, Node: manifest.NodeAt(from.Node, found.Path)}.Locate(finding), true
}

// comparison is one object as the old tree and the new build it.
type comparison struct {
	was build.Object
	now string
	// class is set for a ClusterClass whose references move.
	class *classes.Class
}

func (p *prover) compare(pair comparison) []verify.Problem {
	known, isKnown := p.compared.Load(pair)
	if !isKnown {
		known = pair.run(p.traced.Tree.Converter)
		p.compared.Store(pair, known)
	}
	return known.([]verify.Problem)
}

func notProved(message string) []verify.Problem {
	finding := catalog.NotProved.Findingf("%s", message)
	finding.Fix = byHandFix
	return []verify.Problem{{Finding: finding}}
}

func (c comparison) run(converter *values.Converter) []verify.Problem {
	// A generator may have taken in a converted file, and a controller's patches are proved in its own build.
	if c.was.ID.Group == "" && converter.Mentions(c.was.JSON) || gitops.IsControllerGroup(c.was.ID.Group) {
		return nil
	}
	before, after := readBuilt(c.was.JSON), readBuilt(c.now)
	if before.Root == nil || after.Root == nil {
		return notProved("the object would be gone")
	}
	old, got := values.DecodeObject(before.Root), values.DecodeObject(after.Root)
	if c.class != nil {
		// Package clusterclass proves the moves. What remains is the class as it was before them.
		unmoved, _ := converter.Convert(old)
		moved, findings := c.class.Move(unmoved)
		if values.FirstError(findings) != nil || !values.SameBody(moved, got) {
			return notProved("the class's patches would differ from the conversion of those that are built now")
		}
		if converter.ForCurrent(old.APIVersion(), old.Kind()) != nil {
			return nil
		}
		unmoved["metadata"] = got["metadata"]
		after.Text = values.ToYAML(unmoved)
		after.Root, _ = yamledit.Read(after.Text)
	}
	migration := converter.MigrationOf(old)
	if migration == nil || old.APIVersion() == got.APIVersion() {
		if !reflect.DeepEqual(converter.WithRaisedOwners(old), got) {
			return notProved("the object would change, though it keeps its version")
		}
		return nil
	}
	claim, err := verify.NewClaim(before, []verify.Subject{{Migration: migration}})
	if err != nil {
		return notProved(err.Error())
	}
	problems := claim.Check(after, verify.Options{Reordered: catalog.OverlayReorders, ByRules: rewrite.Decoded})[0]
	for i := range problems {
		explain(&problems[i], got, migration)
	}
	return problems
}

// explain adds to a problem what only applies to a build.
func explain(p *verify.Problem, got capi.Object, migration *rules.Migration) {
	isArgument := len(p.Path) > 2 && values.HasPath(migration.ArgumentPaths(), p.Path[:len(p.Path)-2])
	value, _ := got.Lookup(p.Path)
	switch text := fmt.Sprint(value); {
	case p.Rule == catalog.OverlayReorders.Name:
		p.Message, p.Path = "applying this build rolls Machines: "+p.Message, nil
		p.Fix = "Plan for the rollout, and give a template a new name. " +
			"Or add a patch here that writes the list out sorted."
	case p.Rule == catalog.InvalidResult.Name && isArgument && placeholder.In(text):
		p.Message += ", since kustomize prints " + placeholder.Restore(text) + " without quotes"
		p.Fix = migration.From + ` refuses that too. ` +
			`Put the quotes into the variable, as in ${PODS:="110"}, and convert again.`
	}
}

// readBuilt gives an object as kustomize prints it, where a variable has lost its quotes.
func readBuilt(object string) verify.Document {
	o := values.FromJSON(object)
	switch {
	case o == nil:
		return verify.Document{}
	case !strings.Contains(object, "$") && !placeholder.In(object):
		return verify.Document{Text: object, Root: values.Encode(o)} // Printing would change nothing.
	}
	d := verify.Document{Text: placeholder.MaskVariables(values.ToYAML(o))}
	d.Root, _ = yamledit.Read(d.Text)
	return d
}
