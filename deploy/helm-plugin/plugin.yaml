# A Helm 4 post-renderer that converts what any chart renders. It runs capi-migrate from the PATH.
#
#   helm plugin install deploy/helm-plugin
#   helm upgrade RELEASE CHART --post-renderer capi-migrate
apiVersion: v1
type: postrenderer/v1
name: capi-migrate
version: 1.0.0
runtime: subprocess
runtimeConfig:
  platformCommand:
  - command: capi-migrate
    args: [convert, "-"]
