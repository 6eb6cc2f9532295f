resources:
- workers.yaml
