package patching

import (
	"maps"
	"slices"
	"text/template/parse"

	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
)

// usage is what a template's text says about the variables that it reads. It goes by names alone,
// and so errs towards too many.
type usage struct {
	// names holds the fields that it mentions, and the strings, which may be keys. It is sorted.
	names []string
	// whole holds the names at which a chain ends, other than in an if: all below them may be read.
	whole map[string]bool
	// readsAll is set if it hands the root of its data to a function or a variable.
	readsAll  bool
	functions []string
	tests     []comparisonUse
}

// comparisonUse is an action that may compare variables with constants.
type comparisonUse struct {
	names []string
	// indirect is set if it reads the dot or a variable of the template's own, which may hold anything.
	indirect bool
	// keys are the last names of its chains, which may be keys of a map.
	keys    []string
	texts   []string
	numbers []int64
	// versions is set if it compares versions.
	versions bool
}

var (
	lookups     = []string{"index", "hasKey", "get"}
	comparisons = []string{
		"eq", "ne", "lt", "le", "gt", "ge", "contains", "hasPrefix", "hasSuffix", "has", "regexMatch", "semverCompare",
		"index", "hasKey", "get", "dig", "without", "omit", "pick",
	}
)

func usageOf(t *gotemplate.Template) usage {
	u := usage{whole: map[string]bool{}, readsAll: passesRoot(t.Trees[""])}
	for _, a := range t.Actions {
		if a.Pipe == nil {
			continue
		}
		found, functions := readPipe(a.Pipe)
		u.names = slices.Concat(u.names, found.names, found.texts)
		u.functions = append(u.functions, functions...)
		if a.Keyword != "if" || len(a.Pipe.Decl) > 0 {
			for _, name := range slices.Concat(found.keys, found.texts) {
				u.whole[name] = true
			}
		}
		if !slices.ContainsFunc(functions, func(name string) bool { return slices.Contains(comparisons, name) }) {
			found.texts, found.numbers = nil, nil
		}
		u.tests = append(u.tests, found)
	}
	u.names, u.functions = sortedSet(u.names), sortedSet(u.functions)
	return u
}

func readPipe(pipe *parse.PipeNode) (found comparisonUse, functions []string) {
	chain := func(names []string) {
		found.names = append(found.names, names...)
		found.keys = append(found.keys, names[max(0, len(names)-1):]...)
	}
	gotemplate.Walk(pipe, func(n parse.Node) {
		switch n := n.(type) {
		case *parse.FieldNode:
			chain(n.Ident)
		case *parse.ChainNode:
			chain(n.Field)
		case *parse.VariableNode:
			chain(n.Ident[1:])
			found.indirect = found.indirect || len(n.Ident) == 1 && n.Ident[0] != "$"
		case *parse.DotNode:
			found.indirect = true
		case *parse.StringNode:
			found.texts = append(found.texts, n.Text)
		case *parse.NumberNode:
			found.numbers = append(found.numbers, int64(n.Float64))
		case *parse.IdentifierNode:
			functions = append(functions, n.Ident)
			found.versions = found.versions || n.Ident == "semver" || n.Ident == "semverCompare"
		}
	})
	return found, functions
}

// passesRoot reports whether a template uses . or $ other than to look up a name that it spells out.
func passesRoot(tree *parse.Tree) bool {
	if tree == nil {
		return false
	}
	harmless := map[parse.Node]bool{}
	markDots := func(n parse.Node) { harmless[n] = harmless[n] || n.Type() == parse.NodeDot }
	passes := false
	gotemplate.Walk(tree.Root, func(n parse.Node) {
		switch n := n.(type) {
		case *parse.WithNode:
			gotemplate.Walk(n.List, markDots)
		case *parse.RangeNode:
			gotemplate.Walk(n.List, markDots)
		case *parse.CommandNode:
			isLookup := slices.Contains(lookups, gotemplate.Function(n))
			if isLookup && len(n.Args) > 2 && n.Args[2].Type() == parse.NodeString {
				harmless[n.Args[1]] = true
			}
		case *parse.DotNode:
			passes = passes || !harmless[n]
		case *parse.VariableNode:
			passes = passes || n.String() == "$" && !harmless[n]
		}
	})
	return passes
}

// reads returns the names among which are those of the variables that the template reads.
func (u usage) reads(all variables) []string {
	if !u.readsAll {
		return u.names
	}
	return sortedSet(slices.AppendSeq(slices.Collect(maps.Keys(all.base)), maps.Keys(all.changed)))
}

// joined returns the usage of two templates together.
func (u usage) joined(other usage) usage {
	whole := map[string]bool{}
	maps.Copy(whole, u.whole)
	maps.Copy(whole, other.whole)
	return usage{
		names:    sortedSet(slices.Concat(u.names, other.names)),
		whole:    whole,
		readsAll: u.readsAll || other.readsAll,
		tests:    slices.Concat(u.tests, other.tests),
	}
}

func (u usage) mentions(name string) bool {
	_, found := slices.BinarySearch(u.names, name)
	return found
}

// testsOf returns the tests that may be about the field of that name, as one.
func (u usage) testsOf(name string) comparisonUse {
	var all comparisonUse
	for _, t := range u.tests {
		at := slices.Index(t.names, name)
		if at >= 0 && at+1 < len(t.names) && !slices.Contains(t.keys, name) {
			all.keys = append(all.keys, t.names[at+1])
		}
		if at >= 0 || t.indirect || slices.Contains(t.texts, name) {
			all.texts = append(all.texts, t.texts...)
			all.numbers = append(all.numbers, t.numbers...)
			all.versions = all.versions || t.versions
		}
	}
	all.keys, all.texts = sortedSet(all.keys), sortedSet(all.texts)
	return all
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
