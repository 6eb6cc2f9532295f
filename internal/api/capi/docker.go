package capi

import (
	"context"

	oldDocker "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta1"
	docker "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/conversion"
)

// registerDocker adds the Docker provider's kinds, which ship with Cluster API and move with it.
func registerDocker() {
	registerConvertible[*oldDocker.DockerCluster, *docker.DockerCluster]()
	registerConvertible[*oldDocker.DockerClusterTemplate, *docker.DockerClusterTemplate]()
	registerConvertible[*oldDocker.DevCluster, *docker.DevCluster]()
	registerConvertible[*oldDocker.DevClusterTemplate, *docker.DevClusterTemplate]()
	registerConvertible[*oldDocker.DockerMachine, *docker.DockerMachine]()
	registerConvertible[*oldDocker.DockerMachineTemplate, *docker.DockerMachineTemplate]()
	registerConvertible[*oldDocker.DevMachine, *docker.DevMachine]()
	registerConvertible[*oldDocker.DevMachineTemplate, *docker.DevMachineTemplate]()
	registerConvertible[*oldDocker.DockerMachinePool, *docker.DockerMachinePool]()
	registerConvertible[*oldDocker.DockerMachinePoolTemplate, *docker.DockerMachinePoolTemplate]()
}

func registerConvertible[Old conversion.Convertible, New conversion.Hub]() {
	up := func(_ context.Context, old Old, current New) error { return old.ConvertTo(current) }
	down := func(_ context.Context, current New, old Old) error { return old.ConvertFrom(current) }
	register(InfrastructureGroup, V1Beta1, up, down)
}
