package yamledit

import (
	"reflect"
	"strings"
	"testing"
)

func TestEachReaderOfACacheGetsItsOwnNodes(t *testing.T) {
	const text = "a: &shared {b: [1, 2]} # kept\nc: *shared\nd: []\n"
	want, err := Read(text)
	if err != nil {
		t.Fatal(err)
	}
	cache := NewCache()
	for range 3 {
		got, err := cache.Read(text)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("the nodes differ from a fresh parse, or %v", err)
		}
		if got.Content[3].Alias != got.Content[1] {
			t.Fatal("the alias points into another tree")
		}
		got.Content[1].Content[0].Value = "edited"
	}
	if cache.bytes != len(text) {
		t.Errorf("%d bytes were parsed, want %d", cache.bytes, len(text))
	}
}

func TestACacheKeepsWhatWasPrinted(t *testing.T) {
	cache := NewCache()
	d, err := cache.Parse("a: 1\n", Layout{})
	if err != nil {
		t.Fatal(err)
	}
	d.Root.Content[0].Value = "b"
	if _, _, err := d.Print(); err != nil || cache.roots["b: 1\n"] == nil {
		t.Errorf("the printed text is not cached, or %v", err)
	}
}

func TestAFullCacheStillParses(t *testing.T) {
	cache := NewCache()
	long := strings.Repeat("x", maxCachedBytes)
	root, err := cache.Read("a: " + long)
	if err != nil || Text(root, "a") != long || len(cache.roots) > 0 {
		t.Errorf("%d texts are cached, and the error is %v", len(cache.roots), err)
	}
}
