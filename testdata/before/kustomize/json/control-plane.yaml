# Keep the audit log for a year.
- op: replace
  path: /spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/audit-log-maxage
  value: "365"
- op: add
  path: /spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/event-ttl
  value: 4h # for debugging
- op: add
  path: /spec/kubeadmConfigSpec/clusterConfiguration/scheduler/extraArgs
  value:
    v: "4"
    bind-address: 0.0.0.0
- op: add
  path: /spec/kubeadmConfigSpec/files/-
  value: {path: /etc/motd, content: test}
- op: replace
  path: /spec/machineTemplate/infrastructureRef/name
  value: larger
