resource "kubernetes_manifest" "duration" {
  manifest = {
    apiVersion = "cluster.x-k8s.io/v1beta1"
    kind       = "MachineHealthCheck"
    metadata   = { name = "duration", namespace = "fleet" }
    spec       = { clusterName = "heron", selector = {}, nodeStartupTimeout = var.timeout }
  }
}

resource "kubernetes_manifest" "merged" {
  manifest = merge({
    apiVersion = "cluster.x-k8s.io/v1beta1"
    kind       = "Cluster"
    metadata   = { name = "merged", namespace = "fleet" }
    spec       = { topology = { class = "pond", version = "v1.33.1" } }
  }, var.overrides)
}

resource "kubernetes_manifest" "half" {
  manifest = {
    apiVersion = "cluster.x-k8s.io/v1beta2"
    kind       = "Cluster"
    metadata   = { name = "half", namespace = "fleet" }
    spec       = { topology = { class = var.class, version = "v1.33.1" } }
  }
}
