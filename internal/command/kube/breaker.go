package kube

import (
	"sync"
)

// breakAfter is how many requests in a row must fail for a cause that they share. Each call to a
// webhook that is down can take its whole timeout.
const breakAfter = 10

// Breaker stops sending requests that cannot succeed.
type Breaker struct {
	mutex    sync.Mutex
	failures int
	last     error
}

// Call returns the error of do, or without calling it that of the last attempt.
func (b *Breaker) Call(do func() error) error {
	b.mutex.Lock()
	broken, last := b.failures >= breakAfter, b.last
	b.mutex.Unlock()
	if broken {
		return last
	}
	err := do()
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if AffectsAllObjects(err) {
		b.failures, b.last = b.failures+1, err
	} else {
		b.failures = 0
	}
	return err
}

// AffectsAllObjects reports whether a request failed for a cause that would fail those for other objects too.
func AffectsAllObjects(err error) bool {
	return IsWebhookDown(err) || IsUnanswered(err) || IsUnauthorized(err)
}
