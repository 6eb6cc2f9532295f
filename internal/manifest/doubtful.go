package manifest

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/catalog"
	"github.com/capi-migrate/capi-migrate/internal/rules"
	"github.com/capi-migrate/capi-migrate/internal/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// joined finds objects that follow one another without a "---". They parse as one mapping, in
// which the last hides the others. It returns the first old one, and where the second begins.
func joined(n *yaml.Node) (old report.Object, second *yaml.Node) {
	var versions, kinds []string
	for key, value := range yamledit.Entries(n) {
		switch key.Value {
		case "apiVersion":
			versions = append(versions, value.Value)
		case "kind":
			kinds = append(kinds, value.Value)
		}
		if second == nil && max(len(versions), len(kinds)) == 2 {
			second = key
		}
	}
	if count := min(len(versions), len(kinds)); count > 1 {
		for i := range count {
			if old = (report.Object{APIVersion: versions[i], Kind: kinds[i]}); isOld(old) {
				return old, second
			}
		}
	}
	return report.Object{}, nil
}

// leaveJoined reports whether a document is several objects, of which one is old.
func (a *attempt) leaveJoined() bool {
	old, second := joined(a.Root)
	if second == nil {
		return false
	}
	finding := catalog.ParseError.Findingf("a second object begins here without a --- line, so kubectl sees only the last")
	finding.Fix = "Put --- on a line of its own above this one, and convert again."
	a.record(Object{Object: old, Node: a.Root}, Left, a.Place(finding, old, second))
	return true
}

func isOld(o report.Object) bool {
	_, unsupported := UnsupportedVersion(o)
	return unsupported || rules.For(o.APIVersion, o.Kind) != nil
}

// variableType reports an object that may be an old one, depending on a variable in its group or kind.
func variableType(o report.Object) (report.Finding, bool) {
	group, _, _ := strings.Cut(o.APIVersion, "/")
	kindPrefix, _, kindVaries := strings.Cut(o.Kind, "${")
	groupVaries := strings.Contains(group, "${")
	if !kindVaries && !groupVaries || strings.Contains(o.APIVersion, "/"+capi.V1Beta2) {
		return report.Finding{}, false
	}
	kindSuffix := o.Kind[strings.LastIndexByte(o.Kind, '}')+1:]
	mayBe := func(t *rules.Table) bool {
		if !kindVaries {
			return t.Kind == o.Kind
		}
		// An infrastructure kind that varies is there to name any provider's.
		return t.OldAPIVersion() == o.APIVersion && t.Group != capi.InfrastructureGroup &&
			strings.HasPrefix(t.Kind, kindPrefix) && strings.HasSuffix(t.Kind, kindSuffix)
	}
	finding := catalog.UnsupportedVersion.Findingf("a variable decides whether %s at %s is one of Cluster API's old objects", o.Kind, o.APIVersion)
	finding.Fix = "Write the apiVersion and the kind out, and convert again."
	return finding, slices.ContainsFunc(rules.Tables(), mayBe)
}
