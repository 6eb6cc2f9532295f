apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: {{ .Release.Name }}
spec:
  version: {{ .Values.version }}
  machineTemplate:
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: ExampleMachineTemplate
        name: {{ .Release.Name }}-control-plane
      {{- if .Values.controlPlane.drainTimeout }}
      deletion:
        {{- /* Empty means no limit. */}}
        nodeDrainTimeoutSeconds: {{ .Values.controlPlane.drainTimeout | include "fleet.v1beta2.seconds" }}
      {{- end }}
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
        - name: cloud-provider
          value: external
        {{- with .Values.controlPlane.oidc }}
        - name: oidc-client-id
          value: kubernetes
        - name: oidc-issuer-url
          value: {{ . }}
        {{- end }}
        {{- if .Values.controlPlane.profiling }}
        - name: profiling
          value: "true"
        {{- else }}
        - name: profiling
          value: "false"
        {{- end }}
        # Too chatty above 2.
        - name: v
          value: "2"
      {{- if .Values.controlPlane.schedulerArgs }}
      scheduler:
        extraArgs:
        {{- range $name, $value := .Values.controlPlane.schedulerArgs }}
        {{- if $value | quote }}
        - name: {{ $name | quote }}
          value: {{ $value | quote }}
        {{- end }}
        {{- end }}
      {{- end }}
    {{- if .Values.controlPlane.commands }}
    preKubeadmCommands:
      {{- toYaml .Values.controlPlane.commands | nindent 6 }}
    {{- end }}
