{{- range $name, $pool := .Values.pools }}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: {{ $name }}-{{ include "fleet.pool.hash" $pool }}
spec:
  template:
    spec: {{ include "fleet.pool.spec" $pool | include "fleet.v1beta2.KubeadmConfigTemplate" | nindent 6 }}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: {{ $name }}
spec:
  clusterName: {{ $.Release.Name }}
  replicas: {{ $pool.replicas }}
  selector: {}
  {{- dict "strategy" $pool.strategy | include "fleet.v1beta2.strategy" | nindent 2 }}
  template:
    spec:
      clusterName: {{ $.Release.Name }}
      {{- if $pool.drainMinutes }}
      deletion:
        nodeDrainTimeoutSeconds: {{ print $pool.drainMinutes "m" | include "fleet.v1beta2.seconds" }}
      {{- end }}
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: {{ $name }}-{{ include "fleet.pool.hash" $pool }}
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: ExampleMachineTemplate
        name: {{ $name }}
{{- end }}
