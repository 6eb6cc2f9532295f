package verify

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// SamplePrefix is part of every string that stands in for a variable.
const SamplePrefix = "sample-"

// Sample gives each ${VARIABLE} of an object a value of the type that its field wants.
type Sample struct {
	useDefaults bool
	number      string
	// values is by token.
	values map[string]string
	// emptied holds those of the values that were made empty on purpose.
	emptied map[string]string
}

// part is some nodes and their shape, which may be nil.
type part struct {
	root  *yaml.Node
	shape *crd.Shape
}

// Samples returns the sets of values to try an object with. The first keeps variables' defaults.
// The shape may be nil.
func Samples(root *yaml.Node, shape *crd.Shape) []*Sample { return samplesOf([]part{{root, shape}}) }

func samplesOf(parts []part) []*Sample {
	usual := newSample(parts, true, "3")
	for token := range usual.values {
		if placeholder.HasDefault(token) {
			return []*Sample{usual, newSample(parts, false, "5")}
		}
	}
	return []*Sample{usual}
}

func newSample(parts []part, useDefaults bool, number string) *Sample {
	s := &Sample{useDefaults: useDefaults, number: number, values: map[string]string{}}
	for _, p := range parts {
		s.choose(p.root, "", p.shape)
	}
	return s
}

var (
	stringMapShape = &crd.Shape{Form: crd.Map, Elem: &crd.Shape{Form: crd.String}}
	// selectorShape stands in for that of a label selector, which is opaque.
	selectorShape = &crd.Shape{Form: crd.Struct, Fields: map[string]*crd.Shape{"matchLabels": stringMapShape}}
)

func (s *Sample) choose(n *yaml.Node, key string, shape *crd.Shape) {
	if shape.IsSelector() {
		shape = selectorShape
	}
	for name, value := range yamledit.Entries(n) {
		s.choose(name, "", nil)
		s.choose(value, name.Value, shape.Field(name.Value))
	}
	for _, item := range yamledit.Items(n) {
		s.choose(item, key, shape.Field(fieldpath.Item))
	}
	for _, token := range placeholder.Tokens(n.Value) {
		// A variable that is also used as a string takes the more demanding type.
		text, isKnown := s.values[token]
		if !isKnown {
			text = SamplePrefix + strconv.Itoa(len(s.values))
		} else if !strings.HasPrefix(text, SamplePrefix) {
			continue
		}
		value := samplePart(shape, Seed{text, s.number})
		if token == n.Value {
			value = SampleValue(key, shape, Seed{text, s.number})
		}
		s.values[token] = placeholder.Evaluate(token, value, s.useDefaults)
	}
}

// Seed is what [SampleValue] makes a value from.
type Seed struct {
	// Text is for strings, and Number, a digit, for numbers, durations and times.
	Text, Number string
}

// SampleValue returns, as YAML, a value that a field accepts. The shape may be nil.
func SampleValue(key string, shape *crd.Shape, seed Seed) string {
	if shape == nil {
		return seed.Text
	}
	switch form := shape.Form; {
	case form == crd.Integer, form == crd.IntOrString:
		return seed.Number
	case form == crd.Boolean:
		return "true"
	case form == crd.Duration:
		return seed.Number + "m"
	case form == crd.Time:
		return "2027-04-0" + seed.Number + "T00:00:00Z"
	case form == crd.Bytes:
		return "c2FtcGxl"
	case form == crd.List && shape.Elem.Form == crd.String:
		return fmt.Sprintf("[%q]", seed.Text)
	case form == crd.List:
		return "[]"
	case form == crd.Map:
		return fmt.Sprintf("{%q: %s}", seed.Text, SampleValue("", shape.Elem, Seed{"x", seed.Number}))
	case form == crd.Struct:
		return "{}"
	case key == "token":
		return "sample.0123456789abcdef"
	case len(shape.Limits().Enum) > 0:
		return fmt.Sprint(shape.Limits().Enum[0].Object)
	}
	return seed.Text
}

// samplePart is [SampleValue] for a variable that is only a part of its field's value.
func samplePart(shape *crd.Shape, seed Seed) string {
	if shape != nil && slices.Contains([]crd.Form{crd.Integer, crd.IntOrString, crd.Duration}, shape.Form) {
		return seed.Number
	}
	return seed.Text
}

func (s *Sample) isMadeUp(value any) bool {
	text, _ := value.(string)
	number, isNumber := value.(int64)
	if isNumber && strconv.FormatInt(number, 10) == s.number {
		return slices.Contains(slices.Collect(maps.Values(s.values)), s.number)
	}
	return len(s.values) > 0 && strings.Contains(text, SamplePrefix)
}

// substitute keeps a token that stands for other text than a variable, or is in no object.
func (s *Sample) substitute(token string) string {
	value, known := s.values[token]
	if !known || !strings.HasPrefix(placeholder.Restore(token), "${") {
		return token
	}
	return value
}

// Render returns the object that kubectl would read once the variables are substituted.
func (s *Sample) Render(root *yaml.Node) (capi.Object, error) {
	value, err := yamledit.DecodeWith(root, s.scalar)
	object, _ := value.(map[string]any)
	return object, err
}

func (s *Sample) scalar(n *yaml.Node) any {
	if len(s.values) == 0 || !placeholder.In(n.Value) {
		return yamledit.Scalar(n)
	}
	text := placeholder.Replace(n.Value, func(token string) string { return s.values[token] })
	if !yamledit.IsBare(n) || strings.HasPrefix(text, SamplePrefix) {
		return text
	}
	// Without quotes, what was substituted is YAML.
	parsed, err := yamledit.Read(text)
	if err != nil {
		return text
	}
	if parsed == nil {
		return nil
	}
	value, err := yamledit.Decode(parsed)
	if err != nil {
		return text
	}
	return value
}
