// Package dependents finds where other tools depend on an old version: health checks, policies, API
// calls, patches, and objects that are held inside others. It changes nothing.
package dependents

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/terraform"
	"github.com/capi-migrate/capi-migrate/report"
)

// Find reports on the text that the other stages have produced, so it runs last.
func Find(ctx context.Context, p *plan.Plan) {
	findPatches(ctx, p)
	wants := func(text string) bool {
		return p.Migrations.Mentions(text) || strings.Contains(text, autoscalerVersion)
	}
	p.Revise(ctx, wants, func(d plan.Document) plan.Revision {
		s := &search{migrations: p.Migrations, inTerraform: terraform.IsConfig(d.File.Name)}
		isProse := workspace.HasExtension(d.File.Name, ".md", ".txt", ".rst", ".adoc")
		switch {
		case manifest.IsScript(d.File.Name, d.File.Text):
			s.lines(d.Text, sameLine, true)
		case !isProse && !s.isPlainObject(d.Text) && !strings.Contains(d.Text, "\nkind: "+capi.CRDKind):
			s.document(d)
		}
		return plan.Revision{Others: slices.Compact(s.findings)}
	})
}

// search is that of one document, or of one that a string holds.
type search struct {
	migrations  *rules.Set
	inTerraform bool
	owner       report.Object
	// inOwn is set inside an object of a kind that has a migration, and inProvider inside that of another provider.
	inOwn, inProvider bool
	// depth counts the strings around the document.
	depth int
	// list is the one that is being visited.
	list     *yaml.Node
	findings []report.Finding
}

var versionInName = regexp.MustCompile(`\.v\d`)

// isPlainObject spares the parser most documents: those whose only version is in their own apiVersion.
func (s *search) isPlainObject(text string) bool {
	versions, isOwn := 0, false
	for _, domain := range s.migrations.Domains() {
		versions += strings.Count(text, domain+"/v")
		if before, after, found := strings.Cut(text, domain+"/v"); found {
			line := before[strings.LastIndexByte(before, '\n')+1:]
			isOwn = strings.HasPrefix(line, "apiVersion: ") && !versionInName.MatchString(after)
		}
	}
	return versions == 1 && isOwn
}

func (s *search) document(d plan.Document) {
	root := d.Skim()
	if root == nil || root.Kind == yaml.ScalarNode {
		s.lines(d.Text, sameLine, false)
		return
	}
	objects := manifest.Objects(s.migrations, root)
	if len(objects) == 0 {
		objects = []manifest.Object{{Node: root}}
	}
	for _, o := range objects {
		s.owner = o.Object
		s.inOwn = s.migrations.ForKind(o.Group(), o.Kind) != nil
		s.inProvider = capi.IsClusterAPIGroup(o.Group()) && !s.inOwn
		if !belongsToOtherStage(o) {
			s.inside(o.Node, nil)
		}
	}
}

func sameLine(line int) int { return line }

// belongsToOtherStage is true of what the kustomize and contract stages report on.
func belongsToOtherStage(o manifest.Object) bool {
	if o.Kind == capi.CRDKind || o.Group() == "kustomize.config.k8s.io" || o.APIVersion == "builtin" {
		return true
	}
	return o.Kind == "" && hasAnyKey(o.Node, kustomizeKeys...)
}

var kustomizeKeys = []string{
	"patches", "patchesJson6902", "patchesStrategicMerge", "replacements", "nameReference", "varReference",
}

func hasAnyKey(n *yaml.Node, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return yamledit.Get(n, key) != nil })
}

// skippedEndings are those of the keys of prose, and of records that the API server, kubectl and kustomize keep.
var skippedEndings = []string{
	"description", "message", "summary", "help", "title", "comment", "note", "notes", ".md", "readme",
	"managedfields", "ownerreferences", "last-applied-configuration", "conversion-data", "kustomize.config.k8s.io/id",
}

func isSkipped(key string) bool {
	key = strings.ToLower(key)
	return strings.HasPrefix(key, "artifacthub.io/") ||
		slices.ContainsFunc(skippedEndings, func(end string) bool { return strings.HasSuffix(key, end) })
}

// visit looks at a node that is the value of a key. The subjects are the kinds that the
// expressions around it are about.
func (s *search) visit(key string, n *yaml.Node, subjects []subject) {
	switch n.Kind {
	case yaml.ScalarNode:
		s.text(key, n, subjects)
	case yaml.SequenceNode:
		for _, item := range n.Content {
			s.list = n
			s.visit(key, item, subjects)
		}
		s.list = nil
	case yaml.MappingNode:
		if !s.typed(key, n) {
			s.inside(n, s.named(key, n, subjects))
		}
	}
}

func (s *search) inside(n *yaml.Node, subjects []subject) {
	if own := s.policySubjects(n); own != nil {
		subjects = own
	}
	if target, ok := s.groupedType(yamledit.Get(n, "target")); ok {
		subjects = []subject{target}
	}
	s.pattern(n, subjects)
	s.fluxChecks(n)
	s.autoscaler(n)
	for _, item := range yamledit.Items(n) {
		s.visit("", item, subjects)
	}
	for key, value := range yamledit.Entries(n) {
		if key.Value == "apiVersion" && yamledit.Get(n, "kind") != nil || isSkipped(key.Value) {
			continue
		}
		if about := s.argoSubject(key.Value); about != nil {
			s.visit(key.Value, value, about)
		} else {
			s.visit(key.Value, value, subjects)
		}
	}
}

func (s *search) add(finding report.Finding, line int, fix string) {
	finding.Message, finding.Fix = placeholder.Restore(finding.Message), placeholder.Restore(fix)
	finding.Line, finding.Object = line, s.owner
	if !slices.Contains(s.findings, finding) {
		s.findings = append(s.findings, finding)
	}
}
