package providers

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// openStack follows api/v1beta1/conversion.go of v0.15.0-beta.0. The provider has no defaulting webhook.
var openStack = provider{
	name: "OpenStack", from: capi.V1Beta1, to: capi.V1Beta2, since: "v0.15",
	empties: crd.RefusedAndLists,
	kinds: slices.Concat(
		templated(capi.InfrastructureGroup, "OpenStackCluster", openStackCluster,
			rules.All(openStackStatus, failureDomains, rules.Under("bastion.resolved", openStackPorts),
				rules.Move("apiServerLoadBalancer", "apiServerManagedLoadBalancer", whyManaged))),
		plain(capi.InfrastructureGroup, "OpenStackMachine", openStackMachine,
			rules.All(openStackStatus, rules.Under("resolved", openStackPorts))),
		plain(capi.InfrastructureGroup, "OpenStackMachineTemplate", rules.Under("template.spec", openStackMachine),
			statusRemoved("conditions[].severity")),
	),
}

const (
	whyAPIServer = "What concerns the API server is grouped under apiServer."
	whyManaged   = "What the provider creates is named managed."
	whyFlavor    = "A flavor is given by its ID or by a filter. The ID takes precedence."
)

func enable(from, to string) rules.List {
	return rules.Convert(changes.Negate, from, to, "A switch says what it turns on.")
}

var (
	openStackStatus = statusRemoved("ready", "failureReason", "failureMessage", "conditions[].severity")
	openStackPorts  = enable("ports[].disablePortSecurity", "ports[].enablePortSecurity")

	openStackMachine = rules.All(
		rules.Wrap("flavor", "filter.name", whyFlavor).Unless("flavorID"),
		rules.Move("flavorID", "flavor.id", whyFlavor),
		openStackPorts,
	)

	openStackCluster = rules.All(
		rules.Move("apiServerFixedIP", "apiServer.fixedIP", whyAPIServer),
		rules.Move("apiServerFloatingIP", "apiServer.floatingIP", whyAPIServer),
		rules.Move("apiServerPort", "apiServer.port", whyAPIServer),
		rules.Move("apiServerLoadBalancer", "apiServer.managedLoadBalancer", whyAPIServer),
		enable("disableAPIServerFloatingIP", "apiServer.enableFloatingIP"),
		enable("disableExternalNetwork", "enableExternalNetwork"),
		enable("disablePortSecurity", "managedNetwork.enablePortSecurity"),
		rules.Move("networkMTU", "managedNetwork.mtu", whyManaged),
		rules.Move("externalRouterIPs", "managedRouter.externalIPs", whyManaged),
		rules.OmitZero(whyDropsZero, "apiServer", "managedNetwork", "managedRouter"),
		rules.Move("managedSecurityGroups.allNodesSecurityGroupRules",
			"managedSecurityGroups.clusterNodesSecurityGroupRules", "The rules do not apply to the bastion."),
		rules.Under("bastion.spec", openStackMachine),
	)
)
