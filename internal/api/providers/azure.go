package providers

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
)

// azure has the same fields at both versions of its kinds for Azure Service Operator.
var azure = provider{
	name: "Azure", from: capi.V1Alpha1, to: capi.V1Beta1, since: "v1.20",
	empties: crd.Refused,
	kinds: slices.Concat(
		templated(capi.InfrastructureGroup, "AzureASOManagedCluster", nil, nil),
		templated(capi.InfrastructureGroup, "AzureASOManagedControlPlane", nil, nil),
		templated(capi.InfrastructureGroup, "AzureASOManagedMachinePool", nil, nil),
	),
}
