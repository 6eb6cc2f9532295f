package yamledit

import (
	"errors"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// samples are ways that people write YAML. The fuzzers start from them too.
var samples = []string{
	"",
	"# only a comment",
	"a: 1",
	"--- # opening\n\n# head\na:   1   # aligned\n\n\nb:\n    - x\n    -   y: 1\n        z: 2\n    # foot\n# end\n",
	"a:\r\n  b: |+\r\n    kept\r\n\r\n  c: >-\r\n    folded\r\n    text\r\nd: 'it''s'\r\n",
	"a: |2\n    indented\n  less\nb: plain\n  goes on\nc: \"quoted\n  too\"\n",
	"a:\n- - x\n  - y\n-\n  k: v\n- # why\n  k: v\n-\n",
	"base: &base\n  x: 1\nuse:\n  <<: *base\n  y: !!str 2\nsame: *base\n",
	"? a long key\n: b\n? bare\n",
	"a: {b: [1, 2,], c: , d}\ne: [ {f: g}, h: i ]\nj: [\n  k, # why\n  # above\n  l,\n]\n",
	"{\n\t\"a\": {\n\t\t\"b\": [1, 2]\n\t},\n\t\"c\":\"\\u00e9\"\n}\n",
	"%YAML 1.1\n---\na: b\n...\n",
	"a:\n  # before the value\n  text\nb: |\n  no final break",
}

func parse(t *testing.T, text string) *Document {
	t.Helper()
	d, err := Parse(text, GuessLayout(text))
	if err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return d
}

func TestReadingAndPrintingGivesTheSameBytes(t *testing.T) {
	for _, text := range samples {
		d := parse(t, text)
		if got, _, err := d.Print(); err != nil || got != text {
			t.Errorf("got %q, %v; want %q", got, err, text)
		}
		if d.Root == nil {
			continue
		}
		// With every collection marked as changed, the text is put together from its pieces.
		p := &printer{Document: d, changed: map[*yaml.Node]bool{}}
		Walk(d.Root, func(n *yaml.Node) { p.changed[n] = len(n.Content) > 0 && (isBlock(n) || !d.origins[n].inFlow) })
		p.value(d.Root, -1, false, true)
		if want := d.source[d.rootStart:d.rootEnd]; strings.TrimSpace(p.out.String()) != strings.TrimSpace(want) {
			t.Errorf("put together: got %q, want %q", p.out.String(), want)
		}
	}
}

// nest moves the root's first entry below a new key.
func nest(root *yaml.Node) {
	root.Content[0], root.Content[1] = String("new"), Mapping(root.Content[0], root.Content[1])
}

func addList(root *yaml.Node) {
	root.Content = append(root.Content, String("new"), Sequence(Mapping(String("k"), String("no"), String("l"), Plain("1"))))
}

func TestEdits(t *testing.T) {
	for name, c := range map[string]struct {
		before string
		edit   func(root *yaml.Node)
		after  string
	}{
		"a changed scalar keeps its quotes and comment": {
			"a:   'x'   # why\n", func(n *yaml.Node) { Get(n, "a").Value = "it's" }, "a:   'it''s'   # why\n",
		},
		"a moved entry is shifted with its comments": {
			"# above\na: | # why\n    text\n\n    more\nb:\n    c: 1\n", nest, "new:\n    # above\n    a: | # why\n        text\n\n        more\nb:\n    c: 1\n",
		},
		"new lines follow the list style and line ending": {
			"a:\r\n  - 1\r\n", addList, "a:\r\n  - 1\r\nnew:\r\n  - k: \"no\"\r\n    l: 1\r\n",
		},
		"a missing final newline stays missing": {"a:\n- 1", addList, "a:\n- 1\nnew:\n- k: \"no\"\n  l: 1"},
		"a block scalar that ended the file keeps its value": {
			"a: |\n  text", addList, "a: |-\n  text\nnew:\n- k: \"no\"\n  l: 1\n",
		},
		"flow stays flow":      {"{a: 1, b: 2}\n", nest, "{new: {a: 1}, b: 2}\n"},
		"JSON stays JSON":      {"{\n    \"a\": [\n        1\n    ]\n}", nest, "{\n    \"new\": {\n        \"a\": [\n            1\n        ]\n    }\n}"},
		"tabs stay tabs":       {"{\n\t\"a\": [\n\t\t1\n\t]\n}", nest, "{\n\t\"new\": {\n\t\t\"a\": [\n\t\t\t1\n\t\t]\n\t}\n}"},
		"tight JSON stays so":  {`{"a":1,"b":2}`, addList, `{"a":1,"b":2,"new":[{"k":"no","l":1}]}`},
		"a filled {} is block": {"a: {} # why\n", func(n *yaml.Node) { addList(Get(n, "a")) }, "a: # why\n  new:\n  - k: \"no\"\n    l: 1\n"},
		"a removed entry with a comment stays as one": {
			"a:\n  b: 1 # why\nc: 2\n", func(n *yaml.Node) { Remove(n, 0) }, "# a:\n#   b: 1 # why\nc: 2\n",
		},
		"a removed entry leaves its blank line": {"a: 1\n\nb: 2\nc: 3\n", func(n *yaml.Node) { Remove(n, 2) }, "a: 1\n\nc: 3\n"},
	} {
		t.Run(name, func(t *testing.T) {
			d := parse(t, c.before)
			c.edit(d.Root)
			if got, _, err := d.Print(); err != nil || got != c.after {
				t.Errorf("got %q, %v\nwant %q", got, err, c.after)
			}
		})
	}
}

func TestPrintRefusesToLoseAComment(t *testing.T) {
	d := parse(t, "a: 1 # why\nb: 2\n")
	d.Root.Content = d.Root.Content[2:]
	if _, _, err := d.Print(); !errors.Is(err, ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}

func TestAliasesStayWhereTheyStillHold(t *testing.T) {
	d := parse(t, "a: &a\n  x: 1\nb: *a # same\nc: *a\nd:\n  <<: *a\n  y: 2\n")
	expansion, err := Expand(d.Root)
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"a", "b", "d"} {
		SetInt(Get(d.Root, key, "x"), 7)
	}
	expansion.Fold()
	want := "a: &a\n  x: 7\nb: *a # same\nc:\n  x: 1\nd:\n  <<: *a\n  y: 2\n"
	if got, _, err := d.Print(); err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestLimits(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for level := range byte(25) {
		name, below := "b"+string('a'+level), "b"+string('a'+level-1)
		if level == 0 {
			below = "a0"
		}
		bomb += name + ": &" + name + " [*" + below + ", *" + below + "]\n"
	}
	for _, text := range []string{bomb, "a: &a [*a]\n"} {
		if _, err := Decode(parse(t, text).Root); !errors.Is(err, ErrLimit) {
			t.Errorf("Decode: got %v", err)
		}
		if _, err := Expand(parse(t, text).Root); !errors.Is(err, ErrLimit) {
			t.Errorf("Expand: got %v", err)
		}
	}
	for _, depth := range []int{MaxDepth + 2, 20_000} {
		if _, err := Read(strings.Repeat("[", depth) + strings.Repeat("]", depth)); !errors.Is(err, ErrLimit) {
			t.Errorf("depth %d: got %v", depth, err)
		}
	}
}

func TestSplit(t *testing.T) {
	for stream, want := range map[string]string{
		"a: 1\n--- # two\nb: |\n  ---\n---x: 1\n": "a: 1\n¦--- # two\nb: |\n  ---\n---x: 1\n",
		"---\na: 1\n...\nb: 2":                    "---\na: 1\n...\n¦b: 2",
		"{\"a\": 1}\n{\"b\": 2}\n":                "{\"a\": 1}\n¦{\"b\": 2}\n",
	} {
		var texts []string
		for _, part := range Split(stream) {
			texts = append(texts, part.Text)
		}
		if got := strings.Join(texts, "¦"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
