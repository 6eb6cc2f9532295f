package patching

import (
	"crypto/sha256"
	"strings"
	"sync"

	"k8s.io/utils/lru"

	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
)

// Cache remembers answers by all that they depend on. Equal classes are then searched once, and equal
// templates with equal operations are patched and compared once, in whichever reference, attempt or class
// they come up. It is for one set of migrations. The zero value is ready, and may be used from several goroutines.
type Cache struct {
	// verdicts is by the templates, the old run and the new one.
	verdicts parallel.Memo[[3]digest, *verdict]
	// values holds what the engine makes of a source and the variables that it reads.
	values parallel.Memo[digest, string]

	mu        sync.Mutex
	originals *lru.Cache
}

// mostOriginals bounds the memory of a run with many different classes.
const mostOriginals = 32

type digest [sha256.Size]byte

func digestOf(parts ...string) digest { return sha256.Sum256([]byte(strings.Join(parts, "\x00"))) }

// original returns what is known of the classes with the same name and spec.
func (c *Cache) original(class *Class) *original {
	key := digestOf(class.Name(), toJSON(class.At("spec")))
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.originals == nil {
		c.originals = lru.New(mostOriginals)
	}
	if known, ok := c.originals.Get(key); ok {
		return known.(*original)
	}
	o := newOriginal(class, c)
	c.originals.Add(key, o)
	return o
}
