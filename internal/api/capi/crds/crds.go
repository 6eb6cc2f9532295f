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

const module = "sigs.k8s.io/cluster-api"

// ModuleDir returns where the version of Cluster API named in go.mod is unpacked.
func ModuleDir() (string, error) { return moduleDir(module) }

// DockerDir returns the Docker provider's folder, which holds a config/ tree too.
func DockerDir() (string, error) {
	dir, err := moduleDir(module + "/test")
	return filepath.Join(dir, "infrastructure", "docker"), err
}

func moduleDir(path string) (string, error) {
	out, err := exec.CommandContext(context.Background(), "go", "list", "-m", "-f", "{{.Dir}}", path).Output()
	if err != nil {
		return "", fmt.Errorf("locating the module %s: %w", path, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// Load returns the CRDs of all [Providers].
func Load() ([]*apiextensionsv1.CustomResourceDefinition, error) {
	dir, err := ModuleDir()
	if err != nil {
		return nil, err
	}
	var all []*apiextensionsv1.CustomResourceDefinition
	for _, provider := range Providers {
		found, err := loadProvider(filepath.Join(dir, provider))
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// LoadDocker returns the Docker provider's CRDs.
func LoadDocker() ([]*apiextensionsv1.CustomResourceDefinition, error) {
	dir, err := DockerDir()
	if err != nil {
		return nil, err
	}
	return loadProvider(dir)
}

func loadProvider(dir string) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	bases := filepath.Join(dir, "config", "crd", "bases")
	entries, err := os.ReadDir(bases)
	if err != nil {
		return nil, err
	}
	var all []*apiextensionsv1.CustomResourceDefinition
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
	return all, nil
}
