// Package embedded converts the objects that are plain nodes in another document: a Crossplane Object or
// Composition, an Ansible task, or an OpenShift Template.
//
// It knows these holders by name, since other tools hold what only looks like an object: a pattern to
// match, or a patch. The paths with which the holder fills in or reads the object move with it. The
// verifier gets the object as the holder completes it, with a variable for each value that is filled in.
package embedded

import (
	"context"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/view"
	"github.com/capi-migrate/capi-migrate/report"
)

// held is an object in its holder.
type held struct {
	manifest.Object
	paths []path
	// obstacle, if set, says why the holder would not work with the converted object.
	obstacle string
	// isAnsible is set where strings are Jinja templates, and the object is merged into one that exists.
	isAnsible bool
	// waitsForReady and query are how Crossplane tells that the object is ready.
	waitsForReady bool
	query         string
}

// holderKeys are in the text of every holder.
var holderKeys = []string{"forProvider", "Composition", "definition:", "template.openshift.io"}

func mayHold(migrations *rules.Set, text string) bool {
	return slices.ContainsFunc(holderKeys, func(key string) bool { return strings.Contains(text, key) }) &&
		migrations.Mentions(text)
}

// Convert takes plain files, whose own objects are converted already.
func Convert(ctx context.Context, p *plan.Plan, files []*workspace.File) {
	parallel.Each(len(files), func(i int) {
		if f := files[i]; ctx.Err() == nil && mayHold(p.Migrations, f.Text) && !manifest.IsUneditable(f.Name, f.Text) {
			p.Guard(func() { p.Record(f, convertFile(p, f)) }, f)
		}
	})
}

func convertFile(p *plan.Plan, f *workspace.File) manifest.Result {
	whole := manifest.Result{Objects: p.Objects(f)}
	parts, originals := yamledit.Split(f.Text), yamledit.Split(f.Original)
	layout := yamledit.GuessLayout(f.Text)
	var b strings.Builder
	for i, part := range parts {
		if len(originals) == len(parts) {
			part.Line = originals[i].Line
		}
		result := manifest.Result{Text: part.Text}
		if mayHold(p.Migrations, part.Text) && !manifest.Ignored(part.Text) &&
			!p.Silences(catalog.EmbeddedObject, part.Text) {
			result = convertDocument(p, f.Name, part, layout)
		}
		b.WriteString(result.Text)
		whole.Objects = append(whole.Objects, result.Objects...)
		whole.Findings = append(whole.Findings, result.Findings...)
	}
	whole.Text = b.String()
	return whole
}

// convertDocument starts again after each refusal, which leaves the nodes half rewritten.
func convertDocument(p *plan.Plan, file string, part yamledit.Part, layout yamledit.Layout) manifest.Result {
	refused := map[int]report.Finding{}
	for {
		result := manifest.Result{Text: part.Text}
		d, err := manifest.OpenCached(p.Cache, file, part, layout)
		if err != nil || d.Root == nil || yamledit.Get(d.Root, "sops") != nil {
			return result // The search for dependents reports what is old in it.
		}
		objects, refusals, isChanged := find(p.Migrations, d.Root), len(refused), false
		for i, h := range objects {
			at := d.Place(report.Finding{}, h.Object.Object, yamledit.Get(h.Node, "apiVersion"))
			outcome := manifest.Outcome{Object: h.Object.Object, Line: at.Line, IsEmbedded: true}
			var findings []report.Finding
			switch refusal, isRefused := refused[i]; {
			case isRefused:
				outcome.State, findings = manifest.NotConverted, []report.Finding{refusal}
			case h.Migration != nil:
				refusal = h.refusal()
				outcome.State, isChanged = manifest.Converted, true
				if findings, err = h.convert(); err != nil {
					refusal.Message += err.Error()
					refused[i] = refusal
				}
			}
			result.Objects = append(result.Objects, outcome)
			for _, finding := range findings {
				result.Findings = append(result.Findings, d.Place(finding, h.Object.Object, nil))
			}
		}
		if len(refused) > refusals {
			continue
		}
		if isChanged {
			if result.Text, err = d.Print(); err != nil {
				return view.Leave(result, part.Text, manifest.Failure(file, part, err))
			}
		}
		return result
	}
}

// refusal must be made before the object is edited. Its message ends where the cause begins.
func (h held) refusal() report.Finding {
	finding := catalog.EmbeddedObject.Findingf("holds a %s at %s, which is not converted: ", h.Kind, h.APIVersion)
	var words []string
	yamledit.Walk(h.Node, func(n *yaml.Node) { words = append(words, n.Value) })
	for _, p := range h.paths {
		words = append(words, p.steps...)
	}
	finding.Line = yamledit.Get(h.Node, "apiVersion").Line
	finding.Fix = manifest.HandEdits(h.Migration, strings.Join(words, " "))
	return finding
}

// find returns the objects that are old or current, in the order of the text.
func find(migrations *rules.Set, root *yaml.Node) (found []held) {
	add := func(n *yaml.Node, h held) {
		for _, h.Object = range manifest.Objects(migrations, n) {
			if h.Kind == capi.ClassKind {
				h.obstacle = "the patches of a class are only converted in a file of its own"
			}
			if (h.Status == rules.Old || h.Status == rules.Current) && yamledit.Get(h.Node, "apiVersion") != nil {
				found = append(found, h)
			}
		}
	}
	switch group, _, _ := strings.Cut(yamledit.Text(root, "apiVersion"), "/"); group {
	case "template.openshift.io":
		add(yamledit.Get(root, "objects"), held{})
	case "":
		findInTasks(root, add)
	default:
		findInCrossplane(root, add)
	}
	return found
}
