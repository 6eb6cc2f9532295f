package rules

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

var (
	dockerStatus        = all(conditions, initialization("ready", "provisioned"))
	dockerClusterStatus = all(dockerStatus, failureDomains)
)

// dockerKind gives the tables of a kind and of its template.
func dockerKind(kind string, spec, status set) []*Table {
	return []*Table{
		table(capi.InfrastructureGroup, capi.V1Beta1, kind, under("spec", spec), under("status", status)),
		table(capi.InfrastructureGroup, capi.V1Beta1, kind+"Template", under("spec.template.spec", spec)),
	}
}

func dockerTables() []*Table {
	return slices.Concat(
		dockerKind("DockerCluster", failureDomains, dockerClusterStatus),
		dockerKind("DevCluster", under("backend.docker", failureDomains), dockerClusterStatus),
		dockerKind("DockerMachine", nil, dockerStatus),
		dockerKind("DevMachine", nil, dockerStatus),
		dockerKind("DockerMachinePool", nil, deprecated("conditions")),
	)
}
