nameReference:
- kind: KubeadmConfigTemplate
  version: v1beta2
  fieldSpecs:
  - kind: MachineDeployment
    version: v1beta2
    path: spec/template/spec/bootstrap/configRef/name
- kind: AcmeMachineTemplate
  version: v1beta1
  fieldSpecs:
  - kind: KubeadmControlPlane
    path: spec/machineTemplate/spec/infrastructureRef/name
namespace:
- path: metadata/namespace
  create: true
varReference:
- kind: KubeadmConfigTemplate
  path: spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/value
