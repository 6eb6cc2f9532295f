locals {
  name = "heron"
}

resource "kubernetes_manifest" "cluster" {
  manifest = {
    apiVersion = "cluster.x-k8s.io/v1beta1"
    kind       = "Cluster"
    metadata   = { name = local.name, namespace = "fleet", labels = merge(var.labels, { tier = "gold" }) }

    spec = {
      topology = { # from the class
        // Agreed with the platform team.
        class   = var.class
        version = "v${var.kubernetes}" # pinned
        /* Three, for
           a quorum. */
        controlPlane = { replicas = 3, nodeDrainTimeout = "5m" }
        workers = {
          machineDeployments = [for name, pool in var.pools : {
            class            = "worker"
            name             = name
            replicas         = pool.size
            nodeDrainTimeout = "${pool.drain_minutes}m"
          } if pool.size > 0]
        }
      } # topology
    }
  }

  computed_fields = ["metadata.labels", "spec.topology.class"]
  wait {
    condition {
      type   = "Ready"
      status = "True"
    }
  }
}

resource "kubectl_manifest" "control_plane" {
  yaml_body = yamlencode({
    "apiVersion" : "controlplane.cluster.x-k8s.io/v1beta1",
    "kind" : "KubeadmControlPlane",
    "metadata" : { "name" : "${local.name}-cp", "namespace" : "fleet" },
    "spec" : {
      "version" : "v1.33.1",
      "machineTemplate" : {
        "infrastructureRef" : {
          "apiVersion" : var.infrastructure_version,
          "kind" : "PondMachineTemplate",
          "name" : "cp",
          "namespace" : "fleet", # as the Cluster
        },
      },
      "kubeadmConfigSpec" : {
        "clusterConfiguration" : {
          "apiServer" : {
            "extraArgs" : {
              "profiling" : "false", # CIS 1.2.17
              # Only in the office.
              "oidc-issuer-url" : "https://${var.domain}/dex",
              "v" : var.verbosity,
            },
          },
          "scheduler" : { "extraArgs" : var.scheduler_arguments },
        },
        "files" : [{
          "path" : "/etc/motd",
          "content" : <<-EOT
            Welcome to ${local.name}. $${HOME} is yours.
          EOT
        }],
      },
    },
  })
}

resource "kubectl_manifest" "check" {
  count     = 2
  yaml_body = <<-YAML
    apiVersion: cluster.x-k8s.io/v1beta1
    kind: MachineHealthCheck
    metadata:
      name: ${local.name}-${count.index + 1}
      namespace: fleet
    spec:
      clusterName: ${local.name}

      nodeStartupTimeout: 10m # slow images
      selector: {}
  YAML
}

module "pool" {
  source   = "./modules/pool"
  for_each = toset(["blue", "green"])
  name     = each.key
}
