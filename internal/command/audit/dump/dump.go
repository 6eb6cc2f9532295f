// Package dump reads the objects that `kubectl get -o yaml`, `-o json` or `clusterctl move
// --to-directory` wrote.
package dump

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unique"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
)

// maxMiB bounds one file.
const maxMiB = 256

// Item is one object, kept as JSON, which takes a tenth of the memory.
type Item struct {
	schema.GroupKind
	json []byte
}

// Object decodes the item.
func (i Item) Object() (capi.Object, error) {
	var o map[string]any
	err := kjson.Unmarshal(i.json, &o)
	return o, err
}

// Read returns the objects in a file, in the YAML and JSON files below a folder, or, for "-", on stdin.
func Read(path string, stdin io.Reader) ([]Item, error) {
	if path == "-" {
		return parse("stdin", stdin)
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return readFile(path)
	}
	var all []Item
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

func readFile(path string) ([]Item, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return parse(path, file)
}

func parse(name string, r io.Reader) ([]Item, error) {
	text, err := readText(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var items []Item
	for i, part := range yamledit.Split(text) {
		items, err = appendDocument(items, part)
		if err != nil {
			return nil, fmt.Errorf("%s: document %d: %w", name, i+1, err)
		}
	}
	return items, nil
}

func readText(r io.Reader) (string, error) {
	var text strings.Builder
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil {
			text.Grow(int(min(info.Size(), maxMiB<<20+1)))
		}
	}
	limited := &io.LimitedReader{R: r, N: maxMiB<<20 + 1}
	// PowerShell's > writes UTF-16.
	_, err := io.Copy(&text, transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	if limited.N == 0 {
		const fix = "dump one kind or namespace to a file, and name their folder"
		return "", fmt.Errorf("it is larger than %d MiB: %s", maxMiB, fix)
	}
	return text.String(), err
}

var errNoObject = errors.New("not a Kubernetes object with an apiVersion, a kind and a name; " +
	"the dump may be cut short")

// appendDocument reads a long list a few items at a time, because parsing it whole takes thirty times its
// size in memory.
func appendDocument(items []Item, part yamledit.Part) ([]Item, error) {
	isLarge := len(part.Text) > manifest.MaxDocumentSize
	list := manifest.CutList(part)
	if list == nil {
		// kubectl writes a List's kind after its items.
		if isLarge && strings.Contains(part.Text, "\nitems:") && !strings.Contains("\n"+part.Text, "\nkind:") {
			return nil, errNoObject
		}
		return appendText(items, part.Text)
	}
	batches, errs := make([][]Item, len(list.Batches)), make([]error, len(list.Batches))
	parallel.Each(len(batches), func(i int) { batches[i], errs[i] = appendText(nil, list.Standalone(list.Batches[i])) })
	switch i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); {
	case i < 0:
		return append(items, slices.Concat(batches...)...), nil
	case isLarge:
		return nil, fmt.Errorf("counting from line %d: %w", list.Batches[i].Line, errs[i])
	}
	return appendText(items, part.Text) // Its items may share anchors.
}

func appendText(items []Item, text string) ([]Item, error) {
	decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096)
	for {
		var document json.RawMessage
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return items, nil
		}
		if err == nil && len(document) > 0 && string(document) != "null" {
			items, err = appendItems(items, document)
		}
		if err != nil {
			return nil, err
		}
	}
}

func appendItems(items []Item, document json.RawMessage) ([]Item, error) {
	if string(document) == "null" {
		return nil, errors.New("null is not a Kubernetes object: remove it from the list")
	}
	var o struct {
		APIVersion, Kind string
		Metadata         struct{ Name string }
		Items            []json.RawMessage
	}
	var into any = &o
	if document[0] == '[' { // An array, as `jq .items` prints it.
		o.Kind, into = "List", &o.Items
	}
	err := json.Unmarshal(document, into)
	if err == nil && strings.HasSuffix(o.Kind, "List") && o.Metadata.Name == "" {
		for i, item := range o.Items {
			items, err = appendItems(items, item)
			if err != nil {
				return nil, fmt.Errorf("item %d: %w", i+1, err)
			}
		}
		return items, nil
	}
	if err != nil || o.APIVersion == "" || o.Kind == "" || o.Metadata.Name == "" {
		return nil, errNoObject
	}
	kind := schema.FromAPIVersionAndKind(o.APIVersion, o.Kind).GroupKind()
	return append(items, Item{unique.Make(kind).Value(), document}), nil
}
