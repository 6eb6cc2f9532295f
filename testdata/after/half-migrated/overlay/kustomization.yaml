resources:
- ../base
patches:
- path: arguments.yaml
- target: {group: cluster.x-k8s.io, version: v1beta1, kind: MachineDeployment}
  patch: |
    - {op: add, path: /spec/replicas, value: 3}
    - {op: add, path: /spec/strategy, value: {type: OnDelete}}
- target: {kind: KubeadmConfigTemplate}
  patch: |
    - {op: add, path: /spec/template/spec/files/-, value: {path: /etc/motd}}
replacements:
- source: {kind: MachineDeployment, fieldPath: spec.template.spec.infrastructureRef.apiVersion}
  targets:
  - select: {kind: KubeadmConfigTemplate}
    fieldPaths: [metadata.annotations.group]
    options: {create: true}
