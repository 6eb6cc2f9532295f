//go:build unix

package workspace

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner does what the user may: root, as in a container, sets both, and a member the group.
func keepOwner(draft *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && draft.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = draft.Chown(-1, int(stat.Gid))
	}
}
