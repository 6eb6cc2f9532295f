apiVersion: v1
kind: Secret
metadata:
  name: bastion
stringData:
  value: "#cloud-config"
{{- if .Values.bastion }}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Machine
metadata:
  name: bastion
spec:
  clusterName: {{ .Release.Name }}
  nodeDeletionTimeout: 30s
  bootstrap:
    dataSecretName: bastion
  infrastructureRef:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    kind: ExampleMachine
    name: bastion
{{- end }}
