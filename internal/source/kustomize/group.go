package kustomize

import (
	"fmt"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass"
	"github.com/capi-migrate/capi-migrate/report"
)

// change is the edits that one patch or reference needs. It ties the objects that it applies to
// into a group: they all move with it, or none does. A change without edits ties nothing.
type change struct {
	place
	origins    []*origin
	edits      []edit
	components []newComponent
	findings   []report.Finding
	// failure says why it cannot be made. With isSilent, another finding says so already.
	failure  *report.Finding
	isSilent bool
	dropped  bool
}

func (c *change) fail(finding report.Finding) {
	if c.failure == nil {
		c.failure = &finding
	}
}

// paths names the files that must be written together for the change to hold.
func (c *change) paths() []string {
	if len(c.edits) == 0 {
		return nil
	}
	paths := []string{c.doc.file.path}
	for _, o := range c.origins {
		paths = append(paths, o.doc.file.path)
	}
	for _, e := range c.edits {
		paths = append(paths, e.doc.file.path)
	}
	for _, component := range c.components {
		paths = append(paths, filepath.Join(component.dir(), kustomizationFile))
	}
	return paths
}

// classPaths names the files of a class and of the templates that it refers to in its builds.
func (t *tree) classPaths(class *origin) []string {
	isNamed := map[string]bool{}
	yamledit.Walk(class.node, func(n *yaml.Node) { isNamed[yamledit.Text(n, "name")] = true })
	paths := []string{class.doc.file.path}
	for _, b := range t.builds {
		if !slices.ContainsFunc(b.traced.objects, func(o *object) bool { return o.origin == class }) {
			continue
		}
		for _, o := range b.traced.objects {
			if clusterclass.IsTemplate(providers.Builtin(), o.Group(), o.Kind()) && isNamed[o.origin.identity.Name] {
				paths = append(paths, o.origin.doc.file.path)
			}
		}
	}
	return paths
}

// cause is where the trouble of a group that is left began.
type cause struct {
	file string
	line int
	// origin is set if the trouble is with an object, which then has a finding of its own.
	origin *origin
}

func causeAt(finding report.Finding) *cause { return &cause{file: finding.File, line: finding.Line} }

const outsideFix = "Name that path too, or convert a folder that holds both."

// link ties changes and objects together, and leaves what is known not to convert.
func (t *tree) link() {
	for _, c := range t.changes {
		if len(c.edits) == 0 && c.failure == nil {
			continue
		}
		c.origins = distinct(c.origins)
		isGiven := c.doc.file.writable != nil
		for _, o := range c.origins {
			o.changes, isGiven = append(o.changes, c), isGiven || o.doc.file.writable != nil
			if o.doc.file.writable == nil {
				c.fail(c.on(catalog.OutsidePaths.Findingf("this must change together with %s, which is outside the paths given", o.doc.file.name), outsideFix))
			}
		}
		for _, e := range c.edits {
			switch {
			case e.doc.file.writable == nil:
				c.fail(place{e.doc, nil}.on(catalog.OutsidePaths.Findingf("this file is outside the paths given, and would break if what it builds on were converted"), outsideFix))
			case field(e.doc.root, "sops", "mac") != nil:
				c.fail(place{e.doc, nil}.on(catalog.OverlayNotConverted.Findingf("the patch is encrypted with SOPS, and any edit breaks its MAC"),
					"Decrypt it, convert, and encrypt it again."))
			case e.doc.isIgnored():
				c.fail(place{e.doc, nil}.on(catalog.NotConverted.Findingf("a comment keeps this document as it is"), "Take the comment off."))
			}
		}
		c.isSilent = c.isSilent || !isGiven
	}
	for _, c := range t.changes {
		if c.failure != nil {
			if !c.isSilent {
				t.findings = append(t.findings, *c.failure)
			}
			t.drop(c, causeAt(*c.failure))
		}
	}
	for _, o := range t.origins {
		if o.doc.file.writable == nil || o.doc.isIgnored() {
			t.hold(o, &cause{o.doc.file.name, o.doc.line(o.node), o})
		}
	}
}

// hold leaves an object at its old version, and with it its group.
func (t *tree) hold(o *origin, why *cause) {
	if o.held != nil || !o.isOld {
		return
	}
	o.held, t.stale[o.doc.file] = why, true
	for _, c := range o.changes {
		t.drop(c, why)
	}
}

func (t *tree) drop(c *change, why *cause) {
	if c.dropped {
		return
	}
	c.dropped, t.stale[c.doc.file] = true, true
	for _, e := range c.edits {
		t.stale[e.doc.file] = true
	}
	for _, o := range c.origins {
		t.hold(o, why)
	}
}

// holdAll leaves everything that goes into some kustomizations.
func (t *tree) holdAll(why *cause, roots ...*kustomization) {
	files := map[*file]bool{}
	for _, k := range closure(roots...) {
		for _, f := range t.filesOf(k) {
			files[f] = true
			for _, o := range f.objects {
				t.hold(o.origin, why)
			}
		}
	}
	for _, c := range t.changes {
		if files[c.doc.file] && len(c.edits) > 0 {
			t.drop(c, why)
		}
	}
}

// filesOf returns the files that a kustomization itself names, and its own.
func (t *tree) filesOf(k *kustomization) []*file {
	files := append(slices.Clip(k.editFiles), k.doc.file)
	if components := k.layerWith("components"); components.doc != k.doc {
		files = append(files, components.doc.file)
	}
	for _, in := range k.inputs {
		if in.base == nil && t.open(in.path) != nil {
			files = append(files, t.open(in.path))
		}
	}
	return files
}

// heldFindings tells, for each object that is left for another's sake, where to look.
func (t *tree) heldFindings() (findings []report.Finding) {
	for _, o := range t.origins {
		if o.held != nil && o.held.origin != o && o.doc.file.writable != nil {
			where := fmt.Sprintf("%s:%d", o.held.file, o.held.line)
			finding := o.on(catalog.GroupLeft.Findingf("the object can only move together with %s, which is left", where),
				"Follow the finding at "+where+", and convert again.")
			finding.Object = o.identity
			findings = append(findings, finding)
		}
	}
	return findings
}
