// Package classes predicts, before the upgrade, which ClusterClasses will stop working with it.
package classes

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/report"
)

// Inputs holds the whole objects that patches need, of which a fleet has only summaries. The zero value is ready.
type Inputs struct {
	// objects are the classes and templates, and clusters is by class.
	objects  map[fleet.Key]capi.Object
	clusters map[fleet.Key][]capi.Object
}

// Add keeps an object if it is a class, a Cluster of one, or a template that the upgrade converts.
func (in *Inputs) Add(raw capi.Object, o *fleet.Object) {
	if !fleet.IsOwn(o.GroupKind) || fleet.VersionOf(o.APIVersion) != capi.V1Beta1 {
		return
	}
	if in.objects == nil {
		in.objects, in.clusters = map[fleet.Key]capi.Object{}, map[fleet.Key][]capi.Object{}
	}
	switch {
	case o.Class.Name != "":
		in.clusters[o.Class] = append(in.clusters[o.Class], withoutState(raw))
	case o.Is(capi.ClassKind) || strings.HasSuffix(o.Kind, "Template"):
		in.objects[o.Key] = withoutState(raw)
	}
}

// withoutState returns a shallow copy without the large parts that no patch reads.
func withoutState(raw capi.Object) capi.Object {
	metadata := maps.Clone(raw.Child("metadata"))
	delete(metadata, "managedFields")
	raw = maps.Clone(raw)
	raw["metadata"] = map[string]any(metadata)
	delete(raw, "status")
	return raw
}

// Check runs each class's patches for its Clusters, and reports those that will fail after the upgrade.
func (in *Inputs) Check(f *fleet.Fleet) []report.Finding {
	var findings []report.Finding
	for _, class := range f.Objects {
		clusters := in.clusters[class.Key]
		if len(clusters) == 0 || in.objects[class.Key] == nil {
			continue
		}
		verifier := patching.NewVerifier(f.Migrations, in.objects[class.Key], clusters, &patching.Cache{})
		for _, ref := range verifier.Refs {
			kind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind()
			template := in.objects[fleet.Key{GroupKind: kind, Namespace: class.Namespace, Name: ref.Name}]
			failures, err := verifier.FailuresAfterUpgrade(ref, template)
			if len(failures) > 0 {
				findings = append(findings, failing(class, ref, failures))
			}
			if err != nil {
				const message = "could not run the patches of %s on %s %s: %v"
				finding := catalog.NotChecked.Findingf(message, class.Identity(), ref.Kind, ref.Name, err)
				findings = append(findings, class.About(finding, "fix what the error names, and run the audit again"))
			}
		}
	}
	return slices.Compact(findings)
}

func failing(class *fleet.Object, ref patching.TemplateRef, failures []patching.Failure) report.Finding {
	first := failures[0]
	who := "Cluster " + first.Cluster
	clusters := slices.CompactFunc(failures, func(a, b patching.Failure) bool { return a.Cluster == b.Cluster })
	if len(clusters) > 1 {
		who += " and " + output.Plural(len(clusters)-1, "other")
	}
	f := catalog.ClassWillFail.Findingf("after the upgrade its patches of %s %s will fail for %s: %v",
		ref.Kind, ref.Name, who, first.Err)
	if first.ByTemplate {
		return class.About(f, "make the patch add the map or list that it writes into, or take it out if it sets "+
			"a field that v1beta2 lacks: the migration drops both from the template")
	}
	return class.About(f, "make the patch use only variables that the Cluster has and that "+
		capi.FirstWithV1Beta2+" still sets")
}
