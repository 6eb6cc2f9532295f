nameReference:
- kind: KubeadmConfigTemplate
  version: v1beta1
  fieldSpecs:
  - kind: MachineDeployment
    version: v1beta1
    path: spec/template/spec/bootstrap/configRef/name
- kind: AcmeMachineTemplate
  version: v1beta1
  fieldSpecs:
  - kind: KubeadmControlPlane
    path: spec/machineTemplate/infrastructureRef/name
namespace:
- kind: MachineDeployment
  path: spec/template/spec/infrastructureRef/namespace
  create: true
- path: metadata/namespace
  create: true
varReference:
- kind: KubeadmConfigTemplate
  path: spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs
