apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: small}
spec:
  topology:
    class: standard
    version: v1.33.0
    controlPlane: {replicas: 1}
    workers:
      machineDeployments:
        - {class: worker, name: main, replicas: 2}
    variables:
      - {name: team, value: web}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: large}
spec:
  topology:
    class: standard
    version: v1.33.0
    controlPlane: {replicas: 3}
    workers:
      machineDeployments:
        - {class: worker, name: main, replicas: 5}
        - {class: worker, name: spare, replicas: 1}
    variables:
      - {name: disk, value: 100}
