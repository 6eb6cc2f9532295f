apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata:
  name: {{ .Release.Name }}
spec:
  version: {{ .Values.version }}
  machineTemplate:
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: ExampleMachineTemplate
      name: {{ .Release.Name }}-control-plane
    {{- /* Empty means no limit. */}}
    nodeDrainTimeout: {{ .Values.controlPlane.drainTimeout }}
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
          # Too chatty above 2.
          v: "2"
          {{- with .Values.controlPlane.oidc }}
          oidc-issuer-url: {{ . }}
          oidc-client-id: kubernetes
          {{- end }}
          {{- if .Values.controlPlane.profiling }}
          profiling: "true"
          {{- else }}
          profiling: "false"
          {{- end }}
          cloud-provider: external
      scheduler:
        extraArgs:
          {{- toYaml .Values.controlPlane.schedulerArgs | nindent 10 }}
    preKubeadmCommands:
      {{- toYaml .Values.controlPlane.commands | nindent 6 }}
