package providers

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// metal3 follows api/v1beta1/conversion.go of v1.13.2, and the defaulting webhooks of v1.12.2.
var metal3 = provider{
	name: "Metal3", from: capi.V1Beta1, to: capi.V1Beta2, since: "v1.13", removedIn: "v1.16",
	empties: crd.RefusedAndLists,
	kinds: slices.Concat(
		templated(capi.InfrastructureGroup, "Metal3Cluster", metal3Cluster,
			rules.All(conditions, failures, provisioned, sparseFailureDomains)),
		plain(capi.InfrastructureGroup, "Metal3Machine", metal3Machine,
			rules.All(conditions, failures, provisioned, metal3Reference("renderedData"), statusRemoved("phase"))),
		plain(capi.InfrastructureGroup, "Metal3MachineTemplate",
			rules.All(rules.Under("template.spec", metal3Machine), rules.OmitZero(whyDropsZero, "nodeReuse")), nil),
		templated(capi.InfrastructureGroup, "Metal3Remediation",
			seconds("strategy.timeout", "strategy.timeoutSeconds"), nil),
		plain(capi.InfrastructureGroup, "Metal3DataTemplate", metal3DataTemplate(),
			rules.Remove("indexes", rules.Never, "The controller writes them anew, as a list.")),
		plain(capi.InfrastructureGroup, "Metal3Data",
			rules.All(metal3Reference("claim"), metal3Reference("template"), metal3TemplateReference,
				rules.Default("index", "0", whyWritesZero)), nil),
		plain(capi.InfrastructureGroup, "Metal3DataClaim", metal3Reference("template"), metal3Reference("renderedData")),
	),
}

var metal3Cluster = rules.All(
	sparseFailureDomains,
	rules.Convert(changes.Negate, "noCloudProvider", "cloudProviderEnabled",
		"The deprecated field counted only where cloudProviderEnabled was not set.").Unless("cloudProviderEnabled"),
	rules.Default("cloudProviderEnabled", "true", "No value meant true up to Metal3 v1.12, and now means false.").
		InEmpty().Caution("Write false if the cluster has no cloud provider, as one created on v1.13 or later has not."),
)

var metal3Machine = rules.All(
	rules.Move("image.format", "image.diskFormat", "The field says which format it means."),
	metal3Reference("dataTemplate"),
	rules.OmitZero(whyDropsZero, "hostSelector"),
)

var metal3TemplateReference = rules.Remove("templateReference", rules.Always,
	"Metal3Data no longer passes from one template to another.")

func metal3Reference(field string) rules.List {
	return rules.Under(field, removed(rules.Never, "Metal3 knows an object by its name and namespace.",
		"apiVersion", "kind", "uid", "resourceVersion", "fieldPath"))
}

func metal3DataTemplate() rules.List {
	list := rules.All(
		metal3TemplateReference,
		rules.Default("metaData.fromHostInterfaces[].fromBootMAC", "false", whyWritesZero),
		rules.Convert(changes.NamedValues, "networkData.links.bonds[].parameters", "networkData.links.bonds[].parameters",
			"A bond's parameters are a list, sorted by name."),
		rules.OmitZero(whyDropsZero,
			"metaData.indexes[].offset", "networkData.links", "networkData.networks", "networkData.services"),
	)
	for _, what := range []string{"ipAddresses", "prefixes", "gateways", "dnsServers"} {
		list = append(list, rules.Move("metaData."+what+"FromIPPool", "metaData."+what+"FromPool",
			"The pool may be of any kind.")...)
	}
	for _, network := range []string{"ipv4", "ipv6", "ipv4DHCP", "ipv6DHCP", "ipv6SLAAC"} {
		list = append(list, rules.Under("networkData.networks."+network+"[].routes[]",
			rules.OmitZero(whyDropsZero, "prefix", "services"))...)
	}
	return list
}
