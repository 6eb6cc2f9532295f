// Package dependents finds where other tools depend on an old version: code, commands, queries, health
// checks, policies, patches, and objects that are held inside others. It changes nothing.
package dependents

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/sourcecode"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/metrics"
	"github.com/capi-migrate/capi-migrate/internal/source/terraform"
	"github.com/capi-migrate/capi-migrate/report"
)

// Find reports on the text that the other stages have produced, so it runs after them.
func Find(ctx context.Context, p *plan.Plan) {
	includeManifests(p)
	r := newRun(p)
	r.findPatches(ctx)
	var data, code []*workspace.File
	for _, f := range p.Searched() {
		switch kind := sourcecode.TypeOf(f.Name, f.Text); {
		case kind == sourcecode.Prose || sourcecode.IsReleaseNote(f.Name):
		case kind == sourcecode.Diff || sourcecode.IsCode(f.Name, f.Text):
			code = append(code, f)
		default:
			data = append(data, f)
		}
	}
	p.SearchFiles(ctx, code, func(f *workspace.File) []report.Finding {
		s := r.search(f)
		s.editsOf = map[*rules.Migration]string{}
		s.code()
		return s.findings
	})
	p.ReviseFiles(ctx, data, r.wants, func(d plan.Document) plan.Revision {
		s := r.search(d.File)
		if !s.isPlainObject(d.Text) && !strings.Contains(d.Text, "\nkind: "+capi.CRDKind) {
			s.document(d)
		}
		return plan.Revision{Others: slices.Compact(s.findings)}
	})
}

// run is what all searches share.
type run struct {
	plan       *plan.Plan
	migrations *rules.Set
	// metrics are those that the files configure, by name.
	metrics map[string][]metrics.Metric
	// namesakes is read when a command first names a kind without its group.
	namesakes func() namesakes
	// settings is read when a version is first given as a variable.
	settings func() map[string][]setting
	// byPath holds the files that may have objects.
	byPath func() map[string]*workspace.File
}

func newRun(p *plan.Plan) *run {
	r := &run{plan: p, migrations: p.Migrations, metrics: configuredMetrics(p)}
	r.namesakes = sync.OnceValue(func() namesakes { return findNamesakes(p) })
	r.settings = sync.OnceValue(func() map[string][]setting { return findSettings(p) })
	r.byPath = sync.OnceValue(func() map[string]*workspace.File {
		files := map[string]*workspace.File{}
		for _, f := range p.Files {
			files[f.Path] = f
		}
		return files
	})
	return r
}

func (r *run) search(f *workspace.File) *search {
	leans := sync.OnceValue(func() leaning { return leaningOf(r.migrations, f) })
	return &search{run: r, file: f, leaning: leans, inTerraform: terraform.IsConfig(f.Name)}
}

// search is that of a program, of one document, or of one that a string holds.
type search struct {
	*run
	file        *workspace.File
	leaning     func() leaning
	inTerraform bool
	// editsOf remembers [search.handEdits]. It is nil unless the file is a program.
	editsOf map[*rules.Migration]string
	owner   report.Object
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
		s.unparsed(d.Text, sameLine, false)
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
		if status, _ := s.migrations.Classify(o.APIVersion, o.Kind); status != rules.Old {
			s.owners(o.Node)
		}
		if !isKustomization(s.file) && !belongsToOtherStage(o) {
			if yamledit.Get(o.Node, ansibleVersion) != nil {
				s.named("", o.Node, nil) // A role's variables.
			}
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

// kustomizeKeys open the files that a kustomization names.
var kustomizeKeys = []string{"replacements", "nameReference", "varReference"}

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

// isSchemaAnnotation is true of the values that a chart's schema only shows. Helm does not apply its defaults.
func (s *search) isSchemaAnnotation(key string) bool {
	return (key == "default" || key == "examples") && path.Base(s.file.Name) == "values.schema.json"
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
		s.ansibleVariable(key, n)
		if !s.typed(key, n) {
			s.owners(n)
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
	s.fluxWait(n)
	s.crossplane(n)
	s.container(n)
	s.ansibleWait(n)
	s.ansibleUntil(n)
	s.autoscaler(n)
	for _, item := range yamledit.Items(n) {
		s.visit("", item, subjects)
	}
	for key, value := range yamledit.Entries(n) {
		if key.Value == "apiVersion" && yamledit.Get(n, "kind") != nil || isSkipped(key.Value) ||
			s.isSchemaAnnotation(key.Value) {
			continue
		}
		if about := s.argoSubject(key.Value); about != nil {
			s.visit(key.Value, value, about)
		} else {
			s.visit(key.Value, value, subjects)
		}
	}
}

const repeatReach = 100

func (s *search) add(finding report.Finding, line int, fix string) {
	finding.Message, finding.Fix = placeholder.Restore(finding.Message), placeholder.Restore(fix)
	finding.Line, finding.Object = line, s.owner
	// Repeats follow one another closely, and a long file may have many findings.
	if !slices.Contains(s.findings[max(len(s.findings)-repeatReach, 0):], finding) {
		s.findings = append(s.findings, finding)
	}
}
