resources:
- control-plane.yaml
- deployment.yaml
- workers.yaml
