resources:
- ../bases/large
components:
- ../components/motd
patches:
- path: ../patches/verbose.yaml
- path: ../patches/pods.yaml
