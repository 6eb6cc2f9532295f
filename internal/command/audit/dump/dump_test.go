package dump

import (
	"bytes"
	"errors"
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

// A long list is read in batches, which must give what the parser gives for the whole.
func TestLongLists(t *testing.T) {
	const count = 2000
	const head = "- apiVersion: v1\n  kind: A\n  metadata: {name: a}\n  "
	kubectl := func(fields string) string {
		return "apiVersion: v1\nitems:\n" + strings.Repeat(head+fields, count) + "kind: List\n"
	}
	for name, text := range map[string]string{
		"block scalar": kubectl("a: |\n    text\n\n    - not an item\n    ---\n  b:\n  - 1\n"),
		"kept lines":   kubectl("a: |+\n    text\n\n"),
		"CRLF":         strings.ReplaceAll(kubectl("a: \"one\n    two\"\n"), "\n", "\r\n"),
		"anchor":       strings.Replace(kubectl("a: *x\n"), "*x", "&x 1", 1),
		"JSON":         `{"items": [` + strings.Repeat(a+",\n", count-1) + b + `], "kind": "List"}`,
	} {
		want, wantErr := appendText(nil, text)
		got, err := Read("-", strings.NewReader(text))
		if err != nil || wantErr != nil || len(got) != count || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %d items, %v; want %d, %v", name, len(got), err, len(want), wantErr)
		}
	}
	large := kubectl("a: " + strings.Repeat("x", 3000) + "\n")
	if _, err := Read("-", strings.NewReader(large[:len(large)-100])); !errors.Is(err, errNoObject) {
		t.Errorf("cut short: got %v", err)
	}
}
