package yamledit

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// MaxAliasNodes is how many nodes a document's aliases may expand to.
const MaxAliasNodes = 200_000

const maxAliasBytes = 16 << 20

var errAliases = fmt.Errorf("%w: aliases expand to more than %d nodes or %d MiB",
	ErrLimit, MaxAliasNodes, maxAliasBytes>>20)

// yaml11Booleans are strings in YAML 1.2, but not to kubectl.
var yaml11Booleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

// IsString reports whether text without quotes is a string to every YAML reader.
func IsString(text string) bool {
	_, isBoolean := yaml11Booleans[text]
	return !isBoolean && Plain(text).ShortTag() == strTag
}

// Decode returns a node's value as kubectl reads it: JSON's types, with whole numbers as int64.
func Decode(n *yaml.Node) (any, error) { return DecodeWith(n, Scalar) }

// DecodeWith is [Decode] with the reading of scalars, keys too, left to the caller.
func DecodeWith(n *yaml.Node, scalar func(*yaml.Node) any) (any, error) {
	d := &decoder{scalar: scalar}
	value := d.decode(n, 0, false)
	return value, d.err
}

type decoder struct {
	scalar  func(*yaml.Node) any
	aliased int
	err     error
}

func (d *decoder) decode(n *yaml.Node, depth int, viaAlias bool) any {
	if viaAlias {
		d.aliased++
	}
	if d.aliased > MaxAliasNodes || depth > 2*MaxDepth {
		d.err = errAliases
	}
	if d.err != nil {
		return nil
	}
	switch n.Kind {
	case yaml.AliasNode:
		return d.decode(n.Alias, depth+1, true)
	case yaml.SequenceNode:
		items := make([]any, len(n.Content))
		for i, item := range n.Content {
			items[i] = d.decode(item, depth+1, viaAlias)
		}
		return items
	case yaml.MappingNode:
		fields := make(map[string]any, len(n.Content)/2)
		for key, value := range Entries(n) {
			if key.Tag == mergeTag {
				for _, source := range slices.Backward(mergeSources(value)) {
					merged, _ := d.decode(source, depth+1, viaAlias).(map[string]any)
					maps.Copy(fields, merged)
				}
				continue
			}
			decoded := d.decode(key, depth+1, viaAlias)
			name, ok := decoded.(string)
			if !ok {
				name = fmt.Sprint(decoded)
			}
			fields[name] = d.decode(value, depth+1, viaAlias)
		}
		return fields
	}
	return d.scalar(n)
}

func mergeSources(value *yaml.Node) []*yaml.Node {
	if value.Kind == yaml.SequenceNode {
		return value.Content
	}
	return []*yaml.Node{value}
}

// Scalar returns a scalar's value as kubectl reads it, which is by YAML 1.1.
func Scalar(n *yaml.Node) any {
	tag := n.Tag
	if tag == "" {
		tag = n.ShortTag()
	}
	switch tag {
	case strTag:
		if n.Style == 0 && len(n.Value) <= len("yes") {
			if boolean, ok := yaml11Booleans[n.Value]; ok {
				return boolean
			}
		}
	case nullTag:
		return nil
	case boolTag:
		return n.Value == "true" || n.Value == "True" || n.Value == "TRUE"
	case intTag, floatTag:
		whole, err := strconv.ParseInt(n.Value, 10, 64)
		if isDecimal := err == nil && strconv.FormatInt(whole, 10) == n.Value; isDecimal && tag == intTag {
			return whole
		}
		if tag == intTag && n.Decode(&whole) == nil {
			return whole
		}
		var number float64
		if n.Decode(&number) != nil || math.IsInf(number, 0) || math.IsNaN(number) {
			break
		}
		whole = int64(number)
		if float64(whole) == number {
			return whole
		}
		return number
	case "!!binary":
		var text string
		if n.Decode(&text) == nil {
			return text
		}
	}
	return n.Value
}

// Encode makes nodes of a value such as [Decode] returns. Keys are sorted.
func Encode(value any) *yaml.Node {
	switch value := value.(type) {
	case nil:
		return Plain("null")
	case string:
		n := String(value)
		if strings.Contains(strings.TrimRight(value, "\n"), "\n") {
			n.Style = yaml.LiteralStyle
		}
		return n
	case []any:
		list := Sequence()
		for _, item := range value {
			list.Content = append(list.Content, Encode(item))
		}
		return list
	case map[string]any:
		mapping := Mapping()
		for _, key := range slices.Sorted(maps.Keys(value)) {
			mapping.Content = append(mapping.Content, String(key), Encode(value[key]))
		}
		return mapping
	}
	return Plain(fmt.Sprint(value))
}
