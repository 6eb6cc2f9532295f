//go:build unix

package workspace

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner does what the user may: root, as in a container, sets both, and a member the group.
func keepOwner(temp *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && temp.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = temp.Chown(-1, int(stat.Gid))
	}
}
