- op: add
  path: /spec/patches/-
  value:
    name: verbose
    definitions:
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
        kind: KubeadmConfigTemplate
        matchResources: {machineDeploymentClass: {names: [worker]}}
      jsonPatches:
      # Until the upgrade is over.
      - op: add
        path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/v
        value: "4"
