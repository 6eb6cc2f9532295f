package providers

import (
	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

var proxmox = provider{
	name: "Proxmox", from: capi.V1Alpha1, to: "v1alpha2", since: "v0.8",
	tool: "the Proxmox provider's converter, cmd/convert in github.com/ionos-cloud/cluster-api-provider-proxmox",
	kinds: named(capi.InfrastructureGroup,
		"ProxmoxCluster", "ProxmoxClusterTemplate", "ProxmoxMachine", "ProxmoxMachineTemplate"),
}
