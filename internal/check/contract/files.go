package contract

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/report"
)

// CheckFiles reports on providers' CRDs, their metadata.yaml, and the labels that kustomize gives them.
func CheckFiles(ctx context.Context, p *plan.Plan) {
	wants := func(text string) bool {
		return strings.Contains(text, capi.CRDKind) || strings.Contains(text, "releaseSeries") ||
			strings.Contains(text, oldLabel+":")
	}
	p.Revise(ctx, wants, func(d plan.Document) plan.Revision {
		if !strings.Contains(d.Text, capi.CoreGroup) {
			return plan.Revision{}
		}
		root := d.Skim()
		findings := slices.Concat(checkSeries(root, d.File.Name), checkAddedLabels(root))
		for _, o := range manifest.Objects(p.Migrations, root) {
			if o.Kind == capi.CRDKind {
				findings = append(findings, checkNode(o)...)
			}
		}
		return plan.Revision{Findings: findings}
	})
}

func checkNode(o manifest.Object) []report.Finding {
	value, _ := yamledit.Decode(o.Node) // What kubectl cannot read is no CRD.
	crd, _ := value.(map[string]any)
	var findings []report.Finding
	for _, gap := range Check(crd) {
		if !placeholder.In(gap.Message) {
			gap.Object = o.Object
			findings = append(findings, at(gap.Finding, manifest.NodeAt(o.Node, gap.Path), gap.Fix))
		}
	}
	return findings
}

func at(finding report.Finding, n *yaml.Node, fix string) report.Finding {
	finding.Line, finding.Column, finding.Fix = n.Line, n.Column, fix
	return finding
}

// releaseFolder is how clusterctl's local repositories and upgrade tests keep past releases.
var releaseFolder = regexp.MustCompile(`^v\d+(?:\.\d|alpha\d|beta\d)`)

var earlierVersions = []string{"v1alpha1", "v1alpha2", "v1alpha3", "v1alpha4", OldVersion}

// checkSeries looks at the newest series alone, since the others are history.
func checkSeries(root *yaml.Node, file string) []report.Finding {
	series := yamledit.Items(yamledit.Get(root, "releaseSeries"))
	if len(series) == 0 || !strings.HasPrefix(yamledit.Text(root, "apiVersion"), "clusterctl."+capi.CoreGroup) {
		return nil
	}
	number := func(n *yaml.Node, key string) int {
		value, _ := strconv.Atoi(yamledit.Text(n, key))
		return value
	}
	newest := slices.MaxFunc(series, func(a, b *yaml.Node) int {
		return cmp.Or(number(a, "major")-number(b, "major"), number(a, "minor")-number(b, "minor"))
	})
	contract := yamledit.Get(newest, "contract")
	if contract == nil || !slices.Contains(earlierVersions, contract.Value) {
		return nil
	}
	finding := catalog.ContractMandatory.Findingf("the newest release series, %d.%d, is for the %s contract",
		number(newest, "major"), number(newest, "minor"), contract.Value)
	if releaseFolder.MatchString(path.Base(path.Dir(file))) {
		finding.Severity = report.Info
		finding.Message += "; its folder says that the file describes one release"
		return []report.Finding{at(finding, contract, "")}
	}
	const fix = "Once the CRDs fulfil the " + Version + " contract, add a series with `contract: " + Version +
		"`. Keep the old ones."
	return []report.Finding{at(finding, contract, fix)}
}

func checkAddedLabels(root *yaml.Node) []report.Finding {
	sets := []*yaml.Node{yamledit.Get(root, "commonLabels")}
	for _, entry := range yamledit.Items(yamledit.Get(root, "labels")) {
		sets = append(sets, yamledit.Get(entry, "pairs"))
	}
	has := func(label string) int {
		return slices.IndexFunc(sets, func(set *yaml.Node) bool { return yamledit.Get(set, label) != nil })
	}
	if has(oldLabel) < 0 || has(newLabel) >= 0 {
		return nil
	}
	finding := catalog.ContractMandatory.Findingf("the CRDs are labelled for the %s contract only", OldVersion)
	return []report.Finding{at(finding, yamledit.Get(sets[has(oldLabel)], oldLabel), labelAdvice)}
}
