package kustomize

import (
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/yaml"
)

// CheckLocal returns an error if kustomize would fetch something after reading this file.
func CheckLocal(path, text string) error {
	if !slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path)) {
		return checkOffline(text)
	}
	var settings any
	if err := yaml.Unmarshal([]byte(text), &settings); err != nil {
		return err
	}
	return checkPaths(settings, false)
}
