{{/* Written by capi-migrate. These templates give the v1beta2 form of v1beta1 values. */}}

{{/* A mapping as YAML, without the empty values that v1beta2 refuses. */}}
{{- define "fleet.v1beta2.prune" }}
{{- $kept := dict }}
{{- range $key, $value := . }}
  {{- if kindIs "map" $value }}{{ $value = include "fleet.v1beta2.prune" $value | fromYaml }}{{ end }}
  {{- if $value }}{{ $_ := set $kept $key $value }}{{ end }}
{{- end }}
{{- with $kept }}{{ toYaml . }}{{ end }}
{{- end }}

{{/* A duration such as 5m as a number of seconds. */}}
{{- define "fleet.v1beta2.seconds" }}
{{- if or . (eq (toString .) "0") }}
{{- $end := toDate "2006-01-02Z07:00" "1970-01-01Z" | mustDateModify (toString . | trim | trimAll "\"'") }}
{{- min (unixEpoch $end) 2147483647 }}
{{- end }}
{{- end }}

{{/* Takes v1beta1 fields, as a value or as YAML, and lines of the form CHANGE FROM TO. In a path,
[] stands for each item of a list, and TO begins at the innermost such item. */}}
{{- define "fleet.v1beta2.convert" }}
{{- $text := first . }}{{ $marks := dict }}
{{- if not (kindIs "string" $text) }}{{ $text = toYaml $text }}{{ end }}
{{- /* Under a key, text that leaves the mapping or the document is an error. Alone, it would be cut off. */}}
{{- $read := printf "fields:%s\n" (replace "<no value>" "" $text | nindent 2) | fromYaml }}
{{- if or $read.Error (not (has (kindOf $read.fields) (list "map" "slice" "invalid"))) }}
  {{- fail (printf "cannot convert to v1beta2: this is not one mapping or list:\n%s" $text) }}
{{- end }}
{{- range last . | trim | splitList "\n" }}
  {{- $words := trim . | splitList " " }}
  {{- if has (first $words) (list "keep" "map" "opaque") }}
    {{- range rest $words }}{{ $_ := set $marks (print "." .) (first $words) }}{{ end }}
  {{- else if eq (first $words) "tidy" }}
    {{- include "fleet.v1beta2.tidy" (list $read.fields "" $marks) }}
  {{- else if has (first $words) (list "remove" "omitzero") }}
    {{- range rest $words }}{{ include "fleet.v1beta2.edit" (list dict $read.fields (splitList "." .) (slice $words 0 1)) }}{{ end }}
  {{- else }}
    {{- include "fleet.v1beta2.edit" (list $read.fields $read.fields (index $words 1 | splitList ".") $words) }}
  {{- end }}
{{- end }}
{{- with $read.fields }}
  {{- toYaml . }}{{ if contains "|+" (toYaml .) }}{{ "\n# Later blank lines are no part of the text above." }}{{ end }}
{{- end }}
{{- end }}

{{/* Drops the empty values that v1beta2 refuses. A field marked "keep" means something even when it
is empty, the entries of a "map" stay as they are, and both hold for an "opaque" field. */}}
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

{{/* Follows a path from a node, and makes one change at its end. */}}
{{- define "fleet.v1beta2.edit" }}
{{- $item := index . 0 }}{{ $node := index . 1 }}{{ $path := index . 2 }}{{ $words := index . 3 }}
{{- $key := first $path }}{{ $change := first $words }}
{{- if and (eq $key "[]") (kindIs "slice" $node) }}
  {{- range $node }}{{ include "fleet.v1beta2.edit" (list . . (rest $path) $words) }}{{ end }}
{{- else if not (kindIs "map" $node) }}
{{- else if rest $path }}
  {{- include "fleet.v1beta2.edit" (list $item (index $node $key) (rest $path) $words) }}
{{- else if eq $change "default" }}
  {{- if and (or $node (has "even-if-empty" $words)) (not (hasKey $node $key)) }}{{ $_ := set $node $key (print "v: " (last $words) | fromYaml).v }}{{ end }}
{{- else if eq $change "omitzero" }}
  {{- if not (index $node $key) }}{{ $_ := unset $node $key }}{{ end }}
{{- else }}
  {{- $field := dict "key" $key "value" (index $node $key) "node" $node "words" $words }}{{ $_ := unset $node $key }}
  {{- if and (ne $change "remove") (not (kindIs "invalid" $field.value)) }}
    {{- if ne $change "move" }}{{ include (print "fleet.v1beta2.to." $change) $field }}{{ end }}
    {{- range slice $field.words 2 }}{{ include "fleet.v1beta2.put" (list $item (splitList "." . | compact) $field.value) }}{{ end }}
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

{{- define "fleet.v1beta2.to.arguments" }}{{ $value := .value }}{{ $key := .key }}
{{- if not (kindIs "map" $value) }}{{ fail (printf "cannot convert to v1beta2: %s must be a map" $key) }}{{ end }}
{{- $items := list }}
{{- range $name, $entry := $value }}{{ if not (kindIs "invalid" $entry) }}
  {{- $items = append $items (dict "name" $name "value" (kindIs "string" $entry | ternary $entry (toJson $entry))) }}
{{- end }}{{ end }}
{{- $value = $items }}
{{- $_ := set . "value" $value }}{{ end }}

{{- define "fleet.v1beta2.to.seconds" }}{{ $value := .value }}
{{- $value = include "fleet.v1beta2.seconds" $value }}
{{- if $value }}{{ $value = int64 $value }}{{ end }}
{{- $_ := set . "value" $value }}{{ end }}

{{- define "fleet.v1beta2.KubeadmConfigTemplate" }}
{{- include "fleet.v1beta2.convert" (list . `
remove clusterConfiguration.apiVersion clusterConfiguration.clusterName clusterConfiguration.kind
remove clusterConfiguration.kubernetesVersion clusterConfiguration.networking initConfiguration.apiVersion
remove initConfiguration.kind joinConfiguration.apiVersion joinConfiguration.kind useExperimentalRetryJoin
arguments joinConfiguration.nodeRegistration.kubeletExtraArgs joinConfiguration.nodeRegistration.kubeletExtraArgs
seconds joinConfiguration.discovery.timeout joinConfiguration.timeouts.tlsBootstrapSeconds
arguments initConfiguration.nodeRegistration.kubeletExtraArgs initConfiguration.nodeRegistration.kubeletExtraArgs
seconds initConfiguration.bootstrapTokens.[].ttl ttlSeconds
arguments clusterConfiguration.scheduler.extraArgs clusterConfiguration.scheduler.extraArgs
arguments clusterConfiguration.etcd.local.extraArgs clusterConfiguration.etcd.local.extraArgs
arguments clusterConfiguration.controllerManager.extraArgs clusterConfiguration.controllerManager.extraArgs
seconds clusterConfiguration.apiServer.timeoutForControlPlane initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds joinConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds
arguments clusterConfiguration.apiServer.extraArgs clusterConfiguration.apiServer.extraArgs
keep clusterConfiguration.apiServer.extraArgs.[].value clusterConfiguration.apiServer.extraEnvs
keep clusterConfiguration.apiServer.extraEnvs.[].name clusterConfiguration.apiServer.extraEnvs.[].valueFrom
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.configMapKeyRef
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.configMapKeyRef.key
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.fieldRef
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.fieldRef.fieldPath
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.fileKeyRef
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.fileKeyRef.key
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.fileKeyRef.path
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.fileKeyRef.volumeName
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.resourceFieldRef
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.resourceFieldRef.resource
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.secretKeyRef
keep clusterConfiguration.apiServer.extraEnvs.[].valueFrom.secretKeyRef.key
keep clusterConfiguration.controllerManager.extraArgs.[].value clusterConfiguration.controllerManager.extraEnvs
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
keep clusterConfiguration.controllerManager.extraEnvs.[].valueFrom.resourceFieldRef.resource
keep clusterConfiguration.controllerManager.extraEnvs.[].valueFrom.secretKeyRef
keep clusterConfiguration.controllerManager.extraEnvs.[].valueFrom.secretKeyRef.key
keep clusterConfiguration.etcd.local.extraArgs.[].value clusterConfiguration.etcd.local.extraEnvs
keep clusterConfiguration.etcd.local.extraEnvs.[].name clusterConfiguration.etcd.local.extraEnvs.[].valueFrom
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.configMapKeyRef
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.configMapKeyRef.key
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.fieldRef
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.fieldRef.fieldPath
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.fileKeyRef
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.fileKeyRef.key
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.fileKeyRef.path
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.fileKeyRef.volumeName
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.resourceFieldRef
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.resourceFieldRef.resource
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.secretKeyRef
keep clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.secretKeyRef.key
keep clusterConfiguration.scheduler.extraArgs.[].value clusterConfiguration.scheduler.extraEnvs
keep clusterConfiguration.scheduler.extraEnvs.[].name clusterConfiguration.scheduler.extraEnvs.[].valueFrom
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.configMapKeyRef
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.configMapKeyRef.key
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.fieldRef
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.fieldRef.fieldPath
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.fileKeyRef
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.fileKeyRef.key
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.fileKeyRef.path
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.fileKeyRef.volumeName
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.resourceFieldRef
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.resourceFieldRef.resource
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.secretKeyRef
keep clusterConfiguration.scheduler.extraEnvs.[].valueFrom.secretKeyRef.key
keep initConfiguration.nodeRegistration.kubeletExtraArgs.[].value initConfiguration.nodeRegistration.taints
keep initConfiguration.nodeRegistration.taints.[].effect initConfiguration.nodeRegistration.taints.[].key
keep initConfiguration.nodeRegistration.taints.[].timeAdded joinConfiguration.controlPlane
keep joinConfiguration.nodeRegistration.kubeletExtraArgs.[].value joinConfiguration.nodeRegistration.taints
keep joinConfiguration.nodeRegistration.taints.[].effect joinConfiguration.nodeRegistration.taints.[].key
keep joinConfiguration.nodeRegistration.taints.[].timeAdded
map clusterConfiguration.featureGates joinConfiguration.discovery.file.kubeConfig.user.authProvider.config
omitzero clusterConfiguration.apiServer.extraVolumes.[].readOnly clusterConfiguration.caCertificateValidityPeriodDays
omitzero clusterConfiguration.certificateValidityPeriodDays
omitzero clusterConfiguration.controllerManager.extraVolumes.[].readOnly
omitzero clusterConfiguration.scheduler.extraVolumes.[].readOnly diskSetup.partitions.[].diskLayout.[].percentage
omitzero files.[].append ignition.containerLinuxConfig.strict initConfiguration.localAPIEndpoint.bindPort
omitzero joinConfiguration.controlPlane.localAPIEndpoint.bindPort
omitzero joinConfiguration.discovery.bootstrapToken.unsafeSkipCAVerification
omitzero joinConfiguration.discovery.file.kubeConfig.cluster.insecureSkipTLSVerify
omitzero joinConfiguration.discovery.file.kubeConfig.user.exec.provideClusterInfo
opaque clusterConfiguration.apiServer.extraEnvs.[].valueFrom.resourceFieldRef.divisor
opaque clusterConfiguration.controllerManager.extraEnvs.[].valueFrom.resourceFieldRef.divisor
opaque clusterConfiguration.etcd.local.extraEnvs.[].valueFrom.resourceFieldRef.divisor
opaque clusterConfiguration.scheduler.extraEnvs.[].valueFrom.resourceFieldRef.divisor
tidy
`) }}
{{- end }}

{{- define "fleet.v1beta2.strategy" }}
{{- include "fleet.v1beta2.convert" (list . `
move strategy.rollingUpdate.deletePolicy deletion.order
move strategy.remediation remediation
move strategy rollout.strategy
tidy
default rollout.strategy.type RollingUpdate
`) }}
{{- end }}
