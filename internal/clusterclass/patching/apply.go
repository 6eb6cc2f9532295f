package patching

import (
	"encoding/json"
	"fmt"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/clusterclass/expr"
	"github.com/capi-migrate/capi-migrate/internal/rules"
)

// The operations that a class may use.
const (
	Add     = "add"
	Replace = "replace"
	Remove  = "remove"
)

// step is an enabled operation with its value worked out.
type step struct {
	*Operation
	value json.RawMessage
}

// failure is an error at one place in a class.
type failure struct {
	path rules.Path
	err  error
}

// renderer parses each template once.
type renderer map[string]*expr.Template

func (r renderer) render(text string, variables capi.Object) ([]byte, error) {
	if r[text] == nil {
		parsed, err := expr.Parse(text)
		if err != nil {
			return nil, err
		}
		r[text] = parsed
	}
	return r[text].JSON(templateData(map[string]any(variables)).(map[string]any))
}

// templateData copies a value, with its numbers as float64, which is how templates see them.
func templateData(value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, child := range value {
			fields[key] = templateData(child)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = templateData(item)
		}
		return items
	case int64:
		return float64(value)
	}
	return value
}

func (r renderer) steps(operations []*Operation, s scenario, variables capi.Object) ([]step, *failure) {
	var steps []step
	var patch *Patch
	enabled := false
	for _, op := range operations {
		if op.Definition.Patch != patch {
			patch = op.Definition.Patch
			var err error
			if enabled, err = r.enables(patch, s, variables); err != nil {
				return nil, &failure{patch.Path, fmt.Errorf("the enabledIf of patch %s fails: %w", patch.Name, err)}
			}
		}
		if !enabled {
			continue
		}
		value, err := r.value(op, s, variables)
		if err != nil {
			return nil, op.failure(err)
		}
		steps = append(steps, step{op, value})
	}
	return steps, nil
}

func (r renderer) enables(patch *Patch, s scenario, variables capi.Object) (bool, error) {
	if patch.EnabledIf == "" {
		return true, nil
	}
	result, err := r.render(s.withForced(patch.EnabledIf), variables)
	return string(result) == "true", err
}

func (o *Operation) failure(err error) *failure {
	return &failure{o.Path, fmt.Errorf("%s %s in patch %s fails: %w", o.Op, o.Pointer, o.Definition.Patch.Name, err)}
}

func (r renderer) value(op *Operation, s scenario, variables capi.Object) ([]byte, error) {
	switch {
	case op.Op == Remove:
		return nil, nil
	case s.standIns[op.key()] != nil:
		return s.standIns[op.key()], nil
	case op.Template != "":
		return r.render(s.withForced(op.Template), variables)
	case op.Variable == "":
		return json.Marshal(op.Value)
	}
	value, _ := variables.Lookup(rules.ParsePath(op.Variable))
	if value == nil {
		return nil, fmt.Errorf("the variable %s is not set", op.Variable)
	}
	return json.Marshal(value)
}

// onceDefaulted names the fields that were filled into kubeadm's templates up to Cluster API v1.10.
var onceDefaulted = []string{"format", "imagePullPolicy"}

// MayBeHidden reports whether a v1beta1 template may have had something at a path that its
// v1beta2 form does not show: an empty collection, a field that changed, or a default.
func MayBeHidden(table *rules.Table, path rules.Path) bool {
	t := table.Type()
	if t == nil || table.Map(path).Rule != nil || len(path) > 0 && slices.Contains(onceDefaulted, path.Last()) {
		return t != nil
	}
	shape := t.Shape().At(path)
	return shape != nil && slices.Contains([]capi.Form{capi.Struct, capi.Map, capi.List}, shape.Form)
}

// apply patches a template. With a table the template is one that was derived from v1beta2, and
// whatever may have been hidden in it is taken to be there.
func apply(template capi.Object, steps []step, derived *rules.Table) (capi.Object, *failure) {
	document, err := json.Marshal(template)
	if err != nil {
		return nil, &failure{err: err}
	}
	for len(steps) > 0 {
		// A batch reads and writes the whole document. Only a remove needs options of its own.
		n := 1 + slices.IndexFunc(steps[1:], func(s step) bool { return s.Op == Remove })
		if n == 0 {
			n = len(steps)
		}
		next, err := applyBatch(document, steps[:n], derived)
		if err != nil {
			return nil, firstFailure(document, steps[:n], derived)
		}
		document, steps = next, steps[n:]
	}
	var patched map[string]any
	if err := kjson.Unmarshal(document, &patched); err != nil {
		return nil, &failure{err: err}
	}
	return patched, nil
}

func applyBatch(document []byte, steps []step, derived *rules.Table) ([]byte, error) {
	options := jsonpatch.NewApplyOptions()
	if derived != nil {
		options.EnsurePathExistsOnAdd, options.AllowMissingPathOnRemove = true, MayBeHidden(derived, steps[0].Target())
	}
	var patch jsonpatch.Patch
	for _, s := range steps {
		op := s.Op
		if op == Replace && derived != nil && MayBeHidden(derived, s.Target()) {
			op = Add
		}
		operation := jsonpatch.Operation{"op": quoted(op), "path": quoted(s.Pointer)}
		if op != Remove {
			operation["value"] = &s.value
		}
		patch = append(patch, operation)
	}
	return patch.ApplyWithOptions(document, options)
}

// firstFailure finds the step at fault in a batch that failed.
func firstFailure(document []byte, steps []step, derived *rules.Table) *failure {
	for n := 1; ; n++ {
		if _, err := applyBatch(document, steps[:n], derived); err != nil || n == len(steps) {
			return steps[n-1].failure(err)
		}
	}
}

func quoted(text string) *json.RawMessage {
	raw, _ := json.Marshal(text) // A string always encodes.
	return (*json.RawMessage)(&raw)
}
