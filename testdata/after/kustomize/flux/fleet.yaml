apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: fleet
spec:
  path: ./base
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  patches:
    - target:
        kind: KubeadmConfigTemplate
        version: v1beta2
      patch: |
        - op: add
          path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/1
          value:
            name: max-pods
            value: "64"
