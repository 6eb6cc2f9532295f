package parallel

import "sync"

// Memo computes a value once for each key, however many goroutines ask. The zero value is ready to use.
type Memo[K comparable, V any] struct{ results sync.Map }

// Get returns what the first compute function given for a key returned.
func (m *Memo[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	result, isKnown := m.results.Load(key)
	if !isKnown {
		result, _ = m.results.LoadOrStore(key, sync.OnceValues(compute))
	}
	return result.(func() (V, error))()
}
