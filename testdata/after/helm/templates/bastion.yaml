apiVersion: v1
kind: Secret
metadata:
  name: bastion
stringData:
  value: "#cloud-config"
{{- if .Values.bastion }}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: bastion
spec:
  clusterName: {{ .Release.Name }}
  deletion:
    nodeDeletionTimeoutSeconds: 30
  bootstrap:
    dataSecretName: bastion
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: ExampleMachine
    name: bastion
{{- end }}
