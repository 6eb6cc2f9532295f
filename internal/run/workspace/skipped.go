package workspace

// Skipped is a file or folder below the paths given that was not searched.
type Skipped struct {
	// Path is the name to show. A folder's ends with a slash.
	Path   string     `json:"path"`
	Reason SkipReason `json:"reason"`
}

// SkipReason says why a path was not searched. The reasons are values in the JSON report.
type SkipReason string

// The reasons that a walk gives.
const (
	Excluded   SkipReason = "excluded"
	GitIgnored SkipReason = "gitignored"
	Link       SkipReason = "link"
	Unreadable SkipReason = "unreadable"
	TooLarge   SkipReason = "too-large"
	// Undecodable is UTF-16 without a byte order mark.
	Undecodable SkipReason = "undecodable"
	Vendored    SkipReason = "vendored"
)

// Skip records a path that was not searched. It may be called from several goroutines.
func (t *Tree) Skip(name string, reason SkipReason) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.Skipped = append(t.Skipped, Skipped{name, reason})
}

func (w *walker) skip(p place, isDir bool, reason SkipReason) {
	if isDir {
		p.name += "/"
	}
	w.tree.Skip(p.name, reason)
}
