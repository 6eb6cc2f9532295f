locals {
  name = "heron"
}

resource "kubernetes_manifest" "cluster" {
  manifest = {
    apiVersion = "cluster.x-k8s.io/v1beta2"
    kind       = "Cluster"
    metadata   = { name = local.name, namespace = "fleet", labels = merge(var.labels, { tier = "gold" }) }

    spec = {
      topology = { # from the class
        classRef = {
          // Agreed with the platform team.
          name = var.class
        }
        version = "v${var.kubernetes}" # pinned
        /* Three, for
           a quorum. */
        controlPlane = { replicas = 3, deletion = { nodeDrainTimeoutSeconds = 300 } }
        workers = {
          machineDeployments = [for name, pool in var.pools : {
            class    = "worker"
            name     = name
            replicas = pool.size
            deletion = {
              nodeDrainTimeoutSeconds = tonumber(pool.drain_minutes) * 60
            }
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
    "apiVersion" : "controlplane.cluster.x-k8s.io/v1beta2",
    "kind" : "KubeadmControlPlane",
    "metadata" : { "name" : "${local.name}-cp", "namespace" : "fleet" },
    "spec" : {
      "version" : "v1.33.1",
      "machineTemplate" : {
        "spec" : {
          "infrastructureRef" : {
            "apiGroup" : split("/", var.infrastructure_version)[0],
            "kind" : "PondMachineTemplate",
            "name" : "cp",
            # "namespace": "fleet" # as the Cluster
          },
        },
      },
      "kubeadmConfigSpec" : {
        "clusterConfiguration" : {
          "apiServer" : {
            "extraArgs" : [
              # Only in the office.
              { "name" : "oidc-issuer-url", "value" : "https://${var.domain}/dex" },
              { "name" : "profiling", "value" : "false" }, # CIS 1.2.17
              { "name" : "v", "value" : var.verbosity },
            ],
          },
          "scheduler" : { "extraArgs" : length(var.scheduler_arguments) == 0 ? null : [for name, value in var.scheduler_arguments : { name = name, value = tostring(value) } if value != null] },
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
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachineHealthCheck
    metadata:
      name: ${local.name}-${count.index + 1}
      namespace: fleet
    spec:
      clusterName: ${local.name}

      checks:
        nodeStartupTimeoutSeconds: 600 # slow images
      selector: {}
  YAML
}

module "pool" {
  source   = "./modules/pool"
  for_each = toset(["blue", "green"])
  name     = each.key
}
