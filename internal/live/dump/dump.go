// Package dump reads the objects that `kubectl get -o yaml`, `-o json` or `clusterctl move --to-directory` wrote.
package dump

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/capi-migrate/capi-migrate/internal/capi"
)

// maxMiB bounds one file, because a YAML List is parsed whole.
const maxMiB = 256

// Read returns the objects in a file, in the YAML and JSON files below a folder, or, for "-", on stdin.
func Read(path string, stdin io.Reader) ([]capi.Object, error) {
	if path == "-" {
		return parse("stdin", stdin)
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return readFile(path)
	}
	var all []capi.Object
	err := filepath.WalkDir(path+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(file)) {
			return err
		}
		objects, err := readFile(file)
		all = append(all, objects...)
		return err
	})
	return all, err
}

func readFile(path string) ([]capi.Object, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return parse(path, file)
}

func parse(name string, r io.Reader) ([]capi.Object, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxMiB<<20+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxMiB<<20 {
		return nil, fmt.Errorf("%s is larger than %d MiB: dump one kind or namespace to a file, and name their folder", name, maxMiB)
	}
	// PowerShell's > writes UTF-16.
	text := transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop))
	decoder := yaml.NewYAMLOrJSONDecoder(text, 4096)
	var objects []capi.Object
	for number := 1; ; number++ {
		var document json.RawMessage
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		var value any
		if err == nil && len(document) > 0 {
			err = kjson.Unmarshal(document, &value)
		}
		if err == nil && value != nil {
			objects, err = appendObjects(objects, value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: document %d: %w", name, number, err)
		}
	}
}

func appendObjects(objects []capi.Object, value any) ([]capi.Object, error) {
	fields, _ := value.(map[string]any)
	o := capi.Object(fields)
	if items, isList := o["items"]; isList && strings.HasSuffix(o.Kind(), "List") {
		list, _ := items.([]any)
		for i, item := range list {
			var err error
			if objects, err = appendObjects(objects, item); err != nil {
				return nil, fmt.Errorf("item %d: %w", i+1, err)
			}
		}
		return objects, nil
	}
	if o.APIVersion() == "" || o.Kind() == "" || o.Name() == "" {
		return nil, errors.New("not a Kubernetes object with an apiVersion, a kind and a name; the dump may be cut short")
	}
	return append(objects, o), nil
}
