package releases

import (
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// providerLabel is on everything in a release's components.
const providerLabel = capi.CoreGroup + "/provider"

// component is a document from a release.
type component struct {
	project     string
	file        string
	first, last int
	// isDefinition is set for CRDs and webhooks, which nobody writes for another's project. A Deployment
	// with the label may be a patch.
	isDefinition bool
	// servesNew is set for a CRD that is made for v1beta2.
	isOld, servesNew bool
}

// foldManifests puts one finding for each project in the place of those in its components. It goes by
// document, so the user's own objects in the same file or folder keep theirs.
func foldManifests(p *plan.Plan) {
	byFile, isCopied := map[string][]*component{}, map[string]bool{}
	for _, f := range p.Files {
		for _, c := range components(p, f) {
			// Whoever names a provider's file, or pipes it in, may be its author.
			if c.project == coreProject || f.Path != "" && !slices.Contains(p.Roots, f.Path) && !isAuthors(f, c.project) {
				byFile[f.Name] = append(byFile[f.Name], c)
				isCopied[c.project] = isCopied[c.project] || c.isDefinition
			}
		}
	}
	at := func(finding report.Finding) *component {
		for _, c := range byFile[finding.File] {
			if c.first <= finding.Line && finding.Line <= c.last && isCopied[c.project] {
				return c
			}
		}
		return nil
	}
	if len(byFile) == 0 {
		return
	}
	for _, finding := range p.Findings() {
		if c := at(finding); c != nil && finding.Severity == report.Error {
			c.isOld = true
		}
	}
	byProject := map[string][]*component{}
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		for _, c := range byFile[name] {
			byProject[c.project] = append(byProject[c.project], c)
		}
	}
	for project, all := range byProject {
		if finding, ok := manifestsFinding(all); ok {
			p.Retract(func(f report.Finding) bool { return at(f) != nil && at(f).project == project })
			p.Report(finding)
		}
	}
}

func components(p *plan.Plan, f *workspace.File) (all []*component) {
	mayBeOne := func(text string) bool {
		return strings.Contains(text, providerLabel) || strings.Contains(text, capi.CRDKind)
	}
	if !mayBeOne(f.Original) {
		return nil
	}
	for _, part := range yamledit.Split(f.Original) {
		if !mayBeOne(part.Text) {
			continue
		}
		if c := componentOf(skim.ReadCached(p.Cache, part.Text)); c != nil {
			c.file, c.first = f.Name, part.Line
			c.last = part.Line + strings.Count(strings.TrimSuffix(part.Text, "\n"), "\n")
			all = append(all, c)
		}
	}
	return all
}

func componentOf(root *yaml.Node) *component {
	c := &component{project: projectOf(yamledit.Text(root, "metadata", "labels", providerLabel)), isDefinition: true}
	switch yamledit.Text(root, "kind") {
	case capi.CRDKind:
		spec := yamledit.Get(root, "spec")
		versions := yamledit.Items(yamledit.Get(spec, "versions"))
		c.servesNew = yamledit.Get(root, "metadata", "labels", capi.CoreGroup+"/"+capi.V1Beta2) != nil
		if len(versions) > 0 && capi.IsOwnKind(yamledit.Text(spec, "group"), yamledit.Text(spec, "names", "kind")) {
			isNew := func(version *yaml.Node) bool { return yamledit.Text(version, "name") == capi.V1Beta2 }
			c.project, c.servesNew = coreProject, slices.ContainsFunc(versions, isNew)
			c.isOld = !c.servesNew
		}
	case "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration":
	case "Deployment":
		c.isDefinition = false
	default:
		return nil
	}
	if c.project == "" {
		return nil
	}
	return c
}

func projectOf(label string) string {
	switch {
	case label == "" || skim.IsExpression(label):
		return ""
	case label == coreName || strings.HasSuffix(label, "-"+kubeadmName):
		return coreProject
	}
	return "the provider " + label
}

// manifestsFinding takes the components of one project, in the order of their files.
func manifestsFinding(all []*component) (report.Finding, bool) {
	old := slices.DeleteFunc(slices.Clone(all), func(c *component) bool { return !c.isOld })
	if len(old) == 0 {
		return report.Finding{}, false
	}
	isOldFile, isOldFolder := map[string]bool{}, map[string]bool{}
	for _, c := range old {
		isOldFile[c.file], isOldFolder[path.Dir(c.file)] = true, true
	}
	finding := copyFinding(old[0].project)
	finding.File, finding.Line = old[0].file, old[0].first
	if len(isOldFile) > 1 {
		finding.Message += ", with " + output.Plural(len(isOldFile)-1, "more file")
	}
	isNewer := func(c *component) bool { return c.servesNew && !isOldFolder[path.Dir(c.file)] }
	if i := slices.IndexFunc(all, isNewer); i >= 0 {
		finding.Severity = report.Warning
		finding.Fix = "Upgrade to the release in " + all[i].file + ", and then take the older copies out."
	}
	return finding, true
}

func copyFinding(project string) report.Finding {
	finding := catalog.VendoredCopy.Findingf("this is a copy of a release of %s that is made for %s",
		project, capi.V1Beta1)
	finding.Fix = "Upgrade it: replace it with a release for " + capi.V1Beta2 + ", and do not edit it. " +
		"If it is your own project, name it on the command line to see each finding."
	if project == coreProject {
		finding.Fix = "Upgrade it first: replace it with " + capi.FirstIgnoringTimeouts +
			" or later before you apply converted objects, and do not edit it."
	}
	return finding
}
