package manifest

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// findJoined finds objects or lists that follow one another without a "---". They parse as one mapping,
// in which the last hides the others. It returns the first old object, and where the second begins.
func findJoined(migrations *rules.Set, n *yaml.Node) (old report.Object, second *yaml.Node) {
	versions, kinds, lists := keyIndexes(n, "apiVersion"), keyIndexes(n, "kind"), keyIndexes(n, "items")
	var hidden []report.Object
	var seconds []int
	if count := min(len(versions), len(kinds)); count > 1 {
		seconds = append(seconds, versions[1], kinds[1])
		for i := range count {
			version, kind := n.Content[versions[i]+1], n.Content[kinds[i]+1]
			hidden = append(hidden, report.Object{APIVersion: version.Value, Kind: kind.Value})
		}
	}
	if len(lists) > 1 {
		seconds = append(seconds, lists[1])
	}
	if len(seconds) == 0 {
		return report.Object{}, nil
	}
	for _, i := range lists {
		for _, item := range yamledit.Items(n.Content[i+1]) {
			for _, o := range Objects(migrations, item) {
				hidden = append(hidden, o.Object)
			}
		}
	}
	if i := slices.IndexFunc(hidden, func(o report.Object) bool { return isOld(migrations, o) }); i >= 0 {
		return hidden[i], n.Content[slices.Min(seconds)]
	}
	return report.Object{}, nil
}

// keyIndexes returns each index in a mapping's content that holds a key.
func keyIndexes(n *yaml.Node, key string) []int {
	var found []int
	for i := 0; yamledit.IsMapping(n) && i < len(n.Content); i += 2 {
		if n.Content[i].Value == key {
			found = append(found, i)
		}
	}
	return found
}

// refuseJoined refuses a document that is several objects, of which one is old, and reports whether it did.
func (a *attempt) refuseJoined() bool {
	old, second := findJoined(a.migrations, a.Root)
	if second == nil {
		return false
	}
	finding := catalog.ParseError.Findingf(
		"a second object begins here without a --- line, so kubectl sees only the last")
	finding.Fix = "Put --- on a line of its own above this one, and convert again."
	a.record(Object{Object: old, Node: a.Root}, NotConverted, a.Place(finding, old, second))
	return true
}

func isOld(migrations *rules.Set, o report.Object) bool {
	_, unsupported := UnsupportedVersion(migrations, o)
	return unsupported || migrations.For(o.APIVersion, o.Kind) != nil
}

// variableType reports an object that may be an old one, depending on a variable in its group or kind.
func variableType(migrations *rules.Set, o report.Object) (report.Finding, bool) {
	group, _, _ := strings.Cut(o.APIVersion, "/")
	kindPrefix, _, kindVaries := strings.Cut(o.Kind, "${")
	groupVaries := strings.Contains(group, "${")
	if !kindVaries && !groupVaries {
		return report.Finding{}, false
	}
	kindSuffix := o.Kind[strings.LastIndexByte(o.Kind, '}')+1:]
	mayBe := func(m *rules.Migration) bool {
		if strings.Contains(o.APIVersion, "/"+m.To) {
			return false
		}
		if !kindVaries {
			return m.Kind == o.Kind
		}
		// A variable in an infrastructure kind stands for some provider's name.
		return m.OldAPIVersion() == o.APIVersion && m.Group != capi.InfrastructureGroup &&
			strings.HasPrefix(m.Kind, kindPrefix) && strings.HasSuffix(m.Kind, kindSuffix)
	}
	finding := catalog.UnsupportedVersion.Findingf(
		"a variable decides whether %s at %s is one of Cluster API's old objects", o.Kind, o.APIVersion)
	finding.Fix = "Write the apiVersion and the kind out, and convert again."
	return finding, slices.ContainsFunc(migrations.All(), mayBe)
}
