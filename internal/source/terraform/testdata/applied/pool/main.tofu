variable "name" {}
variable "arguments" {}

resource "kubernetes_manifest" "config" {
  manifest = {
    apiVersion = "bootstrap.cluster.x-k8s.io/v1beta1"
    kind       = "KubeadmConfigTemplate"
    metadata   = { name = var.name, namespace = "fleet" }
    spec = {
      template = {
        spec = {
          joinConfiguration = {
            nodeRegistration = {
              criSocket        = "/run/containerd/containerd.sock"
              kubeletExtraArgs = var.arguments
            }
          }
        }
      }
    }
  }
}
