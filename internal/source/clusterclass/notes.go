package clusterclass

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/report"
)

const generatorKey = "generatePatchesExtension"

func isExternalGenerator(patch *patching.Patch) bool { return patch.External.Text(generatorKey) != "" }

// externalProblems are about the Runtime Extensions that would get templates at a new version.
func externalProblems(class *patching.Class, groups []*group) []patching.Problem {
	var kinds, from, to []string
	for _, g := range groups {
		kinds = append(kinds, g.Migration.Kind)
		from = append(from, g.Migration.From)
		to = append(to, g.Migration.To)
	}
	list := func(names []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
	}

	var problems []patching.Problem
	for _, patch := range class.Patches {
		var finding report.Finding
		switch validator := patch.External.Text("validateTopologyExtension"); {
		case isExternalGenerator(patch):
			finding = catalog.ClassExternalPatch.Findingf(
				"the extension %s may only patch %s templates, so the references to %s stay at %[2]s",
				patch.External.Text(generatorKey), list(from), list(kinds))
			finding.Fix = "Once the extension handles " + list(to) +
				" templates, take this patch out, convert, and put it back."
		case validator != "":
			finding = catalog.ClassExternalPatch.Findingf("the extension %s now gets %s as %s",
				validator, list(kinds), list(to))
			finding.Severity, finding.Fix = report.Warning, "Make sure that it validates "+list(to)+" templates."
		default:
			continue
		}
		problems = append(problems, patching.Problem{Finding: finding, Path: patch.Path})
	}
	return problems
}

var oldBuiltin = regexp.MustCompile(`\bbuiltin\.cluster\.(?:network\.ipFamily|topology\.class(Namespace)?)\b`)

// builtinProblems are about the built-in variables that Cluster API v1.11 removed or deprecated.
func builtinProblems(class *patching.Class) []patching.Problem {
	var problems []patching.Problem
	look := func(path fieldpath.Path, text string) {
		seen := map[string]bool{}
		for _, match := range oldBuiltin.FindAllStringSubmatch(text, -1) {
			finding := catalog.ClassBuiltinVariable.Findingf("%s has no value from Cluster API v1.11", match[0])
			finding.Fix = "Work it out from builtin.cluster.network.pods and services, or from a variable of the class."
			if strings.Contains(match[0], "topology") {
				finding.Severity, finding.Message = report.Info, match[0]+" is deprecated"
				finding.Fix = "Use builtin.cluster.topology.classRef." + cmp.Or(strings.ToLower(match[1]), "name") + "."
			}
			if !seen[match[0]] {
				problems = append(problems, patching.Problem{Finding: finding, Path: path})
				seen[match[0]] = true
			}
		}
	}
	for _, patch := range class.Patches {
		look(patch.Path, patch.EnabledIf)
		for _, d := range patch.Definitions {
			for _, op := range d.Operations {
				look(op.Path, op.Variable+op.Template)
			}
		}
	}
	return problems
}
