resources:
- ../base
namespace: fleet
nameSuffix: -blue
configurations:
- references.yaml
configMapGenerator:
- name: settings
  literals: [profiling=true, POOL=blue]
vars:
- name: POOL
  objref: {apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineDeployment, name: workers}
  fieldref: {fieldpath: spec.deletion.order}
replacements:
- source: {version: v1beta2, kind: KubeadmConfigTemplate, fieldPath: "spec.template.spec.joinConfiguration.nodeRegistration.kubeletExtraArgs.[name=cloud-provider].value"}
  targets:
  - select: {kind: AcmeMachineTemplate}
    fieldPaths: [spec.size]
- source: {kind: ConfigMap, fieldPath: data.profiling}
  targets:
  - select: {version: v1beta2, kind: KubeadmControlPlane}
    fieldPaths:
    - spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs.[name=profiling].value
