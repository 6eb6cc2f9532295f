apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata:
  name: converted-all-the-same
spec:
  joinConfiguration:
    timeouts:
      tlsBootstrapSeconds: 60
---
apiVersion: cluster.x-k8s.io/v1alpha4
kind: Cluster
metadata:
  name: too-old
---
apiVersion: cluster.x-k8s.io/${VERSION}
kind: Cluster
metadata:
  name: variable-version
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata:
  name: variable-duration
spec:
  joinConfiguration:
    discovery:
      timeout: ${TIMEOUT:=5m}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata:
  name: no-unit
spec:
  joinConfiguration:
    discovery:
      timeout: 300
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata:
  name: setter
spec:
  joinConfiguration:
    discovery:
      timeout: 5m # kpt-set: ${timeout}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata:
  name: twice
spec:
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        v: "2"
        v: "4"
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata:
  name: ambiguous
spec:
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        version: 1.10
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata:
  name: variable-map
spec:
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs: ${ARGS}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata:
  name: variable-name
spec:
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        ${FLAG}: "true"
        v: "2"
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata:
  name: spliced
spec:
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        v: "2"
${MORE_ARGS}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata:
  name: would-take-effect
spec:
  joinConfiguration:
    timeouts:
      discoverySeconds: 60
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata:
  name: empty-default
spec:
  preKubeadmCommands: ${COMMANDS:=[]}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata:
  name: mistyped
spec:
  verbosity: high
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata:
  name: incomplete
spec:
  files:
  - content: no path
