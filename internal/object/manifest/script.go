package manifest

import (
	"path/filepath"
	"slices"
	"strings"
)

// ScriptExtensions lists the endings of programs that often hold objects or call the API. They are
// searched and never edited.
func ScriptExtensions() []string {
	return []string{".sh", ".bash", ".tf", ".jsonnet", ".libsonnet", ".cue"}
}

// IsScript reports whether a file is a program, even if parts of it parse as YAML.
func IsScript(file, text string) bool {
	return slices.Contains(ScriptExtensions(), filepath.Ext(file)) || filepath.Base(file) == "Makefile" || strings.HasPrefix(text, "#!/")
}
