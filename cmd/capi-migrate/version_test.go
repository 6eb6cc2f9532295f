package main

import "testing"

func TestDisplayName(t *testing.T) {
	for executable, want := range map[string]string{
		"capi-migrate":                "capi-migrate",
		"renamed":                     "capi-migrate",
		"bin/clusterctl-migrate":      "clusterctl migrate",
		"bin/kubectl-capi_migrate":    "kubectl capi-migrate",
		"kubectl-capi_migrate.exe":    "kubectl capi-migrate",
		"kubectl-cluster_api-migrate": "kubectl cluster-api migrate",
	} {
		if got := displayName(executable); got != want {
			t.Errorf("%s: got %q, want %q", executable, got, want)
		}
	}
}
