- op: add
  path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/-
  value:
    name: v
    value: "4"
