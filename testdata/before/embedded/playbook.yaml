- hosts: localhost
  tasks:
    - name: Create the cluster
      kubernetes.core.k8s:
        definition:
          apiVersion: cluster.x-k8s.io/v1beta1
          kind: Cluster
          metadata:
            name: "{{ name }}"
          spec:
            topology:
              class: "{{ class }}" # see group_vars
              version: "v{{ version }}"
              controlPlane:
                replicas: "{{ replicas | int }}"
                nodeDrainTimeout: 5m

    - name: Left for its duration
      k8s:
        definition:
          apiVersion: cluster.x-k8s.io/v1beta1
          kind: MachineHealthCheck
          metadata: {name: workers}
          spec: {clusterName: "{{ name }}", selector: {}, nodeStartupTimeout: "{{ timeout }}"}

    - name: Left as a patch
      k8s:
        state: patched
        definition:
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
          kind: KubeadmConfig
          metadata: {name: workers}
          spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: {v: "4"}}}}
