package terraform

import (
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// use is a block that applies the files of one read, or that may.
type use struct {
	*read
	scope
	// applier is nil if what the block does with the files is not known.
	*applier
	// address is that of the block in the root module. It may have unknown parts.
	address string
	place   hcl.Range
	// resource is the applier's block.
	resource *block
	// namespaceOverride is nil unless the resource sets a namespace.
	namespaceOverride *value
	// problem says why the configuration could not be evaluated.
	problem string
	// field is set if this is no block, but an expression that reads that field of the manifest.
	field fieldpath.Path
}

// isDoubtful reports whether a person may know that the use applies no file that it matches.
func (u use) isDoubtful() bool { return u.applier == nil || u.kind != inline && u.mayBeAnyPath() }

func (u use) rendersTemplate() bool { return u.variables != nil && !u.mayBeAnyPath() }

// unknownUse is for a manifest in a configuration that was not seen to reach any resource.
func unknownUse(path string, at hcl.Range) use {
	in := (&root{project: &project{}, dir: filepath.Dir(path)}).instantiate(newModule(filepath.Dir(path)))
	at.Filename = path
	return use{read: &read{kind: inline}, scope: scope{instance: in}, applier: &applier{}, place: at}
}

// mayBeAnyPath is also true of an unknown path from the module's folder, which may lead out of it.
func (u use) mayBeAnyPath() bool {
	pattern := cleanPattern(u.pattern)
	return anyPath.MatchString(pattern) || pattern == path.Join(u.valueOf("path.module").single(), wildcard)
}

// location returns the pattern of the absolute paths that the use holds, or "".
func (u use) location() string {
	pattern := cleanPattern(u.pattern)
	startIsUnknown := strings.HasPrefix(strings.TrimLeft(u.pattern, "/"), unknownStart)
	if u.mayBeAnyPath() {
		anyWithExtension := pattern[strings.LastIndex(pattern, wildcard):]
		switch {
		case u.applier != nil && u.root.isLibrary:
			return locate(u.root.dir, anyWithExtension, true)
		case u.applier != nil, startIsUnknown && u.kind != mentioned && anyWithExtension != wildcard:
			return anyWithExtension
		case startIsUnknown:
			return "" // Most values that other blocks are given are unknown, and few of them are manifests.
		}
	}
	location := locate(u.root.dir, pattern, !startIsUnknown)
	isInRepository := slices.ContainsFunc(u.root.Tops, func(top string) bool {
		return workspace.IsBelow(filepath.FromSlash(location), top)
	})
	if u.kind == mentioned && !isInRepository && (!startIsUnknown || !hasWholeName.MatchString(pattern)) {
		return "" // It is a string such as "/", or "${var.name}-nodes".
	}
	return location
}

// hasWholeName matches a pattern with a step that is known.
var hasWholeName = regexp.MustCompile("/[^/" + wildcard + "]+(?:/|$)")

// uses returns those of a module and of the modules that it calls.
func (in *instance) uses() []use {
	var uses []use
	for _, path := range slices.Sorted(maps.Keys(in.unreadable)) {
		uses = append(uses, in.usesOfUnreadable(path)...)
	}
	for _, b := range in.blocksOf() {
		if a := applierOf(b); a != nil {
			uses = append(uses, in.usesOfApplier(b, a)...)
		}
		if in.mayApply(b) {
			uses = append(uses, in.usesOfOther(b)...)
		}
		for _, child := range in.called(b) {
			uses = append(uses, child.uses()...)
		}
	}
	if in.parent == nil && in.root.isExhausted() {
		uses = append(uses, in.useOfAnyFile(in.dir, "is too large to evaluate"))
	}
	return uses
}

func (in *instance) useOfAnyFile(path, problem string) use {
	return use{
		read: &read{pattern: wildcard}, scope: scope{instance: in}, applier: &applier{},
		place: hcl.Range{Filename: path}, problem: problem,
	}
}

// usesOfUnreadable takes a file that does not parse for a script that mentions paths.
func (in *instance) usesOfUnreadable(path string) []use {
	anyFile := in.useOfAnyFile(path, "cannot be parsed: "+strings.TrimPrefix(in.unreadable[path].Error(), path+":"))
	source := readText(path)
	if source == "" || applierName.MatchString(source) {
		return []use{anyFile}
	}
	var uses []use
	for _, r := range mentionsIn(source) {
		uses = append(uses, use{read: r, scope: anyFile.scope, place: anyFile.place, problem: anyFile.problem})
	}
	return uses
}

func (in *instance) usesOfApplier(b *block, a *applier) []use {
	var uses []use
	for _, r := range in.repetitions(b) {
		manifest := r.argument(b, a.manifest)
		if manifest == nil {
			manifest = r.allArguments(b)
		}
		for _, source := range manifest.everyRead() {
			// A path in a manifest is text for the cluster.
			if source.kind != mentioned {
				uses = append(uses, use{
					read: source, scope: r.scope, applier: a, address: in.address + b.address + r.suffix,
					place: b.place, resource: b, namespaceOverride: r.argument(b, a.namespace),
				})
			}
		}
	}
	return uses
}

func (in *instance) usesOfOther(b *block) []use {
	var uses []use
	for _, r := range in.repetitions(b) {
		for _, source := range in.root.withScripts(r.allArguments(b).everyRead()) {
			uses = append(uses, use{
				read: source, scope: r.scope, address: in.address + b.address + r.suffix, place: b.place,
			})
		}
	}
	return uses
}
