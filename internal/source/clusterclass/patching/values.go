package patching

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
)

const (
	// madeUp is part of every string that stands in for a user's.
	madeUp         = verify.SamplePrefix
	madeUpDuration = "7m"
	madeUpNumber   = int64(3)
	// longestList bounds the lists that are made up to pass a test of their length.
	longestList = 16
)

var (
	durationName  = regexp.MustCompile(`(?i)timeout|ttl|period|duration`)
	durationValue = regexp.MustCompile(`^(\d+[hms])+$`)
	minorVersion  = regexp.MustCompile(`\bv?1\.(\d+)(\.\d+)?`)

	// formattedTexts are tried where a schema or a template refuses a made-up word.
	formattedTexts = []string{
		madeUpDuration, "10.20.0.0/16", "10.20.0.1", "https://sample-host:8443/path", usualVersion, "3",
	}
	// trickyTexts mean something else when they are printed into YAML without quotes.
	trickyTexts = []string{"'1'", "1", "true"}
)

// valueMaker makes up ordinary values from schemas.
type valueMaker struct {
	*schemas
	// optional sets the fields that need not be set, and turns booleans on.
	optional bool
	// text is the first choice for every string, if not empty.
	text string
}

func (f valueMaker) value(name string, schema capi.Object) any {
	enum, _ := schema["enum"].([]any)
	switch kind := schema.Text("type"); {
	case len(enum) > 0:
		return enum[max(0, slices.IndexFunc(enum, func(value any) bool { return !isZero(value) }))]
	case kind == "boolean":
		return f.optional
	case kind == "object":
		return f.object(name, schema)
	case kind == "array":
		least, _ := schema["minItems"].(int64)
		return f.list(name, schema, max(1, least))
	case isNumeric(schema):
		return f.firstAllowed(schema, madeUpNumber, schema["default"], schema["minimum"], schema["maximum"])
	}
	choices := []any{cmp.Or(f.text, madeUp+strings.ToLower(name)), schema["default"], schema["example"]}
	if f.text == "" && (durationName.MatchString(name) || durationValue.MatchString(schema.Text("default"))) {
		choices[0] = madeUpDuration
	}
	return f.firstAllowed(schema, append(choices, anyOf(formattedTexts)...)...)
}

// firstAllowed falls back on the first choice, which then stands in for a value that fits.
func (f valueMaker) firstAllowed(schema capi.Object, choices ...any) any {
	i := slices.IndexFunc(choices, func(value any) bool { return !isZero(value) && f.allows(schema, value) })
	return choices[max(0, i)]
}

func (f valueMaker) list(name string, schema capi.Object, length int64) []any {
	items := []any{}
	for i := range min(length, longestList) {
		items = append(items, f.value(name+strings.Repeat("x", int(i)), schema.Child("items")))
	}
	return items
}

func (f valueMaker) object(name string, schema capi.Object) map[string]any {
	fields := map[string]any{}
	for key := range schema.Child("properties") {
		property := schema.Child("properties", key)
		if f.optional || IsRequired(schema, key) && property["default"] == nil {
			fields[key] = f.value(key, property)
		}
	}
	if more := schema.Child("additionalProperties"); more != nil && f.optional {
		// Keys that sort before and after any argument's name.
		fields[firstKey(name)], fields["z-"+madeUp+name] = f.value(name, more), f.value(name, more)
	}
	return fields
}

func firstKey(name string) string { return "a-" + madeUp + name }

func isNumeric(schema capi.Object) bool {
	return schema["type"] == "integer" || schema["type"] == "number" || schema["x-kubernetes-int-or-string"] == true
}

// isZero is true of nil too.
func isZero(value any) bool {
	return slices.Contains([]string{"null", `""`, "0", "false", "[]", "{}"}, toJSON(value))
}

func anyOf[T any](values []T) []any {
	all := make([]any, len(values))
	for i, value := range values {
		all[i] = value
	}
	return all
}

// sampler lists the settings that are worth trying for the templates of one patch.
type sampler struct {
	*schemas
	usage
	settings []setting
	// exhausted gets the names of the fields of which every possible value is listed.
	exhausted map[string]bool
}

// variableField is a variable, or a part of one.
type variableField struct {
	path   fieldpath.Path
	schema capi.Object
	// name is the last key that a template may mention: for an item, that of its collection.
	name     string
	optional bool
	// whole is set if a template may read it without mentioning it.
	whole bool
}

func (f variableField) child(key string, schema capi.Object) variableField {
	return variableField{path: f.path.Child(key), schema: schema, name: f.name, whole: f.whole}
}

func (f variableField) isBuiltin() bool { return f.path[0] == builtinName }

func (s *sampler) add(f variableField, purpose settingKind, values ...any) {
	for _, value := range values {
		if value == nil || !s.allows(f.schema, value) {
			continue
		}
		next := setting{path: f.path, value: value, purpose: purpose}
		if isZero(value) {
			next.purpose = empty
		}
		s.settings = append(s.settings, next)
	}
}

func (s *sampler) sample(f variableField) {
	f.whole = f.whole || s.whole[f.name]
	tests := s.testsOf(f.name)
	if !f.isBuiltin() {
		// This one is tried even if no value was found that the schema allows.
		full := valueMaker{schemas: s.schemas, optional: true}.value(f.name, f.schema)
		s.settings = append(s.settings, setting{path: f.path, value: full, purpose: filled})
	}
	enum, _ := f.schema["enum"].([]any)
	if len(enum) > 0 || f.schema["type"] == "boolean" {
		s.exhausted[f.name] = true
	}
	switch kind := f.schema.Text("type"); {
	case len(enum) > 0:
		s.add(f, ordinary, enum...)
	case kind == "boolean":
		s.add(f, ordinary, false)
	case kind == "object":
		s.sampleObject(f, tests)
	case kind == "array":
		s.sampleList(f, tests)
	case isNumeric(f.schema):
		s.add(f, ordinary, anyOf(around(tests.numbers))...)
		s.add(f, edge, int64(0), f.schema["minimum"], f.schema["maximum"])
		if f.schema["x-kubernetes-int-or-string"] == true {
			s.add(f, edge, "1", "50%")
		}
	default:
		s.sampleText(f, tests)
	}
	if f.optional && f.schema["default"] == nil {
		s.settings = append(s.settings, setting{path: f.path, purpose: empty})
	}
}

func (s *sampler) sampleObject(f variableField, tests comparisonUse) {
	if !f.isBuiltin() {
		s.add(f, ordinary, valueMaker{schemas: s.schemas}.object(f.name, f.schema))
	}
	for _, key := range slices.Sorted(maps.Keys(f.schema.Child("properties"))) {
		if f.whole || s.mentions(key) {
			property := f.child(key, f.schema.Child("properties", key))
			property.name, property.optional = key, !IsRequired(f.schema, key)
			s.sample(property)
		}
	}
	values := f.schema.Child("additionalProperties")
	if values == nil && f.schema["x-kubernetes-preserve-unknown-fields"] != true {
		return
	}
	keys := slices.Concat(tests.keys, tests.texts)
	if values != nil && f.whole {
		keys = append(keys, firstKey(f.name))
	}
	for _, key := range sortedSet(keys) {
		if key != "" && f.schema.Child("properties", key) == nil {
			s.sample(f.child(key, values))
		}
	}
}

func (s *sampler) sampleList(f variableField, tests comparisonUse) {
	for _, length := range append(around(tests.numbers), 2, 0) {
		s.add(f, ordinary, valueMaker{schemas: s.schemas, optional: true}.list(f.name, f.schema, length))
	}
	s.sample(f.child("0", f.schema.Child("items")))
}

func (s *sampler) sampleText(f variableField, tests comparisonUse) {
	isVersion := f.isBuiltin() && f.name == "version"
	if tests.versions || isVersion {
		s.add(f, ordinary, anyOf(versionsAround(tests))...)
	}
	if isVersion {
		return
	}
	for _, text := range tests.texts {
		// A prefix or a suffix is tried as part of a name.
		if strings.HasSuffix(text, "-") {
			text += "a"
		}
		if strings.HasPrefix(text, "-") {
			text = "a" + text
		}
		if !tests.versions || !minorVersion.MatchString(text) {
			s.add(f, ordinary, text)
		}
	}
	for _, n := range around(tests.numbers) {
		s.add(f, edge, strconv.FormatInt(n, 10))
	}
	if f.isBuiltin() {
		s.add(f, ordinary, madeUp+"other")
		return
	}
	if example, ok := f.schema["example"].(string); ok {
		s.add(f, ordinary, example)
	}
	s.add(f, fallback, anyOf(formattedTexts)...)
	s.add(f, edge, "")
	s.add(f, edge, anyOf(trickyTexts)...)
	if (valueMaker{schemas: s.schemas}).value(f.name, f.schema) == madeUpDuration {
		s.add(f, edge, "0s")
	}
}

// around returns the numbers that fall on each side of a comparison with one of those given.
func around(numbers []int64) []int64 {
	var all []int64
	for _, n := range numbers {
		all = append(all, n, n+1)
		if n != 0 {
			all = append(all, n-1)
		}
	}
	return all
}

// versionsAround is like [around], for Kubernetes versions.
func versionsAround(tests comparisonUse) []string {
	var versions []string
	for _, text := range tests.texts {
		for _, match := range minorVersion.FindAllStringSubmatch(text, -1) {
			minor, _ := strconv.Atoi(match[1]) // It matched digits.
			versions = append(versions,
				fmt.Sprintf("v1.%d.0", max(0, minor-1)),
				fmt.Sprintf("v1.%d%s", minor, cmp.Or(match[2], ".0")),
				fmt.Sprintf("v1.%d.0", minor+1))
		}
	}
	for _, minor := range around(tests.numbers) {
		versions = append(versions, fmt.Sprintf("v1.%d.0", max(0, minor)))
	}
	return sortedSet(versions)
}
