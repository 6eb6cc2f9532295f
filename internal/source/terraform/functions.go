package terraform

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// call follows the functions that read files, or that commonly carry paths. The result of any other
// is unknown, and holds what its arguments do.
func (s scope) call(e *hclsyntax.FunctionCallExpr) *value {
	args := s.evalNative(e.Args)
	name := strings.TrimPrefix(e.Name, "core::")
	switch {
	case name == "get_terragrunt_dir":
		return s.root.terragruntDir()
	case len(args) == 0:
		return unknown()
	case e.ExpandFinal:
		args[len(args)-1] = args[len(args)-1].index(wildcard)
	}
	if alters(name) {
		for i, arg := range args {
			changed := *arg
			changed.reads, changed.hasCollected = allAs(altered, arg.reads), false
			args[i] = &changed
		}
	}
	if !e.ExpandFinal || name == "merge" || name == "concat" || name == "setunion" {
		for _, follow := range []func(string, []*value) *value{s.fileFunction, collectionFunction, stringFunction} {
			if result := follow(name, args); result != nil {
				return result
			}
		}
	}
	// A dot alone is more often a separator than a folder.
	return computedFrom(slices.DeleteFunc(args, func(v *value) bool { return v.single() == "." })...)
}

// alters reports whether a function changes a manifest that it is given.
func alters(name string) bool { return strings.Contains(name, "merge") || name == "replace" }

// argumentAt lets a call with too few arguments pass, which Terraform would refuse.
func argumentAt(args []*value, i int) *value {
	if i >= len(args) {
		return &value{}
	}
	return args[i]
}

func (s scope) fileFunction(name string, args []*value) *value {
	switch name {
	case "file", "filebase64":
		return contentOf(args[0], readAsText)
	case "templatefile":
		return s.rendered(contentOf(args[0], readAsText), argumentAt(args, 1))
	case "templatestring":
		return s.rendered(args[0], argumentAt(args, 1))
	case "fileset":
		return s.root.fileSet(args[0], argumentAt(args, 1))
	case "pathexpand":
		return mapTexts(args[0], func(p string) string { return strings.Replace(p, "~", wildcard, 1) })
	case "find_in_parent_folders":
		return concatenated(text(wildcard+"/"), args[0])
	case "abspath":
		return mapTexts(args[0], func(p string) string {
			if filepath.IsAbs(p) || strings.HasPrefix(p, wildcard) {
				return p
			}
			return path.Join(filepath.ToSlash(s.root.dir), p)
		})
	case "yamldecode", "jsondecode", "provider::kubernetes::manifest_decode":
		return decoded(args[0])
	case "provider::kubernetes::manifest_decode_multi":
		return &value{items: []item{{wildcard, known(decoded(args[0]))}}}
	}
	return nil
}

// contentOf reads each path that a value may be.
func contentOf(paths *value, kind readKind) *value {
	content := unknown()
	for _, pattern := range paths.strings() {
		content.reads = append(content.reads, &read{pattern: pattern, kind: kind})
	}
	return content
}

// rendered treats content as a template, which may read more files.
func (s scope) rendered(template, variables *value) *value {
	result := computedFrom(variables, text(template.texts...))
	result.reads = allAs(enclosed, result.reads)
	for _, r := range template.everyRead() {
		filled := *r
		filled.variables, filled.variants = variables, nil
		result.reads = append(result.reads, &filled)
		if r.kind != readAsText {
			continue
		}
		for _, path := range s.root.filesOf(r.pattern) {
			result.reads = append(result.reads, s.readsOfTemplate(path, variables)...)
		}
	}
	return result
}

var readsFile = regexp.MustCompile(`file\w*\s*\(`)

func (s scope) readsOfTemplate(path string, variables *value) []*read {
	source, isRead := s.root.templates[path]
	if !isRead {
		if workspace.Glimpse(path, readsFile.Match) {
			source = readText(path)
		}
		s.root.templates[path] = source
	}
	if source == "" || s.root.isRendering[path] {
		return nil
	}
	s.root.isRendering[path] = true
	defer delete(s.root.isRendering, path)
	return s.inTemplate(variables).template(source).everyRead()
}

// decoded is a document, of which only the fields that name an object are told apart.
func decoded(content *value) *value {
	field := func(key, part string) item { return item{key, known(text(part))} }
	document, metadata, apiVersion := computedFrom(content), computedFrom(content), unknown(content)
	document.hasFields, metadata.hasFields, apiVersion.texts = true, true, []string{objectAPIVersion}
	metadata.items = []item{field("name", objectName), field("namespace", objectNamespace)}
	document.items = []item{{"apiVersion", known(apiVersion)}, field("kind", objectKind), {"metadata", known(metadata)}}
	return document
}

// fileSet looks at the disk if the folder and the pattern are both known.
func (r *root) fileSet(dirs, patterns *value) *value {
	set := &value{}
	for _, dir := range dirs.strings() {
		for _, pattern := range patterns.strings() {
			for _, name := range r.glob(dir, pattern) {
				set.items = append(set.items, item{name, known(text(name))})
			}
		}
	}
	return set
}

func (r *root) glob(dir, pattern string) []string {
	anyMatch := []string{globSyntax.ReplaceAllString(pattern, wildcard)}
	if !isExact(dir + pattern) {
		return anyMatch
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(r.dir, dir)
	}
	base, rest := doublestar.SplitPattern(path.Clean(pattern))
	if !filepath.IsAbs(base) {
		dir = filepath.Join(dir, base)
	} else {
		dir = base
	}
	names, err := doublestar.Glob(os.DirFS(dir), rest, doublestar.WithFilesOnly())
	if err != nil || len(names) > maxItems {
		return anyMatch
	}
	slices.Sort(names)
	for i := range names {
		names[i] = path.Join(base, names[i])
	}
	return names
}

func collectionFunction(name string, args []*value) *value {
	switch name {
	case "tomap", "tostring", "sensitive", "nonsensitive":
		return args[0]
	case "try", "coalesce", "coalescelist", "merge":
		return either(args...)
	case "toset", "setunion":
		return setOf(either(args...).elements())
	case "setsubtract", "setintersection":
		return setOf(args[0].elements())
	case "concat":
		return listOf(either(args...).elements())
	case "tolist", "values", "sort", "distinct", "compact", "reverse", "slice":
		return listOf(args[0].elements())
	case "flatten":
		return listOf(flattened(args[0], map[*value]bool{}))
	case "keys":
		var keys []item
		for _, it := range args[0].elements() {
			keys = append(keys, item{wildcard, known(text(it.key))})
		}
		return &value{items: keys}
	case "lookup":
		return either(args[0].index(argumentAt(args, 1).strings()...), argumentAt(args, 2))
	case "element", "one":
		if found := args[0].index(argumentAt(args, 1).strings()...); len(found.texts)+len(found.items) > 0 {
			return found
		}
		return args[0].index(wildcard) // An index wraps around.
	case "length":
		if n, isKnown := args[0].length(); isKnown {
			return text(strconv.Itoa(n))
		}
		return unknown()
	}
	return nil
}

// flattened unpacks the lists and sets in a list, each only once.
func flattened(list *value, isSeen map[*value]bool) []item {
	var items []item
	for _, it := range list.elements() {
		v := it.value()
		isList := len(v.items) > 0 && len(v.texts) == 0 && !slices.ContainsFunc(v.items, isField)
		switch {
		case isSeen[v]:
		case isList:
			isSeen[v] = true
			items = append(items, flattened(v, isSeen)...)
		default:
			items = append(items, it)
		}
	}
	return items
}

// isField reports whether an item is surely neither of a list nor of a set.
func isField(it item) bool {
	_, err := strconv.Atoi(it.key)
	return err != nil && isExact(it.key) && it.value().single() != it.key
}

func stringFunction(name string, args []*value) *value {
	second, third := argumentAt(args, 1).single(), argumentAt(args, 2).single()
	exactly := func(change func(string) string) *value {
		return mapTexts(args[0], func(s string) string {
			if !isExact(s) {
				return wildcard
			}
			return change(s)
		})
	}
	switch {
	case name == "format":
		return formatted(args[0].single(), args[1:])
	case name == "formatlist":
		return formattedList(args[0].single(), args[1:])
	case name == "join":
		return joined(args[0], argumentAt(args, 1))
	case name == "trimspace", name == "chomp":
		return mapTexts(args[0], strings.TrimSpace)
	case name == "dirname":
		return exactly(path.Dir)
	case name == "basename":
		return exactly(path.Base)
	case name == "lower":
		return exactly(strings.ToLower)
	case name == "trimsuffix" && isExact(second):
		return exactly(func(s string) string { return strings.TrimSuffix(s, second) })
	case name == "trimprefix" && isExact(second):
		return exactly(func(s string) string { return strings.TrimPrefix(s, second) })
	case name == "replace" && isExact(second+third) && (second == "/" || !strings.HasPrefix(second, "/")):
		return exactly(func(s string) string { return strings.ReplaceAll(s, second, third) })
	}
	return nil
}

func mapTexts(v *value, change func(string) string) *value {
	result := &value{reads: v.everyRead()}
	for _, s := range v.strings() {
		result.texts = append(result.texts, change(s))
	}
	result.texts = limited(result.texts)
	return result
}

var plainVerb = regexp.MustCompile(`%[svd]`)

func formatted(format string, args []*value) *value {
	literals := plainVerb.Split(format, -1)
	if len(literals) != len(args)+1 || strings.Contains(strings.Join(literals, ""), "%") || !isExact(format) {
		return nil
	}
	parts := []*value{text(literals[0])}
	for i, arg := range args {
		parts = append(parts, arg, text(literals[i+1]))
	}
	return concatenated(parts...)
}

func formattedList(format string, args []*value) *value {
	elements := make([]*value, len(args))
	for i, arg := range args {
		elements[i] = either(text(arg.texts...), arg.index(wildcard), &value{reads: arg.reads})
	}
	element := formatted(format, elements)
	if element == nil {
		return nil
	}
	return &value{items: []item{{wildcard, known(element)}}}
}

func joined(separator, list *value) *value {
	if _, isOrdered := list.length(); !isOrdered {
		return nil
	}
	var parts []*value
	for i, it := range list.items {
		if i > 0 {
			parts = append(parts, separator)
		}
		parts = append(parts, it.value())
	}
	return concatenated(parts...)
}
