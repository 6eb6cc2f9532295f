package providers

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// aws follows the converters of v2.13.0, which a test runs.
var aws = provider{
	name: "AWS", from: capi.V1Beta1, to: capi.V1Beta2, since: "v2.0", removedIn: "v2.4",
	empties: crd.RefusedAndLists,
	kinds: slices.Concat(
		templated(capi.InfrastructureGroup, "AWSMachine", awsMachine, nil),
		plain(capi.InfrastructureGroup, "AWSManagedMachinePool",
			rules.Move("updateConfig.maxUnavailablePrecentage", "updateConfig.maxUnavailablePercentage",
				"The name was misspelt."), nil),
		[]kind{{
			group: capi.ControlPlaneGroup, name: "AWSManagedControlPlane", rules: rules.Under("spec", awsControlPlane),
			pointers: []string{"spec.addons", "spec.roleAdditionalPolicies"},
		}},
		named(capi.InfrastructureGroup, "AWSCluster", "AWSClusterTemplate", "AWSMachinePool", "AWSFargateProfile",
			"AWSClusterControllerIdentity", "AWSClusterRoleIdentity", "AWSClusterStaticIdentity"),
		named(capi.BootstrapGroup, "EKSConfig", "EKSConfigTemplate"),
	),
}

var awsMachine = rules.All(
	machineFailureDomain,
	removed(rules.Never, "The provider finds a resource by its ID or by filters.",
		"subnet.arn", "additionalSecurityGroups[].arn"),
	rules.Default("ignition.version", `"2.3"`, whyLostDefault).InEmpty(),
)

var awsControlPlane = rules.All(
	rules.Move("disableVPCCNI", "vpcCni.disable", "The plugin's settings are grouped under vpcCni."),
	rules.Default("addons[].conflictResolution", "none", "No value meant none, and now means overwrite."),
)
