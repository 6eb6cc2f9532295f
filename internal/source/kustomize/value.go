package kustomize

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/report"
)

// tableOf returns nil for an object that has nothing to convert.
func migrationOf(o capi.Object) *rules.Migration {
	if isClass(o) && o.APIVersion() == onlyReferences.NewAPIVersion() && refersToOld(o["spec"]) {
		return onlyReferences
	}
	return providers.Builtin().For(o.APIVersion(), o.Kind())
}

// decode reads a node as kustomize does, to which "yes" is a string.
func decode(n *yaml.Node) any {
	value, _ := yamledit.DecodeWith(n, func(n *yaml.Node) any {
		if n.ShortTag() == "!!str" {
			return n.Value
		}
		return yamledit.Scalar(n)
	})
	return value
}

// nodeOf makes nodes that are to be read, so every string has quotes and every node its tag.
func nodeOf(value any) *yaml.Node {
	root := yamledit.Encode(value)
	yamledit.Walk(root, func(n *yaml.Node) {
		if n.Tag = n.ShortTag(); n.Tag == "!!str" {
			n.Style = yaml.DoubleQuotedStyle
		}
	})
	return root
}

// written makes nodes that are to be printed. A name comes first, and a variable gets the quotes that its text needs.
func written(value any) *yaml.Node {
	root := yamledit.Encode(value)
	yamledit.Walk(root, func(n *yaml.Node) {
		if i := yamledit.Index(n, changes.NameKey); i > 0 {
			n.Content = slices.Concat(n.Content[i:i+2], n.Content[:i], n.Content[i+2:])
		}
		switch text := placeholder.Restore(n.Value); {
		case n.Style != 0 || text == n.Value:
		case placeholder.Is(n.Value) && !strings.ContainsAny(text, `"\`):
			n.Style = yaml.DoubleQuotedStyle
		case strings.Contains(text, ": ") || strings.Contains(text, " #"):
			n.Style = yaml.SingleQuotedStyle
		}
	})
	return root
}

// converted returns an object at v1beta2, or the finding that stands in the way.
func converted(o capi.Object) (capi.Object, *report.Finding) {
	migration := migrationOf(o)
	if migration == nil {
		return o, nil
	}
	root := nodeOf(map[string]any(o))
	if finding := firstError(rewrite.Object(root, migration, rewrite.Options{}).Findings); finding != nil {
		return nil, finding
	}
	value, _ := decode(root).(map[string]any)
	return value, nil
}

func firstError(findings []report.Finding) *report.Finding {
	if i := slices.IndexFunc(findings, func(f report.Finding) bool { return f.Severity == report.Error }); i >= 0 {
		return &findings[i]
	}
	return nil
}

// headerFields are not converted, and kustomize treats them in ways of its own.
var headerFields = []string{"apiVersion", "kind", "metadata"}

// body is an object without its header.
func body(o capi.Object) map[string]any {
	fields := map[string]any{}
	maps.Copy(fields, o)
	for _, name := range headerFields {
		delete(fields, name)
	}
	return fields
}

func withBody(o, other capi.Object) capi.Object {
	fields := body(other)
	for _, name := range headerFields {
		fields[name] = o[name]
	}
	return fields
}

func sameBody(a, b capi.Object) bool {
	return (a == nil) == (b == nil) && reflect.DeepEqual(body(a), body(b))
}

func sortedKeys(fields map[string]any) []string { return slices.Sorted(maps.Keys(fields)) }

func objectOf(root *yaml.Node) capi.Object {
	value, _ := decode(root).(map[string]any)
	return value
}

// distinct keeps the first of each value.
func distinct[T comparable](values []T) (kept []T) {
	seen := map[T]bool{}
	for _, value := range values {
		if !seen[value] {
			kept, seen[value] = append(kept, value), true
		}
	}
	return kept
}
