package providers

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

var k0smotron = provider{
	name: "k0smotron", from: capi.V1Beta1, to: capi.V1Beta2, since: "v2.0",
	tool: "convert-v1beta1-to-v1beta2, from the releases of github.com/k0sproject/k0smotron",
	kinds: slices.Concat(
		named(capi.ControlPlaneGroup,
			"K0sControlPlane", "K0sControlPlaneTemplate", "K0smotronControlPlane", "K0smotronControlPlaneTemplate"),
		named(capi.BootstrapGroup, "K0sWorkerConfig", "K0sWorkerConfigTemplate", "K0sControllerConfig"),
		named(capi.InfrastructureGroup,
			"RemoteCluster", "RemoteClusterTemplate", "RemoteMachine", "RemoteMachineTemplate", "PooledRemoteMachine"),
		named("k0smotron.io", "Cluster", "JoinTokenRequest"),
	),
}
