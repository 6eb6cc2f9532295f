package terraform

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// Limits on one value. Past them it is known less exactly, which only holds back more files.
const (
	maxTexts      = 1000
	maxTextLength = 4096
	maxItems      = 20_000
)

// value is all that an expression may evaluate to, as far as that matters for finding files.
// A condition is never decided: its value is that of both branches.
type value struct {
	// texts are the strings that it may be. They may hold a [wildcard].
	texts []string
	// items are the elements that it may have.
	items []item
	// reads are the files whose content is in the value itself, apart from those of its items.
	reads []*read
	// hasFields is set for an unknown object whose items are certain all the same.
	hasFields bool
	// isObject is set for a Kubernetes object, which encloses what its items have read.
	isObject bool
	// isChoice is set if the items are those of several values.
	isChoice bool

	// allReads remembers the answer of [value.everyRead].
	allReads     []*read
	hasCollected bool
}

// item is evaluated only when it is asked for, as Terraform does with a module's outputs.
type item struct {
	key   string
	value func() *value
}

// read is a reading of the files that match a pattern, or a manifest in the configuration.
type read struct {
	// pattern is relative to the root module, or absolute. It may hold a [wildcard].
	pattern string
	// variables is set for a template.
	variables *value
	kind      readKind
	// at and writtenIn say where an inline manifest stands.
	at        hcl.Range
	writtenIn *scope
	share     share
	// variants remembers the answers of [read.as].
	variants *[altered + 1]*read
}

// share is how much of a value is the content that was read.
type share int

const (
	whole share = iota
	// enclosed is a part of another manifest, such as a ConfigMap.
	enclosed
	// altered has been merged with something, or has had text replaced.
	altered
)

// as returns the read with another share. What is enclosed stays so.
func (r *read) as(s share) *read {
	if r.share == s || r.share == enclosed || r.kind == mentioned {
		return r
	}
	if r.variants == nil {
		r.variants = new([altered + 1]*read)
	}
	if r.variants[s] == nil {
		variant := *r
		variant.share, r.variants[s] = s, &variant
	}
	return r.variants[s]
}

func allAs(s share, reads []*read) []*read {
	result := make([]*read, len(reads))
	for i, r := range reads {
		result[i] = r.as(s)
	}
	return result
}

type readKind int

const (
	readAsText readKind = iota
	// built is for the folder of a kustomization, and covers all that goes into its build.
	built
	// mentioned is for a string that may be a path. It covers all that is in a folder, and its builds.
	mentioned
	// inline is for an object or a heredoc. It has no pattern.
	inline
)

func text(texts ...string) *value { return &value{texts: texts} }

// unknown may be anything, and holds the content of whatever its sources do.
func unknown(sources ...*value) *value {
	v := text(wildcard)
	for _, source := range sources {
		v.reads = append(v.reads, source.everyRead()...)
	}
	v.reads = distinct(v.reads)
	return v
}

// computedFrom is an unknown value that may also contain the strings of its sources.
func computedFrom(sources ...*value) *value {
	v := unknown(sources...)
	v.reads = append(v.reads, mentions(sources...)...)
	return v
}

func known(v *value) func() *value { return func() *value { return v } }

// lazy computes a value once. One that depends on itself is unknown.
func lazy(compute func() *value) func() *value {
	var result *value
	return func() *value {
		if result == nil {
			result = unknown()
			result = compute()
		}
		return result
	}
}

// either may be any of some values.
func either(values ...*value) *value {
	values = distinct(values)
	if len(values) == 1 {
		return values[0]
	}
	result := &value{isChoice: true}
	for _, v := range values {
		result.texts = append(result.texts, v.texts...)
		result.items = append(result.items, v.items...)
		result.reads = append(result.reads, v.reads...)
		result.isObject = result.isObject || v.isObject
	}
	if len(result.items) > maxItems {
		return computedFrom(values...)
	}
	result.texts, result.reads = limited(result.texts), distinct(result.reads)
	return result
}

// concatenated joins each text that a value may be to each that the next may be.
func concatenated(parts ...*value) *value {
	texts, reads := []string{""}, unknown(parts...).reads
	for _, part := range parts {
		var longer []string
		for _, head := range texts {
			for _, tail := range part.strings() {
				longer = append(longer, head+tail)
			}
		}
		texts = limited(longer)
		if !slices.Contains(longer, texts[0]) {
			reads = append(reads, mentions(text(longer...))...) // They were cut short.
		}
	}
	return &value{texts: texts, reads: reads}
}

// limited replaces too many texts, or too long a one, by their common beginning and a wildcard.
func limited(texts []string) []string {
	texts = distinct(texts)
	if len(texts) <= maxTexts && !slices.ContainsFunc(texts, func(s string) bool { return len(s) > maxTextLength }) {
		return texts
	}
	common := texts[0][:min(len(texts[0]), maxTextLength/2)]
	for _, s := range texts {
		for !strings.HasPrefix(s, common) {
			common = common[:len(common)-1]
		}
	}
	return []string{strings.ToValidUTF8(common, "") + wildcard}
}

func distinct[T comparable](list []T) []T {
	isSeen := map[T]bool{}
	var result []T
	for _, element := range list {
		if !isSeen[element] {
			isSeen[element] = true
			result = append(result, element)
		}
	}
	return result
}

// strings is for a value that is used as a string, and always returns one at least.
func (v *value) strings() []string {
	if len(v.texts) == 0 {
		return []string{wildcard}
	}
	return v.texts
}

// single returns the string that a value is, or a wildcard if it may be several.
func (v *value) single() string {
	if len(v.texts) != 1 {
		return wildcard
	}
	return v.texts[0]
}

func (v *value) isEmpty() bool { return len(v.items) == 0 && strings.Join(v.texts, "") == "" }

// isOpen reports whether the value may have elements besides its items.
func (v *value) isOpen() bool { return slices.Contains(v.texts, wildcard) }

// elements returns the items, and one more that stands for the unknown ones.
func (v *value) elements() []item {
	if !v.isOpen() {
		return v.items
	}
	rest := &value{texts: []string{wildcard}, reads: v.reads}
	return append(slices.Clip(v.items), item{wildcard, known(rest)})
}

// index returns the elements under any of some keys.
func (v *value) index(keys ...string) *value {
	var found []*value
	for _, it := range v.items {
		mayBe := func(key string) bool { return key == it.key || !isExact(key) || !isExact(it.key) }
		if slices.ContainsFunc(keys, mayBe) {
			found = append(found, it.value())
		}
	}
	isField := v.hasFields && len(found) > 0 && len(keys) == 1 && isExact(keys[0])
	if v.isOpen() && !isField {
		found = append(found, &value{texts: []string{wildcard}, reads: v.reads})
	}
	return either(found...)
}

// everyRead returns the files whose content is anywhere in the value.
func (v *value) everyRead() []*read {
	if !v.hasCollected {
		v.hasCollected = true
		all := slices.Clone(v.reads)
		for _, it := range v.items {
			reads := it.value().everyRead()
			if v.isObject {
				reads = allAs(enclosed, reads)
			}
			all = append(all, reads...)
		}
		v.allReads = distinct(all)
	}
	return v.allReads
}

// listOf makes a list whose order is not known.
func listOf(items []item) *value {
	list := &value{}
	for _, it := range items {
		list.items = append(list.items, item{wildcard, it.value})
	}
	return list
}

// setOf makes a set, in which each string is its own key.
func setOf(items []item) *value {
	set := &value{}
	for _, it := range items {
		v := it.value()
		if len(v.texts) <= 1 || len(v.items) > 0 {
			set.items = append(set.items, item{v.single(), it.value})
			continue
		}
		for _, s := range v.texts {
			set.items = append(set.items, item{s, known(&value{texts: []string{s}, reads: v.reads})})
		}
	}
	return set
}
