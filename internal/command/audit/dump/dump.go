// Package dump reads the objects that `kubectl get -o yaml`, `-o json` or `clusterctl move
// --to-directory` wrote.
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
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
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
	data, err := io.ReadAll(io.LimitReader(r, maxMiB<<20+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxMiB<<20 {
		const fix = "dump one kind or namespace to a file, and name their folder"
		return nil, fmt.Errorf("%s is larger than %d MiB: %s", name, maxMiB, fix)
	}
	// PowerShell's > writes UTF-16.
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(unwrapList(data)), 4096)
	var items []Item
	for number := 1; ; number++ {
		var document json.RawMessage
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return items, nil
		}
		if err == nil && len(document) > 0 && string(document) != "null" {
			items, err = appendItems(items, document)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: document %d: %w", name, number, err)
		}
	}
}

var (
	listHead = regexp.MustCompile(`\AapiVersion: v1\r?\nitems:\r?\n`)
	listTail = regexp.MustCompile(`\Akind: List\r?\n(metadata:\r?\n(  .*\n)*)?\z`)
)

// unwrapList turns a List as kubectl prints it into one document for each item, because parsing
// it whole takes thirty times its size in memory. It returns any other text as it is.
func unwrapList(data []byte) []byte {
	head := listHead.Find(data)
	if head == nil {
		return data
	}
	documents, rest := make([]byte, 0, len(data)), data[len(head):]
	for line := range bytes.Lines(rest) {
		switch {
		case bytes.HasPrefix(line, []byte("- ")):
			documents = append(append(documents, "---\n  "...), line[2:]...)
		case bytes.HasPrefix(line, []byte("  ")) || len(bytes.TrimSpace(line)) == 0:
			documents = append(documents, line...)
		case listTail.Match(rest):
			return documents
		default:
			return data
		}
		rest = rest[len(line):]
	}
	return data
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
		return nil, errors.New("not a Kubernetes object with an apiVersion, a kind and a name; " +
			"the dump may be cut short")
	}
	return append(items, Item{schema.FromAPIVersionAndKind(o.APIVersion, o.Kind).GroupKind(), document}), nil
}
