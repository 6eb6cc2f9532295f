package main

import (
	"path/filepath"
	"runtime/debug"
	"strings"
)

// version is set by the linker in a release build.
var version string

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}

// displayName is how the user called the program. kubectl and clusterctl run a plugin named
// host-word for `host word`, with "_" in the file's name for a "-" in the word.
func displayName(executable string) string {
	name := strings.TrimSuffix(filepath.Base(executable), ".exe")
	for _, host := range []string{"kubectl", "clusterctl"} {
		if words, ok := strings.CutPrefix(name, host+"-"); ok {
			return host + " " + strings.NewReplacer("-", " ", "_", "-").Replace(words)
		}
	}
	return programName
}
