package prove

import (
	"fmt"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/trace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/values"
	"github.com/capi-migrate/capi-migrate/report"
)

// groups tracks which objects and changes have failed, and takes those that are tied to them along.
type groups struct {
	origins   []*trace.Origin
	resources map[*files.File][]*trace.Object
	changes   []*rewrite.Change
	// changesTo holds the changes that cannot be made without an object.
	changesTo map[*trace.Origin][]*rewrite.Change

	// blocked holds why each object that is not converted stays as it is.
	blocked   map[*trace.Origin]*cause
	isDropped map[*rewrite.Change]bool
	// isStale holds the files whose new text is out of date.
	isStale  map[*files.File]bool
	findings []report.Finding
}

// cause is where a group's trouble began.
type cause struct {
	file string
	line int
	// origin is set if the trouble is with an object, which then has a finding of its own.
	origin *trace.Origin
}

// newGroups ties changes and objects together, and blocks what is known not to convert.
func newGroups(traced *trace.Result, rewritten rewrite.Result) *groups {
	g := &groups{
		origins: traced.Origins, resources: traced.Resources, changes: rewritten.Changes,
		changesTo: map[*trace.Origin][]*rewrite.Change{},
		blocked:   map[*trace.Origin]*cause{},
		isDropped: map[*rewrite.Change]bool{},
		isStale:   map[*files.File]bool{},
	}
	for _, f := range traced.Tree.Owned {
		g.isStale[f] = true
	}
	for _, c := range g.changes {
		if len(c.Edits) > 0 || c.Failure != nil {
			for _, o := range c.Origins {
				g.changesTo[o] = append(g.changesTo[o], c)
			}
		}
	}
	for _, c := range g.changes {
		if c.Failure != nil && c.IsSilent {
			g.drop(&cause{file: c.Failure.File, line: c.Failure.Line}, c)
		} else if c.Failure != nil {
			g.drop(g.report(*c.Failure), c)
		}
	}
	for _, o := range g.origins {
		if !o.IsWritable() || o.Doc.IsIgnored() {
			g.blockForItself(o)
		}
	}
	for _, refusal := range rewritten.Refusals {
		g.blockFiles(g.report(refusal.Why), traced.Tree.FilesOf(tree.Closure(refusal.Kustomization)...))
	}
	return g
}

// report adds a finding, and returns it as a cause.
func (g *groups) report(finding report.Finding) *cause {
	g.findings = append(g.findings, finding)
	return &cause{file: finding.File, line: finding.Line}
}

// block keeps some objects at their old version, and with them their groups.
func (g *groups) block(why *cause, origins ...*trace.Origin) {
	for _, o := range origins {
		if o.IsOld && g.blocked[o] == nil {
			g.blocked[o] = why
			g.isStale[o.File()] = true
			g.drop(why, g.changesTo[o]...)
		}
	}
}

func (g *groups) blockForItself(o *trace.Origin) { g.block(&cause{o.File().Name, o.Line(), o}, o) }

// drop gives up some changes, and with them their groups.
func (g *groups) drop(why *cause, dropped ...*rewrite.Change) {
	for _, c := range dropped {
		if g.isDropped[c] {
			continue
		}
		g.isDropped[c] = true
		g.isStale[c.File()] = true
		for _, e := range c.Edits {
			g.isStale[e.Doc.File] = true
		}
		g.block(why, c.Origins...)
	}
}

// blockFiles keeps every object and every patch in some files as it is.
func (g *groups) blockFiles(why *cause, kept []*files.File) {
	isKept := map[*files.File]bool{}
	for _, f := range kept {
		isKept[f] = true
		for _, o := range g.resources[f] {
			g.block(why, o.Origin)
		}
	}
	editsKept := func(c *rewrite.Change) bool { return isKept[c.File()] && len(c.Edits) > 0 }
	g.drop(why, values.Filter(g.changes, editsKept)...)
}

// remaining returns the changes that are not dropped.
func (g *groups) remaining() []*rewrite.Change {
	return values.Filter(g.changes, func(c *rewrite.Change) bool { return !g.isDropped[c] })
}

// blockedFindings tells, for each object that is blocked by something else, where to look.
func (g *groups) blockedFindings() (findings []report.Finding) {
	for _, o := range g.origins {
		if why := g.blocked[o]; why != nil && why.origin != o && o.IsWritable() {
			where := fmt.Sprintf("%s:%d", why.file, why.line)
			finding := o.Findingf(catalog.GroupLeft, "Follow the finding at "+where+", and convert again.",
				"the object can only be converted together with %s, which is not converted", where)
			finding.Object = o.Identity
			findings = append(findings, finding)
		}
	}
	return findings
}
