package proof

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/rules"
	"github.com/capi-migrate/capi-migrate/internal/yamledit"
)

// madeUp is part of every string that stands in for a variable.
const madeUp = "sample-"

// Sample gives each ${VARIABLE} of an object a value of the type that its field wants.
type Sample struct {
	useDefaults bool
	number      string
	// values is by token.
	values map[string]string
}

// Samples returns the sets of values to try an object with. The first keeps variables' defaults.
// The shape may be nil.
func Samples(root *yaml.Node, shape *capi.Shape) []*Sample {
	usual := &Sample{useDefaults: true, number: "3", values: map[string]string{}}
	usual.choose(root, "", shape)
	for token := range usual.values {
		if placeholder.HasDefault(token) {
			overriding := &Sample{number: "5", values: map[string]string{}}
			overriding.choose(root, "", shape)
			return []*Sample{usual, overriding}
		}
	}
	return []*Sample{usual}
}

func (s *Sample) choose(n *yaml.Node, key string, shape *capi.Shape) {
	for name, value := range yamledit.Entries(n) {
		s.choose(name, "", nil)
		s.choose(value, name.Value, shape.Field(name.Value))
	}
	for _, item := range yamledit.Items(n) {
		s.choose(item, key, shape.Field(rules.Item))
	}
	for _, token := range placeholder.Tokens(n.Value) {
		// A variable that is also used as a string takes the more demanding type.
		if known, ok := s.values[token]; !ok || strings.HasPrefix(known, madeUp) {
			if !ok {
				known = madeUp + strconv.Itoa(len(s.values))
			}
			s.values[token] = placeholder.Evaluate(token, s.ofType(key, shape, token == n.Value, known), s.useDefaults)
		}
	}
}

func (s *Sample) ofType(key string, shape *capi.Shape, whole bool, text string) string {
	if shape == nil {
		return text
	}
	switch form := shape.Form; {
	case form == capi.Integer, form == capi.IntOrString, form == capi.Duration && !whole:
		return s.number
	case !whole:
		return text
	case form == capi.Boolean:
		return "true"
	case form == capi.Duration:
		return s.number + "m"
	case form == capi.Time:
		return "2027-04-0" + s.number + "T00:00:00Z"
	case form == capi.Bytes:
		return "c2FtcGxl"
	case form == capi.List && shape.Elem.Form == capi.String:
		return fmt.Sprintf("[%q]", text)
	case form == capi.List:
		return "[]"
	case form == capi.Map:
		return fmt.Sprintf("{%q: x}", text)
	case form == capi.Struct:
		return "{}"
	case key == "token":
		return "sample.0123456789abcdef"
	case shape.Schema != nil && shape.Schema.ValueValidation != nil && len(shape.Schema.ValueValidation.Enum) > 0:
		return fmt.Sprint(shape.Schema.ValueValidation.Enum[0].Object)
	}
	return text
}

func (s *Sample) isMadeUp(value any) bool {
	text, _ := value.(string)
	return len(s.values) > 0 && strings.Contains(text, madeUp)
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
	if !yamledit.IsBare(n) || strings.HasPrefix(text, madeUp) {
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
