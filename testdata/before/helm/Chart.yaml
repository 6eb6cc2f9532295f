apiVersion: v2
name: fleet
version: 1.0.0
dependencies:
  - name: health
    version: 1.0.0
    condition: health.enabled
