package dump

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	a    = `{"apiVersion": "v1", "kind": "A", "metadata": {"name": "a"}}`
	b    = `{"apiVersion": "v1", "kind": "B", "metadata": {"name": "b"}}`
	list = "apiVersion: v1\nkind: List\nitems:\n- " + a + "\n- " + b + "\n"
)

func TestEveryFormOfADumpReadsTheSame(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(list)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"list":       list,
		"kubectl's":  "apiVersion: v1\nitems:\n- " + a + "\n- " + b + "\nkind: List\n",
		"documents":  "---\n# nothing\n---\n" + a + "\n---\n" + b + "\n---\n",
		"JSON list":  `{"kind": "List", "items": [` + a + "," + b + "]}",
		"JSON array": "[" + a + "," + b + "]",
		"JSON lines": a + "\n" + b,
		"empty list": "kind: List\nitems: []\n---\n" + list,
		"BOM, CRLF":  "\ufeff" + strings.ReplaceAll(list, "\n", "\r\n"),
		"UTF-16":     utf16,
	} {
		objects, err := Read("-", strings.NewReader(text))
		if err != nil || len(objects) != 2 || objects[0].Kind != "A" || objects[1].Kind != "B" {
			t.Errorf("%s: got %v, %v", name, objects, err)
		}
	}
}

func TestFolder(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"a.yaml": a, "b.json": b, "notes.txt": "not a dump"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if objects, err := Read(dir, nil); err != nil || len(objects) != 2 {
		t.Errorf("got %v, %v", objects, err)
	}
}

func TestBadDumpsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"NAME PHASE\nprod Provisioned":   "stdin: document 1: not a Kubernetes object",
		list + "- apiVersion: v1":        "item 3: not a Kubernetes object",
		"[" + a + ", null]":              "stdin: document 1: item 2: null is not a Kubernetes object",
		list + "---\na: [":               "document 2",
		"apiVersion: v1\nitems:\n- " + a: "cut short", // kubectl writes a List's kind after its items
	} {
		if _, err := Read("-", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := Read("-", bytes.NewReader(make([]byte, maxMiB<<20+1))); err == nil || !strings.Contains(err.Error(), "larger than") {
		t.Errorf("got %v", err)
	}
}

// FuzzUnwrapList compares the shortcut with the YAML parser.
func FuzzUnwrapList(f *testing.F) {
	f.Add("a: |\n    text\n\n    - not an item\n    ---\n  b:\n  - 1\n")
	f.Add("a: |+\r\n    text\r\n\r\n")
	f.Add("a: \"one\n    two\"\n")
	f.Fuzz(func(t *testing.T, fields string) {
		item := "- apiVersion: v1\n  kind: A\n  metadata: {name: a}\n  " + fields
		text := "apiVersion: v1\nitems:\n" + item + item + "kind: List\nmetadata:\n  resourceVersion: \"\"\n"
		whole, err := Read("-", strings.NewReader("# not as kubectl prints it\n"+text))
		if err != nil {
			t.Skip()
		}
		// What only a person would write, such as an alias across items, may be refused, but not misread.
		if unwrapped, err := Read("-", strings.NewReader(text)); err == nil && !reflect.DeepEqual(whole, unwrapped) {
			t.Errorf("got %v, want %v", unwrapped, whole)
		}
	})
}
