package capi

import "github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"

// VersionedReferences are the paths, at either version, of the references that name a version and that
// no patch depends on. They move whenever the kind that they name does.
var VersionedReferences = func() []fieldpath.Path {
	paths := []fieldpath.Path{
		fieldpath.Parse("metadata.ownerReferences[]"),
		fieldpath.Parse("spec.remediationTemplate"),
		fieldpath.Parse("spec.remediation.templateRef"),
	}
	for _, spec := range []string{"spec.", "spec.topology."} {
		for _, machines := range []string{"controlPlane", "workers.machineDeployments[]"} {
			paths = append(paths, fieldpath.Parse(spec+machines+".machineHealthCheck.remediationTemplate"),
				fieldpath.Parse(spec+machines+".healthCheck.remediation.templateRef"))
		}
	}
	return paths
}()
