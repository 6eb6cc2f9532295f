{{/*
Written by capi-migrate, format 1.

These templates give the v1beta2 form of fields that arrive in their v1beta1 form, from values
or from other templates. Each one that is named after a field takes that field's content, as a
value or as YAML, and lists its changes in the order that they are made:

  CHANGE FROM TO

[] stands for each item of a list, and TO begins at the innermost such item. Delete a template
once nothing includes it.
*/}}

{{/* A duration such as 5m as a number of seconds. */}}
{{- define "fleet.v1beta2.seconds" }}
{{- if or . (eq (toString .) "0") }}
{{- $end := toDate "2006-01-02Z07:00" "1970-01-01Z" | mustDateModify (toString . | trim | trimAll "\"'") }}
{{- min (unixEpoch $end) 2147483647 }}
{{- end }}
{{- end }}

{{/* Takes a list of the fields and their changes. */}}
{{- define "fleet.v1beta2" }}
{{- $fields := first . }}
{{- if not (kindIs "string" $fields) }}{{ $fields = toYaml $fields }}{{ end }}
{{- $fields = printf "%s\n" $fields | replace "<no value>" "" }}
{{- $error := "" }}
{{- if last . | trim | hasPrefix "list" }}
  {{- $fields = fromYamlArray $fields }}
  {{- range $fields }}{{ if kindIs "string" . }}{{ $error = . }}{{ end }}{{ end }}
{{- else }}
  {{- $fields = fromYaml $fields }}
  {{- $error = get $fields "Error" }}
{{- end }}
{{- if $error }}{{ fail (printf "cannot convert to v1beta2: %s" $error) }}{{ end }}
{{- $marks := dict }}
{{- range last . | trim | splitList "\n" }}
  {{- $words := trim . | splitList " " }}
  {{- if has (first $words) (list "keep" "map" "opaque") }}
    {{- $_ := set $marks (print "." (last $words)) (first $words) }}
  {{- else if eq (first $words) "tidy" }}
    {{- include "fleet.v1beta2.tidy" (list $fields "" $marks) }}
  {{- else if rest $words }}
    {{- include "fleet.v1beta2.change" (list $fields $fields (index $words 1 | splitList ".") $words) }}
  {{- end }}
{{- end }}
{{- with $fields }}
  {{- $text := toYaml . }}
  {{- $text }}
  {{- if contains "|+" $text }}{{ "\n# Later blank lines are no part of the text above." }}{{ end }}
{{- end }}
{{- end }}

{{/* Follows a path from a node, and makes one change at its end. */}}
{{- define "fleet.v1beta2.change" }}
{{- $item := index . 0 }}{{ $node := index . 1 }}{{ $path := index . 2 }}{{ $words := index . 3 }}
{{- $key := first $path }}{{ $change := first $words }}
{{- if and (eq $key "[]") (kindIs "slice" $node) }}
  {{- range $node }}{{ include "fleet.v1beta2.change" (list . . (rest $path) $words) }}{{ end }}
{{- else if not (kindIs "map" $node) }}
{{- else if rest $path }}
  {{- include "fleet.v1beta2.change" (list $item (index $node $key) (rest $path) $words) }}
{{- else if eq $change "default" }}
  {{- if and $node (not (hasKey $node $key)) }}
    {{- $_ := set $node $key (print "value: " (last $words) | fromYaml).value }}
  {{- end }}
{{- else if eq $change "omitzero" }}
  {{- if not (index $node $key) }}{{ $_ := unset $node $key }}{{ end }}
{{- else if hasKey $node $key }}
  {{- $value := index $node $key }}
  {{- $_ := unset $node $key }}
  {{- if not (kindIs "invalid" $value) }}
    {{- if eq $change "seconds" }}
      {{- $value = include "fleet.v1beta2.seconds" $value }}
      {{- if $value }}{{ $value = int64 $value }}{{ end }}
    {{- else if eq $change "group" }}
      {{- $value = splitList "/" $value | first }}
    {{- else if has $change (list "arguments" "namedlist") }}
      {{- if not (kindIs "map" $value) }}{{ fail (printf "%s must be a map, as in v1beta1" $key) }}{{ end }}
      {{- $items := list }}
      {{- range $name, $entry := $value }}
        {{- if eq $change "namedlist" }}
          {{- $items = append $items (set (default dict $entry) "name" $name) }}
        {{- else if not (kindIs "invalid" $entry) }}
          {{- $items = append $items (dict "name" $name "value" (kindIs "string" $entry | ternary $entry (toJson $entry))) }}
        {{- end }}
      {{- end }}
      {{- $value = $items }}
    {{- end }}
    {{- range slice $words 2 }}
      {{- include "fleet.v1beta2.put" (list $item (splitList "." . | compact) $value) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Merges a value into a dict, at a path. */}}
{{- define "fleet.v1beta2.put" }}
{{- $node := index . 0 }}{{ $path := index . 1 }}{{ $value := index . 2 }}
{{- if not $path }}
  {{- range $key, $child := $value }}{{ include "fleet.v1beta2.put" (list $node (list $key) $child) }}{{ end }}
{{- else if or (rest $path) (kindIs "map" $value) }}
  {{- if not (kindIs "map" (index $node (first $path))) }}{{ $_ := set $node (first $path) dict }}{{ end }}
  {{- include "fleet.v1beta2.put" (list (index $node (first $path)) (rest $path) $value) }}
{{- else }}
  {{- $_ := set $node (first $path) $value }}
{{- end }}
{{- end }}

{{/*
Drops the empty values that v1beta2 refuses. A field marked "keep" means something even when it
is empty, the entries of a "map" stay as they are, and both hold for an "opaque" field.
*/}}
{{- define "fleet.v1beta2.tidy" }}
{{- $node := index . 0 }}{{ $path := index . 1 }}{{ $marks := index . 2 }}
{{- if kindIs "slice" $node }}
  {{- range $node }}{{ include "fleet.v1beta2.tidy" (list . (print $path ".[]") $marks) }}{{ end }}
{{- else if kindIs "map" $node }}
  {{- range $key, $value := $node }}
    {{- $mark := get $marks (print $path "." $key) }}
    {{- if has $mark (list "" "keep") }}{{ include "fleet.v1beta2.tidy" (list $value (print $path "." $key) $marks) }}{{ end }}
    {{- $isEmpty := and (not $value) (has (kindOf $value) (list "string" "map" "slice")) (has $mark (list "" "map")) }}
    {{- if or $isEmpty (kindIs "invalid" $value) }}{{ $_ := unset $node $key }}{{ end }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "fleet.v1beta2.Cluster.spec:clusterNetwork" }}
{{- include "fleet.v1beta2" (list . `
omitzero clusterNetwork.apiServerPort
tidy
`) }}
{{- end }}

{{- define "fleet.v1beta2.KubeadmConfigTemplate.spec.template.spec" }}
{{- include "fleet.v1beta2" (list . `
remove useExperimentalRetryJoin
arguments joinConfiguration.nodeRegistration.kubeletExtraArgs joinConfiguration.nodeRegistration.kubeletExtraArgs
remove joinConfiguration.kind
seconds joinConfiguration.discovery.timeout joinConfiguration.timeouts.tlsBootstrapSeconds
remove joinConfiguration.apiVersion
arguments initConfiguration.nodeRegistration.kubeletExtraArgs initConfiguration.nodeRegistration.kubeletExtraArgs
remove initConfiguration.kind
seconds initConfiguration.bootstrapTokens.[].ttl ttlSeconds
remove initConfiguration.apiVersion
arguments clusterConfiguration.scheduler.extraArgs clusterConfiguration.scheduler.extraArgs
remove clusterConfiguration.networking
remove clusterConfiguration.kubernetesVersion
remove clusterConfiguration.kind
arguments clusterConfiguration.etcd.local.extraArgs clusterConfiguration.etcd.local.extraArgs
arguments clusterConfiguration.controllerManager.extraArgs clusterConfiguration.controllerManager.extraArgs
remove clusterConfiguration.clusterName
remove clusterConfiguration.apiVersion
seconds clusterConfiguration.apiServer.timeoutForControlPlane initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds joinConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds
arguments clusterConfiguration.apiServer.extraArgs clusterConfiguration.apiServer.extraArgs
omitzero joinConfiguration.discovery.file.kubeConfig.user.exec.provideClusterInfo
omitzero joinConfiguration.discovery.file.kubeConfig.cluster.insecureSkipTLSVerify
omitzero joinConfiguration.discovery.bootstrapToken.unsafeSkipCAVerification
omitzero ignition.containerLinuxConfig.strict
omitzero files.[].append
omitzero clusterConfiguration.scheduler.extraVolumes.[].readOnly
omitzero clusterConfiguration.controllerManager.extraVolumes.[].readOnly
omitzero clusterConfiguration.apiServer.extraVolumes.[].readOnly
keep clusterConfiguration.apiServer.extraArgs.[].value
keep clusterConfiguration.apiServer.extraEnvs
keep clusterConfiguration.apiServer.extraEnvs.[].name
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.configMapKeyRef
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.configMapKeyRef.key
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.fieldRef
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.fieldRef.fieldPath
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.fileKeyRef
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.fileKeyRef.key
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.fileKeyRef.path
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.fileKeyRef.volumeName
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.resourceFieldRef
opaque clusterConfiguration.apiServer.extraEnvs.[].valueFrom.resourceFieldRef.divisor
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.resourceFieldRef.resource
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.secretKeyRef
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.secretKeyRef.key
omitzero clusterConfiguration.caCertificateValidityPeriodDays
omitzero clusterConfiguration.certificateValidityPeriodDays
keep clusterConfiguration.controllerManager.extraArgs.[].value
keep clusterConfiguration.controllerManager.extraEnvs
keep clusterConfiguration.controllerManager.extraEnvs.[].name
keep clusterConfiguration.controllerManager.extraEnvs.[].valueFrom
keep clusterConfiguration.controllerManager.extraEnvs.[].valueFrom.configMapKeyRef
keep clusterConfiguration.controllerManager.extraEnvs.[].valueFrom.configMapKeyRef.key
keep clusterConfiguration.controllerManager.extraEnvs.[].valueFrom.fieldRef
keep clusterConfiguration.controllerManager.extraEnvs.[].valueFrom.fieldRef.fieldPath
keep clusterConfiguration.controllerManager.extraEnvs.[].valueFrom.fileKeyRef
keep clusterConfiguration.controllerManager.extraEnvs.[].valueFrom.fileKeyRef.key
keep clusterConfiguration.controllerManager.extraEnvs.[].valueFrom.fileKeyRef.path
keep clusterConfiguration.controllerManager.extraEnvs.[].valueFrom.fileKeyRef.volumeName
keep clusterConfiguration.controllerManager.extraEnvs.[].valueFrom.resourceFieldRef
opaque clusterConfiguration.controllerManager.extraEnvs.[].valueFrom.resourceFieldRef.divisor
keep clusterConfiguration.controllerManager.extraEnvs.[].valueFrom.resourceFieldRef.resource
keep clusterConfiguration.controllerManager.extraEnvs.[].valueFrom.secretKeyRef
keep clusterConfiguration.controllerManager.extraEnvs.[].valueFrom.secretKeyRef.key
keep clusterConfiguration.etcd.local.extraArgs.[].value
keep clusterConfiguration.etcd.local.extraEnvs
keep clusterConfiguration.etcd.local.extraEnvs.[].name
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.configMapKeyRef
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.configMapKeyRef.key
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.fieldRef
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.fieldRef.fieldPath
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.fileKeyRef
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.fileKeyRef.key
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.fileKeyRef.path
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.fileKeyRef.volumeName
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.resourceFieldRef
opaque clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.resourceFieldRef.divisor
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.resourceFieldRef.resource
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.secretKeyRef
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.secretKeyRef.key
map clusterConfiguration.featureGates
keep clusterConfiguration.scheduler.extraArgs.[].value
keep clusterConfiguration.scheduler.extraEnvs
keep clusterConfiguration.scheduler.extraEnvs.[].name
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.configMapKeyRef
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.configMapKeyRef.key
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.fieldRef
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.fieldRef.fieldPath
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.fileKeyRef
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.fileKeyRef.key
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.fileKeyRef.path
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.fileKeyRef.volumeName
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.resourceFieldRef
opaque clusterConfiguration.scheduler.extraEnvs.[].valueFrom.resourceFieldRef.divisor
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.resourceFieldRef.resource
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.secretKeyRef
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.secretKeyRef.key
omitzero diskSetup.partitions.[].diskLayout.[].percentage
omitzero initConfiguration.localAPIEndpoint.bindPort
keep initConfiguration.nodeRegistration.kubeletExtraArgs.[].value
keep initConfiguration.nodeRegistration.taints
keep initConfiguration.nodeRegistration.taints.[].effect
keep initConfiguration.nodeRegistration.taints.[].key
keep initConfiguration.nodeRegistration.taints.[].timeAdded
keep joinConfiguration.controlPlane
omitzero joinConfiguration.controlPlane.localAPIEndpoint.bindPort
map joinConfiguration.discovery.file.kubeConfig.user.authProvider.config
keep joinConfiguration.nodeRegistration.kubeletExtraArgs.[].value
keep joinConfiguration.nodeRegistration.taints
keep joinConfiguration.nodeRegistration.taints.[].effect
keep joinConfiguration.nodeRegistration.taints.[].key
keep joinConfiguration.nodeRegistration.taints.[].timeAdded
tidy
`) }}
{{- end }}

{{- define "fleet.v1beta2.KubeadmControlPlane.spec.kubeadmConfigSpec.clusterConfiguration.scheduler:extraArgs" }}
{{- include "fleet.v1beta2" (list . `
arguments extraArgs extraArgs
keep extraArgs.[].value
tidy
`) }}
{{- end }}

{{- define "fleet.v1beta2.MachineDeployment.spec:strategy" }}
{{- include "fleet.v1beta2" (list . `
move strategy.rollingUpdate.deletePolicy deletion.order
move strategy.remediation remediation
move strategy rollout.strategy
tidy
default rollout.strategy.type RollingUpdate
`) }}
{{- end }}
