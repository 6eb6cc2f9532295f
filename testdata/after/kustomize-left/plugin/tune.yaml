apiVersion: example.com/v1
kind: Tuner
metadata:
  name: tune
