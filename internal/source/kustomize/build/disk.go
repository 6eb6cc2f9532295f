package build

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/files"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
)

// disk is what kustomize reads in one build: the run's texts, without what would need a network or a plugin.
type disk struct {
	filesys.FileSystem
	tree *tree.Tree
	root *tree.Kustomization
	text func(*files.File) string
	// virtual holds, by folder, the kustomization files that are not on disk.
	virtual map[string]string
	// refusal is why a file that is there was withheld. Kustomize may only say that it found none.
	refusal error
}

func (d *disk) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if parent, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		if dir := filepath.Join(parent, filepath.Base(path)); d.virtual[dir] != "" {
			return filesys.ConfirmedDir(dir), "", nil
		}
	}
	return d.FileSystem.CleanedAbs(path)
}

func (d *disk) ReadFile(path string) ([]byte, error) {
	dir, name := filepath.Dir(path), filepath.Base(path)
	k := d.tree.In(dir)
	if dir == d.root.Dir {
		k = d.root
	}
	isFirstName := name == konfig.DefaultKustomizationFileName()
	switch {
	case isFirstName && d.virtual[dir] != "":
		return []byte(d.virtual[dir]), nil
	case isFirstName && k != nil:
		return d.noteRefusal(d.kustomizationFile(k))
	case k != nil && slices.Contains(konfig.RecognizedKustomizationFileNames(), name):
		return nil, os.ErrNotExist
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if f := d.tree.Files.Opened(path); f != nil {
		return d.noteRefusal([]byte(d.text(f)), checkOffline(d.text(f)))
	}
	f, err := workspace.ReadOnly(path)
	if err != nil {
		return nil, err
	}
	return d.noteRefusal([]byte(f.Text), checkOffline(f.Text))
}

func (d *disk) noteRefusal(data []byte, err error) ([]byte, error) {
	d.refusal = cmp.Or(d.refusal, err)
	return data, err
}

// ErrRemote is for a build that would have to fetch something.
var ErrRemote = errors.New("is remote, and nothing is fetched")

// pathFields are those whose strings kustomize may load, and would fetch if they were addresses.
var pathFields = []string{
	"resources", "bases", "components", "transformers", "generators", "validators", "crds", "configurations",
	"patchesstrategicmerge", "path", "paths", "files", "env", "envs", "targetfilepath",
}

// CheckLocal returns an error if kustomize would fetch something after reading this file.
func CheckLocal(path, text string) error {
	if !slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path)) {
		return checkOffline(text)
	}
	var settings any
	if err := kubeyaml.Unmarshal([]byte(text), &settings); err != nil {
		return err
	}
	return checkPaths(settings, false)
}

// checkOffline refuses a builtin plugin's configuration that names an address.
func checkOffline(text string) error {
	if !strings.Contains(text, "builtin") {
		return nil
	}
	for _, part := range yamledit.Split(text) {
		var value any
		if kubeyaml.Unmarshal([]byte(part.Text), &value) != nil || settingsOf(value)["apiversion"] != "builtin" {
			continue
		}
		if err := checkPaths(value, false); err != nil {
			return err
		}
	}
	return nil
}

func checkPaths(value any, isPath bool) (err error) {
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			err = cmp.Or(err, checkPaths(value[name], slices.Contains(pathFields, strings.ToLower(name))))
		}
	case []any:
		for _, item := range value {
			err = cmp.Or(err, checkPaths(item, isPath))
		}
	case string:
		if isPath && (tree.IsRemote(value) || tree.IsRemote(withoutKey(value))) {
			return fmt.Errorf("%s %w", value, ErrRemote)
		}
		return checkOffline(value)
	}
	return err
}

// withoutKey returns the path in a generator's KEY=PATH.
func withoutKey(source string) string { return source[strings.Index(source, "=")+1:] }
