package clusterclass

import (
	"cmp"
	"slices"
	"strings"
)

// index finds objects by a name and a namespace, in the order in which they were added. Without a
// namespace, or with a variable in it, an object may be applied in any. The zero value is ready to use.
type index struct {
	byName map[string][]*libraryObject
	// byPlace is by name and namespace, with "" for any.
	byPlace map[[2]string][]*libraryObject
}

func certain(namespace string) string {
	if strings.Contains(namespace, "${") {
		return ""
	}
	return namespace
}

func (x *index) add(name, namespace string, o libraryObject) {
	if x.byName == nil {
		x.byName, x.byPlace = map[string][]*libraryObject{}, map[[2]string][]*libraryObject{}
	}
	o.number = len(x.byName[name])
	place := [2]string{name, certain(namespace)}
	x.byName[name], x.byPlace[place] = append(x.byName[name], &o), append(x.byPlace[place], &o)
}

// find returns the objects that may be in a namespace.
func (x *index) find(name, namespace string) []*libraryObject {
	if certain(namespace) == "" {
		return x.byName[name]
	}
	found := slices.Concat(x.byPlace[[2]string{name, namespace}], x.byPlace[[2]string{name, ""}])
	slices.SortFunc(found, func(a, b *libraryObject) int { return cmp.Compare(a.number, b.number) })
	return found
}
