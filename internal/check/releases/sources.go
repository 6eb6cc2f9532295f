package releases

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	gomodule "golang.org/x/mod/module"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/gitrepo"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

const (
	// Module is the path of Cluster API's Go module.
	Module = "sigs.k8s.io/" + coreName
	// providerPrefix begins the name of a provider's repository.
	providerPrefix = coreName + "-"
)

// vendorFolders hold the code of other projects.
var vendorFolders = []string{"vendor", "vendored", "third_party", "third-party", "thirdparty", "external", "upstream"}

// IsCopy reports whether a folder holds the source code of Cluster API, or of another's provider.
func IsCopy(dir string, entries []fs.DirEntry) bool {
	hasModule := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "go.mod" })
	return (hasModule || strings.HasPrefix(filepath.Base(dir), coreName)) && copiedProject(dir) != ""
}

// IsOwnCode reports whether a file is part of Cluster API's Go code, which implements the old version.
func IsOwnCode(f *workspace.File) bool {
	return workspace.HasExtension(f.Name, ".go") && strings.HasPrefix(moduleOf(f)+"/", Module+"/")
}

// moduleOf returns the path of the Go module that a file is in, or "".
func moduleOf(f *workspace.File) string {
	for dir := filepath.Dir(f.Path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if module := moduleIn(dir); module != "" {
			return module
		}
	}
	return ""
}

// providerName returns the name of a module's repository if it is a provider's, or "".
func providerName(module string) string {
	module, _, _ = gomodule.SplitPathVersion(module)
	if name := path.Base(module); strings.HasPrefix(name, providerPrefix) && strings.Contains(name, "provider") {
		return name
	}
	return ""
}

// isAuthors reports whether a file is in the source of a provider, whose label ends like its repository's name.
func isAuthors(f *workspace.File, project string) bool {
	return strings.HasSuffix(providerName(moduleOf(f)), "-"+project[strings.LastIndexAny(project, "- ")+1:])
}

// isInVendorFolder goes by the folders just above only: the repository itself may be anywhere.
func isInVendorFolder(dir string) bool {
	return strings.Contains(filepath.ToSlash(dir), "/vendor/"+moduleIn(dir)) ||
		slices.Contains(vendorFolders, filepath.Base(filepath.Dir(dir)))
}

// copiedProject names the project in a folder, or returns "".
func copiedProject(dir string) string {
	module := moduleIn(dir)
	switch name := providerName(module); {
	case module == Module:
		return coreProject
	case name == "":
	case exists(dir, ".git") && gitrepo.Root(filepath.Dir(dir)) == "":
		// A checkout that is in no other is a repository to work on.
	case isInVendorFolder(dir) || strings.HasPrefix(module, Module):
		return "the provider " + name
	}
	return ""
}

// moduleIn returns the path of the Go module in a folder. `go mod vendor` leaves no go.mod, but lists the modules.
func moduleIn(dir string) string {
	if f, err := workspace.ReadOnly(filepath.Join(dir, "go.mod")); err == nil {
		return modfile.ModulePath([]byte(f.Text))
	}
	dir = filepath.ToSlash(dir)
	if i := strings.LastIndex(dir, "/vendor/"); i >= 0 && exists(dir[:i], "vendor", "modules.txt") {
		return dir[i+len("/vendor/"):]
	}
	return ""
}

func exists(elements ...string) bool {
	_, err := os.Stat(filepath.Join(elements...))
	return err == nil
}

// sourceFinding goes by the contracts in the copy's metadata.yaml, or else by Cluster API's packages.
func sourceFinding(folder workspace.Folder) report.Finding {
	project := copiedProject(folder.Path)
	finding := copyFinding(project)
	finding.File = folder.Name
	metadata, err := workspace.ReadOnly(filepath.Join(folder.Path, "metadata.yaml"))
	switch {
	case err == nil && strings.Contains(metadata.Text, capi.V1Beta2), exists(folder.Path, "api", "core", capi.V1Beta2):
		finding.Severity, finding.Fix = report.Info, ""
		finding.Message = "this is a copy of " + project + " for " + capi.V1Beta2 + ", and is not searched"
		if project != coreProject && !isInVendorFolder(folder.Path) {
			finding.Severity = report.Warning
			finding.Fix = "If it is your own project, name the folder on the command line."
		}
	case err != nil && project != coreProject:
		finding.Severity = report.Warning
		finding.Message = "this is a copy of " + project + ", which may be made for " + capi.V1Beta1
	}
	return finding
}
