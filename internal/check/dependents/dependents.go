// Package dependents finds where other tools depend on v1beta1: health checks, policies, API
// calls, and objects that are held inside others. It changes nothing.
package dependents

import (
	"context"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// Find reports on the text that the other stages have left, so it runs last.
func Find(ctx context.Context, p *plan.Plan) {
	wants := func(text string) bool {
		return providers.Builtin().Mentions(text) || strings.Contains(text, autoscalerVersion)
	}
	p.Revise(ctx, wants, func(d plan.Document) plan.Revision {
		if manifest.IsScript(d.File.Name, d.File.Text) {
			s := &search{}
			s.lines(d.Text, sameLine, true)
			return plan.Revision{Others: s.findings}
		}
		if isPlainObject(d.Text) || strings.Contains(d.Text, "\nkind: "+capi.CRDKind) || workspace.HasExtension(d.File.Name, ".md", ".txt", ".rst", ".adoc") {
			return plan.Revision{}
		}
		return plan.Revision{Others: findIn(d.Text)}
	})
}

// isPlainObject spares the parser most documents: one of Cluster API's own objects, or a provider's,
// in which the group stands with a version only once.
func isPlainObject(text string) bool {
	before, after, _ := strings.Cut(text, capi.CoreGroup+"/v1")
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return after != "" && strings.HasPrefix(line, "apiVersion: ") && !strings.Contains(after, capi.CoreGroup+"/v1") && !strings.Contains(after, ".v1")
}

// search is that of one document, or of one that a string holds.
type search struct {
	owner report.Object
	// inProvider is set inside a provider's object, and inOwn inside one of Cluster API's.
	inProvider, inOwn bool
	depth             int
	// beside is the list that is being visited.
	beside   *yaml.Node
	findings []report.Finding
}

func findIn(text string) []report.Finding {
	s := &search{}
	root := skim.Read(text)
	if root == nil || root.Kind == yaml.ScalarNode {
		s.lines(text, sameLine, false)
		return s.findings
	}
	objects := manifest.Objects(providers.Builtin(), root)
	if len(objects) == 0 {
		objects = []manifest.Object{{Node: root}}
	}
	for _, o := range objects {
		s.owner, s.inOwn = o.Object, providers.Builtin().ForKind(o.Group(), o.Kind) != nil
		s.inProvider = capi.IsClusterAPIGroup(o.Group()) && !s.inOwn
		if !isLeftToOthers(o) {
			s.inside(o.Node, nil)
		}
	}
	return slices.Compact(s.findings)
}

func sameLine(line int) int { return line }

// isLeftToOthers is true of what the kustomize and contract stages report on.
func isLeftToOthers(o manifest.Object) bool {
	if o.Kind == capi.CRDKind || o.Group() == "kustomize.config.k8s.io" || o.APIVersion == "builtin" {
		return true
	}
	return o.Kind == "" && slices.ContainsFunc(kustomizeKeys, func(key string) bool { return yamledit.Get(o.Node, key) != nil })
}

var kustomizeKeys = []string{"patches", "patchesJson6902", "patchesStrategicMerge", "replacements", "nameReference", "varReference"}

// passedOver ends the keys of prose, and of records that the API server, kubectl and kustomize keep.
var passedOver = []string{
	"description", "message", "summary", "help", "title", "comment", "note", "notes", ".md", "readme",
	"managedfields", "ownerreferences", "last-applied-configuration", "conversion-data", "kustomize.config.k8s.io/id",
}

func isPassedOver(key string) bool {
	key = strings.ToLower(key)
	return strings.HasPrefix(key, "artifacthub.io/") || slices.ContainsFunc(passedOver, func(end string) bool { return strings.HasSuffix(key, end) })
}

// visit looks at a node that is the value of a key. The subjects are the kinds that the
// expressions around it are about.
func (s *search) visit(key string, n *yaml.Node, subjects []subject) {
	switch n.Kind {
	case yaml.ScalarNode:
		s.text(key, n, subjects)
	case yaml.SequenceNode:
		for _, item := range n.Content {
			s.beside = n
			s.visit(key, item, subjects)
		}
		s.beside = nil
	case yaml.MappingNode:
		if !s.typed(key, n) {
			s.inside(n, s.named(key, n, subjects))
		}
	}
}

func (s *search) inside(n *yaml.Node, subjects []subject) {
	if own := policySubjects(n); own != nil {
		subjects = own
	}
	if target, ok := groupedType(yamledit.Get(n, "target")); ok {
		subjects = []subject{target}
	}
	s.pattern(n, subjects)
	s.fluxChecks(n)
	s.autoscaler(n)
	for _, item := range yamledit.Items(n) {
		s.visit("", item, subjects)
	}
	for key, value := range yamledit.Entries(n) {
		if key.Value == "apiVersion" && yamledit.Get(n, "kind") != nil || isPassedOver(key.Value) {
			continue
		}
		if about := argoSubject(key.Value); about != nil {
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
