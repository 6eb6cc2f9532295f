package patching

import (
	"crypto/sha256"
	"strings"
	"sync"
)

// Cache remembers verdicts by all that they depend on. Equal templates with equal operations are
// then patched and compared once, in whichever reference, attempt or class they come up. The zero value
// is ready, and may be used from several goroutines.
type Cache struct{ verdicts sync.Map }

func (c *Cache) verdict(judge func() *verdict, key ...string) *verdict {
	digest := sha256.Sum256([]byte(strings.Join(key, "\x00")))
	once, _ := c.verdicts.LoadOrStore(digest, sync.OnceValue(judge))
	return once.(func() *verdict)()
}
