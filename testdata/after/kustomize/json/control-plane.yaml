# Keep the audit log for a year.
- op: test
  path: /spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/0/name
  value: audit-log-maxage
- op: replace
  path: /spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/0/value
  value: "365"
- op: add
  path: /spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/1
  value:
    name: event-ttl
    value: 4h # for debugging
- op: add
  path: /spec/kubeadmConfigSpec/clusterConfiguration/scheduler
  value:
    extraArgs:
    - name: bind-address
      value: 0.0.0.0
    - name: v
      value: "4"
- op: add
  path: /spec/kubeadmConfigSpec/files
  value:
  - {path: /etc/motd, content: test}
- op: replace
  path: /spec/machineTemplate/spec/infrastructureRef/name
  value: larger
