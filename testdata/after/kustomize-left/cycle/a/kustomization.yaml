resources: [../b, workers.yaml]
