resources:
- ../bases/small
components:
- ../components/motd
patches:
- path: ../patches/verbose.yaml
- path: ../patches/pods.yaml
