resources:
- file:///nowhere/fleet.git//base?ref=v1
- local.yaml
patches:
- path: theirs.yaml
- path: ours.yaml
