// Package translate rewrites one kustomize patch for one object.
//
// It first moves the patch's paths and values by the migration's rules. It then compares what that
// gives with what is wanted, and closes any gap with as few more edits as it can. Unlike a
// ClusterClass's patches, these are concrete: the object is at hand.
package translate

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/classes"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
	"github.com/capi-migrate/capi-migrate/report"
)

// Goal is what a rewritten patch must do: turn Before into Want. They are the conversions of what
// the old patch was applied to, which is Old, and of what it made. With only a Migration, the patch
// is rewritten as far as that can be done without an object.
type Goal struct {
	Migration         *rules.Migration
	Old, Before, Want capi.Object
	Converter         *values.Converter
	// Class is set for a ClusterClass whose references move.
	Class *classes.Class
}

// Options give other rewrites of the same patch.
type Options struct {
	// Omit holds the argument lists that the patch leaves to other patches.
	Omit []fieldpath.Path
	// Appends puts new arguments at the end of their list, and not at their sorted place.
	Appends bool
	// LeavesGap leaves to a later patch whatever difference remains after a JSON patch's own operations.
	LeavesGap bool
}

// Result is a rewritten patch.
type Result struct {
	Root *yaml.Node
	// Text has its variables as tokens.
	Text     string
	Findings []report.Finding
	// NeedsObject is set if the rewrite depends on the object, and Repeats if it copies arguments from that.
	NeedsObject, Repeats bool
}

type translator struct {
	Goal
	Options
	Result
}

// Patch rewrites a patch.
func Patch(p *tree.Patch, goal Goal, options Options) *Result {
	t := &translator{Goal: goal, Options: options, Result: Result{Text: p.Doc.Part.Text}}
	if err := t.run(p); err != nil {
		t.Findings = append(t.Findings, manifest.Failure("", yamledit.Part{Line: 1}, err))
	}
	for i, finding := range t.Findings {
		finding.Column = 0
		t.Findings[i] = files.Place{Doc: p.Doc, Node: &yaml.Node{Line: finding.Line}}.Locate(finding)
	}
	// What counts is how the text reads.
	root, err := yamledit.Read(t.Text)
	if err != nil || root == nil {
		root = p.Node
	}
	t.Root = root
	return &t.Result
}

func (t *translator) run(p *tree.Patch) error {
	opened, err := p.Doc.OpenCopy()
	if err != nil || t.Migration == nil {
		return err
	}
	t.Root = opened.Root
	if p.IsJSON() {
		t.jsonPatch()
	} else {
		t.mergePatch()
	}
	if values.FirstError(t.Findings) != nil || yamledit.Equal(t.Root, p.Node) {
		return nil
	}
	text, err := opened.Print()
	t.Text = placeholder.MaskVariables(text)
	return err
}

// applyRules converts part of an object in place, and notes what is said and what is lost.
func (t *translator) applyRules(root *yaml.Node) {
	result := rewrite.Object(root, t.Migration, rewrite.Options{Partial: true})
	t.Findings = append(t.Findings, result.Findings...)
	for _, dropped := range result.Dropped {
		if !yamledit.IsNull(dropped.Value) {
			t.Findings = append(t.Findings, manifest.DroppedFinding(dropped, t.Old.Namespace()))
		}
	}
}

func (t *translator) isArgumentList(path fieldpath.Path) bool {
	return values.HasPath(t.Converter.ArgumentPaths(t.Want), path)
}

// IsEmpty reports whether the rewritten patch does nothing.
func (r *Result) IsEmpty() bool {
	if r.Root.Kind == yaml.SequenceNode {
		return len(r.Root.Content) == 0
	}
	for key := range yamledit.Entries(yamledit.Get(r.Root, "metadata")) {
		if key.Value != "name" && key.Value != "namespace" {
			return false
		}
	}
	return len(values.Body(values.DecodeObject(r.Root))) == 0
}

// IsCurrent reports whether a patch is written for the new version: it says so, or has arguments as a list.
func IsCurrent(p *tree.Patch, migration *rules.Migration) bool {
	for _, op := range yamledit.Items(p.Node) {
		path, value := fieldpath.ParsePointer(yamledit.Text(op, "path")), yamledit.Get(op, "value")
		for _, list := range migration.ArgumentPaths() {
			usesIndex := len(path) > len(list) && path.HasPrefix(list) && fieldpath.IsItem(path[len(list)])
			if usesIndex || list.HasPrefix(path) && yamledit.Items(yamledit.Get(value, list[len(path):]...)) != nil {
				return true
			}
		}
	}
	return p.Text("apiVersion") == migration.NewAPIVersion()
}

// newNodes makes nodes that are to be printed. A name comes first, and a variable gets the quotes that its text needs.
func newNodes(value any) *yaml.Node {
	root := yamledit.Encode(value)
	yamledit.Walk(root, func(n *yaml.Node) {
		if i := yamledit.Index(n, changes.NameKey); i > 0 {
			n.Content = slices.Concat(n.Content[i:i+2], n.Content[:i], n.Content[i+2:])
		}
		switch text := placeholder.Restore(n.Value); {
		case n.Style != 0 || text == n.Value:
		case placeholder.Is(n.Value) && !strings.ContainsAny(text, `"\`):
			n.Style = yaml.DoubleQuotedStyle
		case strings.Contains(text, ": ") || strings.Contains(text, " #"):
			n.Style = yaml.SingleQuotedStyle
		}
	})
	return root
}

func sortedKeys(fields map[string]any) []string { return slices.Sorted(maps.Keys(fields)) }
