resources:
- https://127.0.0.1:1/fleet.git//base?ref=v1
- local.yaml
patches:
- path: theirs.yaml
- path: ours.yaml
