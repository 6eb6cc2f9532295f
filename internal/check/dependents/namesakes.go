package dependents

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/kubectl"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// sharedKind is also the name of a kind in CloudNativePG, Rancher, Fleet and many others.
const sharedKind = "Cluster"

// namesakes holds the names of the Clusters in the repository: Cluster API's, and other projects'.
type namesakes struct{ ours, theirs map[string]bool }

// configurationGroups have a Cluster that is a tool's configuration file, and that no API server has.
var configurationGroups = []string{"kind.x-k8s.io", "kind.sigs.k8s.io", "ctlptl.dev"}

var sharedKindLine = regexp.MustCompile(`kind: ` + sharedKind + `\b`)

func findNamesakes(p *plan.Plan) namesakes {
	found := namesakes{map[string]bool{}, map[string]bool{}}
	for _, f := range p.Searched() {
		for _, part := range yamledit.Split(f.Original) {
			if !sharedKindLine.MatchString(part.Text) {
				continue
			}
			root := skim.ReadCached(p.Cache, part.Text)
			group, _, hasGroup := strings.Cut(yamledit.Text(root, "apiVersion"), "/")
			switch name := yamledit.Text(root, "metadata", "name"); {
			case yamledit.Text(root, "kind") != sharedKind || !hasGroup || slices.Contains(configurationGroups, group):
			case group == capi.CoreGroup:
				found.ours[name] = true
			default:
				found.theirs[name] = true
			}
		}
	}
	return found
}

// otherProject matches the projects whose Clusters scripts often wait for without a group.
var otherProject = regexp.MustCompile(`(?i)\bcnpg\b|cloudnative-?pg|kubeblocks|karmada`)

// database matches the name or the namespace of a Cluster that is likely to be one.
var database = regexp.MustCompile(`postgres|\bpg\b|cnpg`)

// qualified is a resource with its group, which says nothing of one without.
var qualified = regexp.MustCompile(`\bclusters?\.(?:postgresql|apps)\.[\w.]+`)

// leaning tells which projects a file speaks of.
type leaning struct{ toOurs, toTheirs bool }

func leaningOf(migrations *rules.Set, f *workspace.File) leaning {
	return leaning{
		migrations.Mentions(f.Text) || strings.Contains(f.Text, "clusterctl"),
		otherProject.MatchString(f.Name) || otherProject.MatchString(qualified.ReplaceAllString(f.Text, "")),
	}
}

// ifOurs takes the findings of a command that names a kind without its group, and drops or lowers those that may
// be about another project's kind of that name.
func (s *search) ifOurs(findings []report.Finding, c kubectl.Command, about subject, name string) []report.Finding {
	if len(findings) == 0 {
		return nil
	}
	if about.migration.Kind != sharedKind {
		// OpenShift has Machines and MachineSets of its own.
		if c.Namespace == "openshift-machine-api" {
			return nil
		}
		return findings
	}
	known := s.namesakes()
	isOurs, isTheirs := name != "" && known.ours[name], name != "" && known.theirs[name]
	// The others have a Ready condition too, but none of the old fields or other conditions.
	read := strings.Join(slices.Concat(c.Conditions, c.Queries), " ")
	isOldPath := func(f report.Finding) bool { return f.Rule == catalog.OldFieldPath.Name }
	readsOurs := slices.ContainsFunc(findings, isOldPath) ||
		slices.ContainsFunc(about.migration.RemovedConditions, func(c rules.Condition) bool {
			return c.Type != "Ready" && strings.Contains(read, c.Type)
		})
	file := s.leaning()
	switch {
	case isOurs || readsOurs:
		return findings
	case isTheirs:
		return nil
	case !file.toTheirs && (file.toOurs || len(known.theirs) == 0) && !database.MatchString(name+" "+c.Namespace):
		return findings
	case file.toOurs:
	case len(known.ours) > 0 && !otherProject.MatchString(s.file.Name):
		// A script may wait for one of the repository's Clusters, and then install a database.
	case file.toTheirs || len(s.plan.Files) == 0:
		return nil
	}
	for i := range findings {
		findings[i].Severity = report.Warning
		findings[i].Fix += " If this Cluster is another project's, write its group, as in clusters.postgresql.cnpg.io."
	}
	return findings
}
