// Package contract tells how far a provider is from Cluster API's v1beta2 contract, as far as its
// CRDs and its metadata show. The rules are those of the provider contracts in the Cluster API book.
package contract

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/version"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/report"
)

// The versions of the contract. They are named like API versions, and do not move with them.
const (
	OldVersion = "v1beta1"
	Version    = "v1beta2"
)

// The labels by which a CRD says which of its versions fulfil a contract.
const (
	oldLabel = capi.CoreGroup + "/" + OldVersion
	newLabel = capi.CoreGroup + "/" + Version
)

// Gap is one way in which a CRD differs from the contract.
type Gap struct {
	report.Finding
	// Path leads to the place in the CRD, which may lack its last steps.
	Path fieldpath.Path
}

// inspection is that of one version of one CRD.
type inspection struct {
	kind    string
	version capi.Object
	path    fieldpath.Path
	gaps    []Gap
}

// Check compares a CustomResourceDefinition with the contract of its role. It has nothing to say
// of a kind without one. A CRD without any contract label is taken for a source file, to which
// kustomize adds the label.
func Check(crd capi.Object) []Gap {
	labels := crd.Child("metadata", "labels")
	kind := crd.Text("spec", "names", "kind")
	check := roleOf(crd.Text("spec", "group"), kind, labels[oldLabel] != nil || labels[newLabel] != nil)
	versions := crd.Children("spec", "versions")
	if check == nil || len(versions) == 0 {
		return nil
	}
	in := &inspection{kind: kind}
	index := in.chooseVersion(labels, versions)
	in.version, in.path = versions[index], fieldpath.Path{"spec", "versions", strconv.Itoa(index)}
	if crd.Text("spec", "scope") == "Cluster" {
		in.add(catalog.ContractMandatory, fieldpath.Path{"spec", "scope"}, "Set scope: Namespaced.",
			"%s must be namespaced", kind)
	}
	check(in)
	for i := range in.gaps {
		in.gaps[i].Object = crd.Identity()
	}
	return in.gaps
}

// chooseVersion returns the one that Cluster API reads under the contract: the latest in
// the label or, until there is a label, the latest that is served.
func (in *inspection) chooseVersion(labels capi.Object, versions []capi.Object) int {
	var served []string
	for _, v := range versions {
		if v["served"] != false {
			served = append(served, v.Text("name"))
		}
	}
	candidates := served
	if claimed := labels.Text(newLabel); claimed != "" {
		candidates = strings.Split(claimed, "_")
		for _, name := range candidates {
			if !slices.Contains(served, name) {
				in.add(catalog.ContractMandatory, fieldpath.Path{"metadata", "labels", newLabel},
					"List only versions that the CRD serves, separated by _.",
					"the label %s names %s, which is not served", newLabel, name)
			}
		}
	} else if labels[oldLabel] != nil {
		in.add(catalog.ContractMandatory, fieldpath.Path{"metadata", "labels", oldLabel}, labelAdvice,
			"%s is labelled for the %s contract only", in.kind, OldVersion)
	}
	if len(candidates) == 0 {
		return 0
	}
	latest := slices.MaxFunc(candidates, version.CompareKubeAwareVersionStrings)
	return max(slices.IndexFunc(versions, func(v capi.Object) bool { return v.Text("name") == latest }), 0)
}

const labelAdvice = "Add the label " + newLabel + ", naming the CRD versions that fulfil that contract. " +
	"If the provider is not yours, upgrade it."

func (in *inspection) add(rule *catalog.Rule, path fieldpath.Path, fix, format string, args ...any) {
	finding := rule.Findingf(format, args...)
	finding.Fix = fix
	in.gaps = append(in.gaps, Gap{finding, path})
}

// atField reports at a field of the version's schema.
func (in *inspection) atField(rule *catalog.Rule, field, fix, format string, args ...any) {
	path := in.path.Child("schema", "openAPIV3Schema")
	for step := range strings.SplitSeq(field, ".") {
		path = append(path, "properties", step)
	}
	in.add(rule, path, fix, "%s "+format, slices.Concat([]any{in.version.Text("name")}, args)...)
}

// field returns the schema of a field, or nil. It is open if the schema would keep it anyway.
func (in *inspection) field(path string) (schema capi.Object, open bool) {
	schema = in.version.Child("schema", "openAPIV3Schema")
	if schema == nil {
		return nil, true
	}
	for step := range strings.SplitSeq(path, ".") {
		next := schema.Child("properties", step)
		if next == nil {
			return nil, schema["x-kubernetes-preserve-unknown-fields"] == true
		}
		schema = next
	}
	return schema, false
}

func (in *inspection) has(path string) bool {
	schema, _ := in.field(path)
	return schema != nil
}

// require reports a field that is missing or has another type.
func (in *inspection) require(path, wantType, fix string) {
	switch schema, open := in.field(path); {
	case schema == nil && !open:
		in.atField(catalog.ContractMandatory, path, fix, "has no %s", path)
	case schema != nil && schema.Text("type") != wantType:
		in.atField(catalog.ContractMandatory, path, fix,
			"has %s of type %s, and not %s", path, schema.Text("type"), wantType)
	}
}
