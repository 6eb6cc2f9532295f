locals {
  name = "heron"
}

resource "kubernetes_manifest" "cluster" {
  manifest = {
    apiVersion = "cluster.x-k8s.io/v1beta1"
    kind       = "Cluster"
    metadata   = { name = local.name, namespace = "fleet" }
    spec = {
      controlPlaneRef = {
        apiVersion = "controlplane.cluster.x-k8s.io/v1beta1"
        kind       = "KubeadmControlPlane"
        name       = local.name
      }
    }
  }
}

resource "kubernetes_manifest" "check" {
  count = 2
  manifest = yamldecode(<<-YAML
    apiVersion: cluster.x-k8s.io/v1beta1
    kind: MachineHealthCheck
    metadata:
      name: check-${count.index + 1}
      namespace: fleet
      labels:
        cluster.x-k8s.io/cluster-name: ${local.name}
    spec:
      clusterName: ${local.name}
      nodeStartupTimeout: 10m0s
      selector:
        matchLabels:
          pool: "${count.index}"
          cluster.x-k8s.io/cluster-name: ${local.name}
  YAML
  )
}

resource "kubernetes_manifest" "config" {
  manifest = yamldecode(templatefile("${path.module}/config.yaml.tftpl", { name = "plain", commands = ["sync", "date"] }))
}

module "pool" {
  source    = "./pool"
  for_each  = { blue = { v = "2", cloud-provider = "external" }, green = {} }
  name      = each.key
  arguments = each.value
}
