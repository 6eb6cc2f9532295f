variable "name" {}

resource "kubernetes_manifest" "workers" {
  manifest = yamldecode(templatefile("${path.module}/workers.yaml.tftpl", { name = var.name, labels = {}, paused = false }))
}

resource "kubernetes_manifest" "config" {
  manifest = {
    apiVersion = "bootstrap.cluster.x-k8s.io/v1beta2"
    kind       = "KubeadmConfigTemplate"
    metadata   = { name = var.name, namespace = "fleet" }
    spec = {
      template = {
        spec = {
          joinConfiguration = {
            nodeRegistration = {
              kubeletExtraArgs = [for name, value in {
                cloud-provider = var.is_external ? "external" : null
                node-labels    = "pool=${var.name}"
              } : { name = name, value = tostring(value) } if value != null]
            }
          }
        }
      }
    }
  }
}
