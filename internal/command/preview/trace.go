package preview

import (
	"encoding/json"
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// trace gives each change to a generated object the place in the files that most likely causes it.
func trace(o *Object, inputs []*Object) {
	o.Place = inputs[0].Place
	for _, c := range o.Changes {
		generated := c.in
		if generated == nil {
			generated = o.current.Object()
		}
		c.in = nil
		best := 0
		for _, input := range inputs {
			for _, cause := range input.Changes {
				if score := likeness(c, generated, cause, input); score > best {
					c.Place, best = cause.Place, score
				}
			}
			if input.live == nil && isClonedFrom(generated, input) {
				c.Place, best = input.source.Place(inTemplate(c)), sameField
			}
		}
		if best == 0 {
			c.Place = o.Place
		}
	}
}

// How well a change in the files explains one in a generated object.
const (
	unrelated = iota
	sameTopology
	sameName
	sameValue
	sameField
)

func likeness(c *Change, generated capi.Object, cause *Change, input *Object) int {
	if strings.HasSuffix(input.Kind, clusterv1.TemplateSuffix) {
		path := inTemplate(c)
		if isClonedFrom(generated, input) && (path.HasPrefix(cause.Path) || cause.Path.HasPrefix(path)) {
			return sameField
		}
		return unrelated
	}
	value, valueErr := json.Marshal(c.New)
	written, writtenErr := json.Marshal(cause.New)
	text := strings.Trim(string(value), `[]"`)
	switch {
	case errors.Join(valueErr, writtenErr) == nil && c.New != nil && cause.New != nil &&
		(strings.Contains(string(written), text) || strings.Contains(text, strings.Trim(string(written), `[]"`))):
		return sameValue
	case c.Path.Last() == cause.Path.Last() && c.Path.Last() != "name" && !fieldpath.IsItem(c.Path.Last()):
		return sameName
	}
	return sameTopology
}

// inTemplate returns the path that a generated field has in the class's template.
func inTemplate(c *Change) fieldpath.Path {
	if c.Template != "" {
		return c.Path
	}
	return fieldpath.Path{"spec", "template"}.Child(c.Path...)
}

func isClonedFrom(generated capi.Object, template *Object) bool {
	annotations := generated.Child("metadata", "annotations")
	kind := schema.ParseGroupKind(annotations.Text(clusterv1.TemplateClonedFromGroupKindAnnotation))
	name := annotations.Text(clusterv1.TemplateClonedFromNameAnnotation)
	return kind == template.key.GroupKind && name == template.Name
}
