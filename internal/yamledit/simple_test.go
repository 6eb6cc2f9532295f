package yamledit

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

const simpleDocument = `# head
---
a: 1 # one
b.c/d-e:   # list
- x y#z
-   k: 'v'
    l:
      - "null"
      - null

    m: {}
n:
    o: []
    p: http://example.com:80/a
    true: 2027-04-01
`

func TestAnEverydayDocumentIsSimple(t *testing.T) {
	if readSimple(simpleDocument) == nil {
		t.Error("it was left to the library")
	}
}

func FuzzReadSimple(f *testing.F) {
	for _, seed := range []string{
		simpleDocument, "", "---", "a: b", "- a\n- b: c\n", "  a: b\nc: d\n", "a: b\n  c\n", "a: b\n- c\n", "- a\nb: c\n",
		"a:\nb: c\n", "a: 'it''s'\n", `a: "\n"`, "a: b: c\n", "a: b:\n", "a: &x b\n", "a: |\n  b\n", "a: b\n---\nc: d\n",
		"a:\n  b: c\n d: e\n", "a:\n- b\n  c: d\n", "- \n", "a: 'b'#c\n", "a: {}x\n", "a: b\r\n", "a:\n  - b\n  c: d\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := readSimple(text)
		if got == nil {
			return
		}
		want, err := Read(text)
		if want == nil || err != nil {
			t.Fatalf("the library reads nothing: %v", err)
		}
		prepare(want)
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("-library +simple:\n%s", diff)
		}
	})
}
