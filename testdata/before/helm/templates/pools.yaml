{{- range $name, $pool := .Values.pools }}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata:
  name: {{ $name }}-{{ include "fleet.pool.hash" $pool }}
spec:
  template:
    spec: {{ include "fleet.pool.spec" $pool | nindent 6 }}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: {{ $name }}
spec:
  clusterName: {{ $.Release.Name }}
  replicas: {{ $pool.replicas }}
  selector: {}
  strategy: {{- toYaml $pool.strategy | nindent 4 }}
  template:
    spec:
      clusterName: {{ $.Release.Name }}
      {{- if $pool.drainMinutes }}
      nodeDrainTimeout: {{ $pool.drainMinutes }}m
      {{- end }}
      bootstrap:
        configRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
          kind: KubeadmConfigTemplate
          name: {{ $name }}-{{ include "fleet.pool.hash" $pool }}
      infrastructureRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: ExampleMachineTemplate
        name: {{ $name }}
{{- end }}
