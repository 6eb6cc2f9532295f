apiVersion: capi-migrate/v1
kind: Convert
metadata:
  name: to-v1beta2
  annotations:
    config.kubernetes.io/function: |
      exec:
        path: capi-migrate
        args: [fn]
spec:
  mode: convert # or check, to fail the build and change nothing
