package rewrite

import (
	"fmt"
	"maps"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/trace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/translate"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
)

// candidate is one text for a shared patch, with the small patches around it wherever that text does
// not give what is wanted.
type candidate struct {
	*translate.Result
	// omitsArguments is set if it leaves to follow-ups some arguments that the old patch set.
	omitsArguments bool
	entries        map[*tree.Entry]*trace.EntryUse

	additions  []files.Edit
	components []Component
	// componentTexts holds those and all earlier new components, by folder.
	componentTexts map[string]string
	// results holds each object as the patch and its follow-up leave it.
	results map[*trace.Step]capi.Object
	cost    int
}

// tolerance is how far a result may be from what is wanted.
type tolerance int

const (
	exact tolerance = iota
	anyOrder
	// anyDifference only holds where a fix-up patch can follow.
	anyDifference
)

// complete adds the patches that the candidate needs, and reports whether it then serves every use.
func (c *candidate) complete(p *tree.Patch, uses []patchUse) bool {
	if values.FirstError(c.Findings) != nil {
		return false
	}
	byEntry := map[*tree.Entry][]patchUse{}
	for _, u := range uses {
		e := u.step.Entry
		got, err := e.Apply(c.Root, u.Before)
		if err != nil {
			if prepared := c.addParentPatch(u); prepared != nil {
				got, err = e.Apply(c.Root, prepared)
			}
		}
		if err != nil || (got == nil) != (u.Want == nil) {
			return false
		}
		if got != nil {
			c.results[u.step] = got
			byEntry[e] = append(byEntry[e], u)
		}
	}
	for _, e := range p.Entries {
		if !c.completeEntry(p, e, byEntry[e]) {
			return false
		}
	}
	return true
}

func (c *candidate) completeEntry(p *tree.Patch, e *tree.Entry, uses []patchUse) bool {
	hadEffect := func(u patchUse) bool { return !reflect.DeepEqual(u.Old, u.step.After) }
	if c.isRemovable(e) && len(uses) > 0 && !c.accept(e, uses, nil, exact) && !slices.ContainsFunc(uses, hadEffect) {
		// A base has applied the patch already, and its new form would add its items again.
		for _, u := range uses {
			c.results[u.step] = u.Want
		}
		c.additions = append(c.additions, e.List.Remove(e.Place))
		c.cost += entryEditCost
		return true
	}
	becameJSON := !p.IsJSON() && c.Root.Kind == yaml.SequenceNode
	if e.Target == nil && becameJSON && !c.addTarget(e, uses) {
		return false
	}
	// One follow-up for the whole entry is best. Otherwise each object gets its own.
	if e.Target == nil || !c.addFollowUp(e, uses, yamledit.Copy(e.Target.Node), exact) {
		for _, same := range byObjectName(uses) {
			succeeds := func(tolerated tolerance) bool { return c.addFollowUp(e, same, targetOf(same...), tolerated) }
			if !succeeds(exact) && !succeeds(anyOrder) && !succeeds(anyDifference) {
				return false
			}
		}
	}
	if c.replaces(e) {
		c.additions = append(c.additions, e.List.Remove(e.Place))
	}
	return true
}

// hasRoomBeside reports whether entries can be put next to an entry.
func hasRoomBeside(e *tree.Entry) bool { return e.Form != tree.Configured && e.IsWritable() }

func (c *candidate) isRemovable(e *tree.Entry) bool {
	return hasRoomBeside(e) && len(e.Patches) == 1 && c.entries[e].Unreadable == ""
}

// replaces reports whether the follow-ups take the place of an inline patch, of which nothing is left.
func (c *candidate) replaces(e *tree.Entry) bool {
	if !c.omitsArguments || !c.IsEmpty() || !c.isRemovable(e) {
		return false
	}
	doc := e.Patches[0].Doc
	return doc.IsInline() && !strings.Contains(doc.Part.Text, "#")
}

// addTarget gives an entry the target that a JSON patch needs.
func (c *candidate) addTarget(e *tree.Entry, uses []patchUse) bool {
	if len(byObjectName(uses)) != 1 || !e.IsWritable() {
		return false
	}
	target := targetOf(uses...)
	c.cost += entryEditCost
	c.additions = append(c.additions, files.Edit{Doc: e.Doc, Apply: func(copied files.Copy) {
		entry := copied[e.Node]
		entry.Content = append(entry.Content, yamledit.String("target"), yamledit.Copy(target))
	}})
	return true
}

// addFollowUp looks for one patch, or none, after which some uses are all as wanted.
func (c *candidate) addFollowUp(e *tree.Entry, uses []patchUse, target *yaml.Node, tolerated tolerance) bool {
	i := slices.IndexFunc(uses, func(u patchUse) bool { return !values.SameBody(c.results[u.step], u.Want) })
	if i < 0 || tolerated != exact && c.accept(e, uses, nil, tolerated) {
		return true
	}
	if !hasRoomBeside(e) {
		return false
	}
	got, goal := c.results[uses[i].step], uses[i].Goal
	followUp := translate.Difference(got, goal, translate.Options{Appends: tolerated == anyOrder})
	if e.Form == tree.MergeOnly {
		followUp = translate.MergeDifference(got, goal, c.Root)
	}
	text, err := e.Doc.PrintNew(followUp)
	if err != nil || !c.accept(e, uses, followUp, tolerated) {
		return false
	}
	c.cost += followUpCost(followUp, text)
	if c.omitsArguments {
		c.cost += omissionCost
	}
	item, note := newEntry(target, text), "# Completes the shared patch above for this base.\n"
	if e.Form == tree.MergeOnly {
		item = literal(text)
	}
	if c.replaces(e) {
		note = ""
	}
	c.additions = append(c.additions, e.List.Insert(item, files.After, e.Place, note))
	return true
}

// accept keeps the results of a follow-up, which may be nil, if they are all close enough to what is wanted.
func (c *candidate) accept(e *tree.Entry, uses []patchUse, followUp *yaml.Node, tolerated tolerance) bool {
	results, cost := map[*trace.Step]capi.Object{}, 0
	for _, u := range uses {
		got := c.results[u.step]
		var err error
		if followUp != nil {
			got, err = e.Apply(followUp, got)
		}
		isReordered := tolerated >= anyOrder && values.SameBody(u.sorted(got), u.sorted(u.Want))
		switch {
		case err != nil:
			return false
		case values.SameBody(got, u.Want):
		case isReordered && u.step.HasFixup:
			cost += sortingFixupCost
		case isReordered:
			cost += rolloutCost
		case tolerated == anyDifference && u.step.HasFixup:
			cost += fixupCost + len(translate.Difference(got, u.Goal, translate.Options{}).Content)
		default:
			return false
		}
		results[u.step] = got
	}
	maps.Copy(c.results, results)
	c.cost += cost
	return true
}

// addParentPatch is for an old base that holds an empty list for overlays to append to, which the new
// schema refuses. It puts the list back just before the patch, and returns what that then gets, or nil.
func (c *candidate) addParentPatch(u patchUse) capi.Object {
	e, via := u.step.Entry, u.step.Via
	operations, prepared := translate.MissingParents(c.Root, u.Before)
	text, err := e.Doc.PrintNew(yamledit.Sequence(operations...))
	if len(operations) == 0 || err != nil {
		return nil
	}
	c.cost += parentPatchCost
	item := newEntry(targetOf(u), text)
	note := func(next string) string {
		_, version := values.SplitAPIVersion(u.Before.APIVersion())
		const format = "# Adds the empty fields that the next %s fills, which a %s base may not hold.\n"
		return fmt.Sprintf(format, next, version)
	}
	switch {
	case via == nil && hasRoomBeside(e):
		c.additions = append(c.additions, e.List.Insert(item, files.Before, e.Place, note("patch")))
	case via == nil || !c.addComponentBefore(via, item, note("component")):
		return nil
	}
	return prepared
}

// addComponentBefore puts a patch into a new component, since a kustomization's own patches come after its components.
func (c *candidate) addComponentBefore(via *trace.Inclusion, entry *yaml.Node, note string) bool {
	text, err := via.Component.Doc.PrintNew(yamledit.Mapping(
		yamledit.String("apiVersion"), yamledit.String(types.ComponentVersion),
		yamledit.String("kind"), yamledit.String(types.ComponentKind),
		yamledit.String("patches"), yamledit.Sequence(entry)))
	list := via.Owner.LayerWith("components").Get("components")
	// A pinned revision would not have the new component.
	isPinned := via.Owner.Controller != nil && via.Owner.Controller.Source.IsElsewhere()
	if err != nil || !via.Component.IsWritable() || !list.IsWritable() || isPinned {
		return false
	}
	const folder = "empty-fields"
	added := Component{Parent: via.Component, Folder: folder}
	added.Text = withLineEndingOf(via.Component.File().Text, note+placeholder.Restore(text)+"\n")
	for n := 2; !c.hasRoomFor(added); n++ {
		added.Folder = fmt.Sprintf("%s-%d", folder, n)
	}
	c.components = append(c.components, added)
	c.componentTexts[added.Dir()] = added.Text
	item := yamledit.String(path.Join(via.Item.Masked(), added.Folder))
	c.additions = append(c.additions, list.Insert(item, files.Before, via.Item, ""))
	return true
}

// hasRoomFor reports whether a new component's folder is free, or holds the same one for another use.
func (c *candidate) hasRoomFor(added Component) bool {
	_, err := os.Lstat(added.Dir())
	text, isTaken := c.componentTexts[added.Dir()]
	return err != nil && (!isTaken || text == added.Text)
}
