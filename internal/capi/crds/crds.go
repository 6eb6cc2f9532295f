// Package crds reads the CRDs that the Cluster API module ships. It needs the go command,
// so it serves code generation and tests, not the binary.
package crds

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

// Providers are the folders of the module that each hold a config/ tree.
var Providers = []string{"core", "bootstrap/kubeadm", "controlplane/kubeadm"}

// ModuleDir returns where the version of Cluster API named in go.mod is unpacked.
func ModuleDir() (string, error) {
	out, err := exec.CommandContext(context.Background(), "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/cluster-api").Output()
	if err != nil {
		return "", fmt.Errorf("locating the Cluster API module: %w", err)
	}
	return strings.TrimSpace(string(out)), nil
}

// Load returns the CRDs of all providers.
func Load() ([]*apiextensionsv1.CustomResourceDefinition, error) {
	dir, err := ModuleDir()
	if err != nil {
		return nil, err
	}
	var all []*apiextensionsv1.CustomResourceDefinition
	for _, provider := range Providers {
		bases := filepath.Join(dir, provider, "config", "crd", "bases")
		entries, err := os.ReadDir(bases)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			data, err := os.ReadFile(filepath.Join(bases, entry.Name()))
			if err != nil {
				return nil, err
			}
			crd := &apiextensionsv1.CustomResourceDefinition{}
			if err := yaml.Unmarshal(data, crd); err != nil {
				return nil, fmt.Errorf("%s: %w", entry.Name(), err)
			}
			all = append(all, crd)
		}
	}
	return all, nil
}
