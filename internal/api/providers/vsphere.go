package providers

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// vSphere follows api/govmomi/v1beta1/conversion.go of v1.16.1.
var vSphere = provider{
	name: "vSphere", from: capi.V1Beta1, to: capi.V1Beta2, since: "v1.16", removedIn: "v1.21",
	empties: crd.RefusedAndLists,
	kinds: slices.Concat(
		templated(capi.InfrastructureGroup, "VSphereCluster", rules.OmitZero(whyDropsZero, "disableClusterModule"),
			vSphereClusterStatus),
		templated(capi.InfrastructureGroup, "VSphereMachine", rules.All(vSphereClone, vSphereMachine),
			vSphereMachineStatus),
		plain(capi.InfrastructureGroup, "VSphereVM",
			rules.All(vSphereClone, vSpherePowerOff,
				rules.Under("bootstrapRef", removed(rules.Never, "The Secret is known by its name alone.",
					"apiVersion", "kind", "namespace", "uid", "resourceVersion", "fieldPath"))),
			rules.All(conditions, failures)),
		plain(capi.InfrastructureGroup, "VSphereFailureDomain",
			removed(rules.WhenTrue, "The provider no longer creates or attaches tags.",
				"region.autoConfigure", "zone.autoConfigure"), nil),
		plain(capi.InfrastructureGroup, "VSphereDeploymentZone", nil, conditions),
		plain(capi.InfrastructureGroup, "VSphereClusterIdentity", nil, conditions),
	),
}

const supervisorGroup = "vmware." + capi.InfrastructureGroup

// vSphereSupervisor follows api/supervisor/v1beta1/conversion.go of v1.16.1.
var vSphereSupervisor = provider{
	name: vSphere.name, from: vSphere.from, to: vSphere.to, since: vSphere.since, removedIn: vSphere.removedIn,
	empties: crd.RefusedAndLists,
	kinds: slices.Concat(
		templated(supervisorGroup, "VSphereCluster", nil,
			rules.All(vSphereClusterStatus, statusRemoved("resourcePolicyName"))),
		templated(supervisorGroup, "VSphereMachine",
			rules.All(vSphereMachine, rules.Under("network.interfaces",
				rules.Move("primary.network", "primary.networkRef", whyNetworkRef),
				rules.Move("secondary[].network", "secondary[].networkRef", whyNetworkRef))),
			rules.All(vSphereMachineStatus, rules.Move("vmID", "biosUUID", "The field says which ID it is."),
				rules.Remove("vmstatus", rules.Never, "status.phase has other words for it."), statusRemoved("vmIp"))),
		named(supervisorGroup, "ProviderServiceAccount"),
	),
}

const whyNetworkRef = "The field is named as a reference."

var (
	vSphereClusterStatus = rules.All(conditions, provisioned, sparseFailureDomains)
	vSphereMachineStatus = rules.All(conditions, failures, provisioned)

	vSpherePowerOff = rules.Default("powerOffMode", "hard", whyLostDefault)
	vSphereMachine  = rules.All(
		vSpherePowerOff,
		rules.Move("namingStrategy", "naming", whyRenamed),
		machineFailureDomain,
	)

	// The converter also drops a route's metric of 0 and a cluster module's controlPlane of false. The
	// new schema requires both, so a file keeps them.
	vSphereClone = rules.All(
		seconds("guestSoftPowerOffTimeout", "guestSoftPowerOffTimeoutSeconds"),
		rules.Remove("network.preferredAPIServerCidr", rules.Never, "No controller acted on it any more."),
		rules.OmitZero(whyDropsZero, "numCoresPerSocket",
			"network.devices[].dhcp4", "network.devices[].dhcp6", "network.devices[].skipIPAllocation"),
	)
)
