package dependents

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/check/halfmigrated"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/sourcecode"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/terraform"
	"github.com/capi-migrate/capi-migrate/report"
)

// mayHoldPatch is a cheap test of whether a text holds a kustomize patch for one of a set's kinds.
// Its target needs no group, so the text may not mention any.
func mayHoldPatch(migrations *rules.Set, text string) bool {
	if !targetKey.MatchString(text) || !patchKey.MatchString(text) {
		return false
	}
	return slices.ContainsFunc(kindValue.FindAllStringSubmatch(text, -1), func(match []string) bool {
		return len(targetedKinds(migrations, match[1])) > 0
	})
}

// targetedKinds reads a target's kind, which is a regular expression. One that matches anything says nothing.
func targetedKinds(migrations *rules.Set, kind string) (kinds []string) {
	matches := func(other string) bool { return other == kind }
	if regexp.QuoteMeta(kind) != kind {
		if pattern, err := regexp.Compile("^(?:" + kind + ")$"); err == nil && !pattern.MatchString("Deployment") {
			matches = pattern.MatchString
		}
	}
	for _, m := range migrations.All() {
		if matches(m.Kind) && !slices.Contains(kinds, m.Kind) {
			kinds = append(kinds, m.Kind)
		}
	}
	return kinds
}

// These match in YAML, JSON and HCL, and in a quoted string of any of them.
var (
	targetKey = regexp.MustCompile(`target[\\"' ]*[:={]`)
	patchKey  = regexp.MustCompile(`patch[\\"' ]*[:=]`)
	kindValue = regexp.MustCompile(`kind[\\"' ]*[:=][\\"' ]*([\w()|.*?^$]+)`)
)

// findPatches reports the patches that are still written for the old version, in places where the
// kustomize stage does not look: charts, values files, Argo CD's templatePatch, and Terraform.
func (r *run) findPatches(ctx context.Context) {
	p := r.plan
	// Where the kustomize stage has refused a patch, it has said why.
	isRefused := map[string]bool{}
	for _, finding := range p.Findings() {
		isRefused[finding.File] = isRefused[finding.File] || finding.Severity == report.Error
	}
	for _, f := range p.Searched() {
		isSkipped := isRefused[f.Name] || isKustomization(f) || sourcecode.TypeOf(f.Name, f.Text) == sourcecode.Prose
		if ctx.Err() != nil || isSkipped || !mayHoldPatch(p.Migrations, f.Text) {
			continue
		}
		s := r.search(f)
		if root := terraform.Literals(f.Name, f.Text); root != nil {
			s.patchesIn(root)
		} else {
			s.inDocuments(f.Text, sameLine, (*search).patchesIn)
		}
		p.Report(p.Place(f, s.findings)...)
	}
}

func isKustomization(f *workspace.File) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(f.Name))
}

// inDocuments searches each document of a text that parses, and takes over the findings.
func (s *search) inDocuments(text string, lineOf func(int) int, visit func(*search, *yaml.Node)) {
	for _, part := range yamledit.Split(text) {
		inner := s.nested()
		if root := skim.Read(part.Text); root != nil && root.Kind != yaml.ScalarNode {
			visit(inner, root)
		}
		s.takeOver(inner, part, lineOf)
	}
}

func (s *search) inString(n *yaml.Node, visit func(*search, *yaml.Node)) {
	if s.depth <= deepestString {
		s.inDocuments(skim.Text(n), func(line int) int { return skim.LineIn(n, line) }, visit)
	}
}

func (s *search) patchesIn(n *yaml.Node) {
	switch target, patch := yamledit.Get(n, "target"), yamledit.Get(n, "patch"); {
	case target != nil && patch != nil:
		for _, kind := range targetedKinds(s.migrations, yamledit.Text(target, "kind")) {
			s.patch(target, patch, kind)
		}
	case n.Kind == yaml.ScalarNode && strings.Contains(n.Value, "patch"):
		s.inString(n, (*search).patchesIn)
	default:
		for _, child := range n.Content {
			s.patchesIn(child)
		}
	}
}

func (s *search) patch(target, patch *yaml.Node, kind string) {
	group, version := yamledit.Text(target, "group"), yamledit.Text(target, "version")
	about, ok := s.subjectOfKind(version, kind)
	// A target with a group and a version is found like any other reference.
	if !ok || group != "" && (group != about.group || version != "") {
		return
	}
	check := func(s *search, root *yaml.Node) {
		for _, fault := range halfmigrated.CheckPatch(about.migration, root) {
			fault.Rule = catalog.OldFieldPath.Name
			fix := fault.Fix + " `convert` does not rewrite a patch here, so change it with its objects."
			s.add(fault, fault.Line, fix)
		}
	}
	before := len(s.findings)
	if patch.Kind == yaml.ScalarNode {
		s.inString(patch, check)
	} else {
		check(s, patch)
	}
	// Many projects have a kind named Cluster, so there only old fields tell that it is this one.
	if about.isOld() && (kind != "Cluster" || len(s.findings) > before) {
		s.reference("the patch's target names", about, yamledit.Get(target, "version").Line)
	}
}
