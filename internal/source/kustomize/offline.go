package kustomize

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// pathFields are those whose strings kustomize may load, and would fetch if they were addresses.
var pathFields = []string{
	"resources", "bases", "components", "transformers", "generators", "validators", "crds", "configurations",
	"patchesstrategicmerge", "path", "paths", "files", "env", "envs", "targetfilepath",
}

// checkOffline refuses a builtin plugin's configuration that names an address.
func checkOffline(text string) error {
	if !strings.Contains(text, "builtin") {
		return nil
	}
	for _, part := range yamledit.Split(text) {
		var value any
		if yaml.Unmarshal([]byte(part.Text), &value) == nil && settingsOf(value)["apiversion"] == "builtin" {
			if err := checkPaths(value, false); err != nil {
				return err
			}
		}
	}
	return nil
}

var errRemote = errors.New("is remote, and nothing is fetched")

func checkPaths(value any, isPath bool) (err error) {
	switch value := value.(type) {
	case map[string]any:
		for name, child := range value {
			err = errors.Join(err, checkPaths(child, slices.Contains(pathFields, strings.ToLower(name))))
		}
	case []any:
		for _, item := range value {
			err = errors.Join(err, checkPaths(item, isPath))
		}
	case string:
		if isPath && (remote.MatchString(value) || remote.MatchString(value[strings.Index(value, "=")+1:])) {
			return fmt.Errorf("%s %w", value, errRemote)
		}
		return checkOffline(value)
	}
	return err
}
