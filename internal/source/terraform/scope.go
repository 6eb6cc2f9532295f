package terraform

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// maxSteps is how many expressions and module calls are evaluated for one root module.
const maxSteps = 2_000_000

// root is a module that Terraform is run in.
type root struct {
	*project
	dir   string
	steps int
	// isLibrary is set for an uncalled module in a folder of modules. Its callers are elsewhere, and
	// are taken to give it files of their own.
	isLibrary bool
	// isRendering holds the paths of the templates that are being evaluated.
	isRendering map[string]bool
}

func (r *root) isExhausted() bool { return r.steps > maxSteps }

// instance is a module with the values that one call gives its variables.
type instance struct {
	*module
	root   *root
	parent *instance
	// address is "module.a.", and empty for the root module.
	address string
	// inputs returns what the caller or the variable files set a variable to.
	inputs func(name string) []*value

	values   map[string]func() *value
	children map[*block][]*instance
}

// scope is where an expression stands.
type scope struct {
	*instance
	// names holds each, count, and the variables of for expressions and of templates.
	names map[string]*value
}

func (s scope) with(name string, v *value) scope {
	names := map[string]*value{}
	maps.Copy(names, s.names)
	names[name] = v
	return scope{s.instance, names}
}

// inTemplate returns the scope of a template with some variables.
func (s scope) inTemplate(variables *value) scope {
	names := map[string]*value{}
	for _, it := range variables.items {
		names[it.key] = variables.index(it.key)
	}
	return scope{s.instance, names}
}

// argument returns nil if a block does not set it.
func (s scope) argument(b *block, name string) *value {
	if len(b.arguments[name]) == 0 {
		return nil
	}
	return either(s.evalAll(b.arguments[name])...)
}

func (s scope) evalAll(exprs []hcl.Expression) []*value {
	values := make([]*value, len(exprs))
	for i, expr := range exprs {
		values[i] = s.eval(expr)
	}
	return values
}

// repetition is one of the things that for_each or count makes of a block.
type repetition struct {
	scope
	key string
	// suffix is the end of its address, such as ["a"].
	suffix string
}

func isRepeated(b *block) bool { return b.arguments["for_each"] != nil || b.arguments["count"] != nil }

func (in *instance) repetitions(b *block) []repetition {
	s := scope{instance: in}
	if forEach := s.argument(b, "for_each"); forEach != nil {
		var all []repetition
		for _, it := range forEach.elements() {
			each := &value{items: []item{{"key", known(text(it.key))}, {"value", it.value}}}
			// A key of a set may be the content of a file.
			if !isExact(it.key) {
				each.items[0].value = lazy(func() *value {
					return &value{texts: []string{it.key}, reads: it.value().reads}
				})
			}
			all = append(all, repetition{s.with("each", each), it.key, `["` + keyEscaper.Replace(it.key) + `"]`})
		}
		return all
	}
	if count := s.argument(b, "count"); count != nil {
		var all []repetition
		for _, index := range indexesBelow(count) {
			count := &value{items: []item{{"index", known(text(index))}}}
			all = append(all, repetition{s.with("count", count), index, "[" + index + "]"})
		}
		return all
	}
	return []repetition{{scope: s}}
}

var keyEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "${", "$${", "%{", "%%{")

// indexesBelow returns one index at least, since a resource that is switched off may be on elsewhere.
func indexesBelow(count *value) []string {
	most := 1
	for _, s := range count.strings() {
		n, err := strconv.Atoi(s)
		if err != nil || n > maxTexts {
			return []string{wildcard}
		}
		most = max(most, n)
	}
	indexes := make([]string, most)
	for i := range indexes {
		indexes[i] = strconv.Itoa(i)
	}
	return indexes
}

// resolve looks up the names at the beginning of a reference, and returns how many it used.
func (s scope) resolve(names []string) (v *value, used int) {
	if v := s.names[names[0]]; v != nil {
		return v, 1
	}
	used = 2
	if names[0] == "data" {
		used = 3
	}
	if len(names) < used {
		return unknown(), len(names)
	}
	address := strings.Join(names[:used], ".")
	if s.values[address] == nil {
		s.values[address] = lazy(func() *value { return s.valueOf(address) })
	}
	return s.values[address](), used
}

func (in *instance) valueOf(address string) *value {
	s := scope{instance: in}
	switch address {
	case "path.root":
		return text(".")
	case "path.cwd":
		return unknown() // With -chdir it is not the root module's folder.
	case "path.module":
		if relative, err := filepath.Rel(in.root.dir, in.dir); err == nil {
			return text(filepath.ToSlash(relative))
		}
	}
	if name, isLocal := strings.CutPrefix(address, "local."); isLocal && in.locals[name] != nil {
		return either(s.evalAll(in.locals[name])...)
	}
	b := in.blocks[address]
	switch {
	case b == nil:
		return unknown()
	case b.kind == "variable":
		return in.variable(b)
	}
	all := &value{}
	for i, r := range in.repetitions(b) {
		all.items = append(all.items, item{r.key, lazy(func() *value { return r.attributes(b, i) })})
	}
	if !isRepeated(b) {
		return all.items[0].value()
	}
	return all
}

// variable gives a root module's default besides what the variable files say, as they may not be used.
func (in *instance) variable(b *block) *value {
	values := in.inputs(b.labels[0])
	fallback := scope{instance: in}.argument(b, "default")
	isSet := slices.ContainsFunc(values, func(v *value) bool { return !v.isEmpty() })
	switch {
	case in.parent == nil && len(values) == 0 && (fallback == nil || fallback.isEmpty()):
		return unknown() // It is given on the command line, if at all.
	case fallback != nil && (in.parent == nil || !isSet):
		values = append(values, fallback)
	}
	for _, constraint := range b.arguments["type"] {
		for i, v := range values {
			values[i] = scope{instance: in}.typed(v, constraint)
		}
	}
	return either(values...)
}

// attributes gives the value of a module call, a data source or a resource.
func (r repetition) attributes(b *block, index int) *value {
	result := &value{}
	switch {
	case b.kind == "data":
		return r.dataSource(b)
	case b.kind == "resource":
		// What a harmless resource computes holds no file, or a release's namespace would hold its values.
		result = unknown()
		if r.mayApply(b) {
			result = r.allArguments(b)
		}
		result.hasFields = true
		for name := range b.arguments {
			result.items = append(result.items, item{name, lazy(func() *value { return r.argument(b, name) })})
		}
	case index < len(r.called(b)):
		child := r.called(b)[index]
		for _, output := range child.blocksOf("output") {
			compute := func() *value { return either(scope{instance: child}.evalAll(output.arguments["value"])...) }
			result.items = append(result.items, item{output.labels[0], lazy(compute)})
		}
	default:
		return r.allArguments(b)
	}
	return result
}

// metaArguments are for Terraform itself, or for people.
var metaArguments = []string{"depends_on", "for_each", "count", "description", "version"}

// allArguments is an unknown value with all that a block is given.
func (s scope) allArguments(b *block) *value {
	var values []*value
	for _, name := range slices.Sorted(maps.Keys(b.arguments)) {
		if !slices.Contains(metaArguments, name) {
			values = append(values, s.argument(b, name))
		}
	}
	return computedFrom(values...)
}

// called returns an instance for each repetition of a call of a local module, and none for any other block.
func (in *instance) called(call *block) []*instance {
	if children, isKnown := in.children[call]; isKnown || call.kind != "module" {
		return children
	}
	in.children[call] = nil
	dir := in.sourceOf(call)
	for caller := in; caller != nil; caller = caller.parent {
		if dir == "" || dir == caller.dir || in.root.isExhausted() {
			return nil
		}
	}
	for _, r := range in.repetitions(call) {
		child := in.root.instantiate(in.root.module(dir))
		child.inputs = func(name string) []*value { return r.evalAll(call.arguments[name]) }
		child.parent, child.address = in, in.address+call.address+r.suffix+"."
		in.children[call] = append(in.children[call], child)
	}
	return in.children[call]
}

// instanceSteps is what a module's instance costs, beside an expression.
const instanceSteps = 20

func (r *root) instantiate(m *module) *instance {
	r.steps += instanceSteps
	return &instance{module: m, root: r, values: map[string]func() *value{}, children: map[*block][]*instance{}}
}
