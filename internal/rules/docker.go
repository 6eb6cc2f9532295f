package rules

import "github.com/capi-migrate/capi-migrate/internal/capi"

// The Docker provider's types cannot be imported, so its tables also say what the other kinds'
// schemas and converters do: which empty values must go, and what a dump carries aside.

const (
	whyEmpty    = "v1beta2 refuses an empty value."
	whyRestored = "v1beta1 has no such field."
)

var (
	dockerDomains  = all(failureDomains, each(OmitZero, whyEmpty, "failureDomains"))
	dockerEndpoint = each(OmitZero, whyEmpty, "controlPlaneEndpoint", "controlPlaneEndpoint.host", "controlPlaneEndpoint.port")
	dockerMachine  = each(OmitZero, whyEmpty, "providerID")
	dockerStatus   = all(conditions, initialization("ready", "provisioned"))

	dockerClusterStatus = all(dockerStatus, dockerDomains)
	dockerMachineStatus = all(dockerStatus, each(Restore, whyRestored, "failureDomain"))
)

// dockerKind gives the tables of a kind and of its template.
func dockerKind(kind string, spec, status set, template ...set) []*Table {
	return []*Table{
		table(capi.InfrastructureGroup, capi.V1Beta1, kind, under("spec", spec), under("status", status)),
		table(capi.InfrastructureGroup, capi.V1Beta1, kind+"Template",
			under("spec.template.spec", spec), each(OmitZero, whyEmpty, "spec.template.metadata"), all(template...)),
	}
}

func dockerTables() []*Table {
	capacity := each(Restore, whyRestored, "status")
	var tables []*Table
	for _, pair := range [][]*Table{
		dockerKind("DockerCluster", all(dockerEndpoint, dockerDomains), dockerClusterStatus),
		dockerKind("DevCluster", all(dockerEndpoint, under("backend.docker", dockerDomains)), dockerClusterStatus),
		dockerKind("DockerMachine", dockerMachine, dockerMachineStatus, capacity),
		dockerKind("DevMachine", dockerMachine, dockerMachineStatus, capacity),
		dockerKind("DockerMachinePool", dockerMachine, all(deprecated("conditions"), each(Restore, whyRestored, "conditions"))),
	} {
		tables = append(tables, pair...)
	}
	return tables
}
