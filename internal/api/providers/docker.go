package providers

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

var (
	dockerStatus        = rules.All(conditions, provisioned)
	dockerClusterStatus = rules.All(dockerStatus, failureDomains)
)

// dockerKind gives the migrations of a kind and of its template.
func dockerKind(kind string, spec, status rules.List) []*rules.Migration {
	return []*rules.Migration{
		builtin(capi.InfrastructureGroup, capi.V1Beta1, kind, rules.Under("spec", spec), rules.Under("status", status)),
		builtin(capi.InfrastructureGroup, capi.V1Beta1, kind+"Template", rules.Under("spec.template.spec", spec)),
	}
}

func dockerMigrations() []*rules.Migration {
	return slices.Concat(
		dockerKind("DockerCluster", failureDomains, dockerClusterStatus),
		dockerKind("DevCluster", rules.Under("backend.docker", failureDomains), dockerClusterStatus),
		dockerKind("DockerMachine", nil, dockerStatus),
		dockerKind("DevMachine", nil, dockerStatus),
		dockerKind("DockerMachinePool", nil, deprecated("conditions")),
	)
}
