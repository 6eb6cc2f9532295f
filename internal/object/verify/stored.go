package verify

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
)

// storedComparison compares what an API server would store for the original (want) and for the
// converted object (got).
//
// The two get there by different ways. The original passes through the webhook's Go structs, which
// leave out "", 0, false, [] and {}. The converted object is stored as it is written, so such a
// value in it is a change, although both decode to nearly the same struct.
type storedComparison struct {
	migration *rules.Migration
	reference *reference
	// decodedWant and decodedGot are the objects as a controller reads them.
	decodedWant, decodedGot func() (capi.Object, error)
	problems                []Problem
}

// differences returns a problem for each field that would be stored differently.
func (r *reference) differences(m *rules.Migration, want, got capi.Object) []Problem {
	c := &storedComparison{
		migration:   m,
		reference:   r,
		decodedWant: sync.OnceValues(func() (capi.Object, error) { return r.normalize(want) }),
		decodedGot:  sync.OnceValues(func() (capi.Object, error) { return r.normalize(got) }),
	}
	c.values(make(fieldpath.Path, 0, pathRoom), map[string]any(want), map[string]any(got))
	slices.SortFunc(c.problems, func(a, b Problem) int { return slices.Compare(a.Path, b.Path) })
	return c.problems
}

func (c *storedComparison) values(path fieldpath.Path, want, got any) {
	wantFields, _ := want.(map[string]any)
	gotFields, _ := got.(map[string]any)
	wantItems, _ := want.([]any)
	gotItems, _ := got.([]any)
	switch {
	case wantFields != nil && gotFields != nil, len(wantFields) > 0 && got == nil, len(gotFields) > 0 && want == nil:
		c.fields(path, wantFields, gotFields)
	case len(wantItems) > 0 && len(wantItems) == len(gotItems):
		for i := range wantItems {
			c.values(append(path, strconv.Itoa(i)), wantItems[i], gotItems[i])
		}
	case !reflect.DeepEqual(want, got):
		c.check(slices.Clone(path), want, got)
	}
}

func (c *storedComparison) fields(path fieldpath.Path, want, got map[string]any) {
	for key := range want {
		c.values(append(path, key), want[key], got[key])
	}
	for key := range got {
		if _, compared := want[key]; !compared {
			c.values(append(path, key), nil, got[key])
		}
	}
}

// check reports a difference, unless it is one of those that this file lists as harmless.
func (c *storedComparison) check(path fieldpath.Path, want, got any) {
	switch {
	case path[0] == "status" && isZero(want) && isZero(got):
		// Controllers write the status. The webhook fills in zeros, and cannot tell some from none.
		return
	case path[0] == "spec" && want == nil:
		if c.mayAdd(path, got) || c.isUnknown(path) {
			return
		}
	case c.decodesAlike(path):
		if path[0] == "spec" && got != nil && strings.HasSuffix(c.migration.Kind, "Template") {
			c.problems = append(c.problems, respelled(path, want, got))
		}
		return
	}
	problem := notProved(path, "%s would be %s, but %s gives %s", path, show(got), c.reference.name, show(want))
	problem.isDifference = true
	problem.addsEmpty = want == nil && isEmpty(got)
	if advice := c.adviceFor(path, want, got); advice != "" {
		problem.Fix = advice
	}
	c.problems = append(c.problems, problem)
}

// mayAdd lists the values that a spec may hold although the webhook leaves them out.
func (c *storedComparison) mayAdd(path fieldpath.Path, got any) bool {
	field := c.migration.NewShape().At(path)
	switch {
	case got == "RollingUpdate":
		// The type is now required, and the admission webhook has always filled in this one.
		return len(path) > 3 && slices.Equal(path[len(path)-3:], fieldpath.Path{"rollout", "strategy", "type"})
	case field.IsSelector(), field != nil && field.Form == crd.Struct:
		// The schema requires some structs, such as a selector, even if they are empty.
		return isZero(got) && !field.IsPointer && !field.OmitsEmpty
	case got == false:
		// Cluster API's own controllers take false for unset. Providers' specs are compared, and roll Machines.
		return capi.IsCoreGroup(c.migration.Group) && path.Last() != "enabled"
	}
	return got == int64(0) && path.Last() == "timeoutSeconds" // A health check's condition requires it.
}

// isUnknown is true inside a misspelt field where the CRD prunes nothing, as in a variable's schema.
// No controller reads such a field, and [unknownFields] reports it.
func (c *storedComparison) isUnknown(path fieldpath.Path) bool {
	shape := c.migration.NewShape()
	for _, key := range path {
		if shape != nil && shape.Form == crd.Struct && shape.Field(key) == nil {
			return true
		}
		shape = shape.Field(key)
	}
	return false
}

// decodesAlike is true of a struct that the webhook writes out empty, of metadata that the server
// tidies, and of a time or a duration in another spelling.
func (c *storedComparison) decodesAlike(path fieldpath.Path) bool {
	want, wantErr := c.decodedWant()
	got, gotErr := c.decodedGot()
	if wantErr != nil || gotErr != nil {
		return false
	}
	wantValue, _ := want.Lookup(path)
	gotValue, _ := got.Lookup(path)
	return reflect.DeepEqual(wantValue, gotValue)
}

func respelled(path fieldpath.Path, want, got any) Problem {
	finding := catalog.DurationSpelling.Findingf(
		"%s is stored as %v, so %v rolls the Machines of a ClusterClass that uses this template", path, want, got)
	finding.Fix = "Write it as " + show(want) + "."
	return Problem{Finding: finding, Path: path}
}

// matchedBy names the field by which the webhook finds the list item that holds a flag.
var matchedBy = map[string]string{"append": "path", "readOnly": "hostPath"}

// adviceFor returns a fix for a difference whose cause is known, or "".
func (c *storedComparison) adviceFor(path fieldpath.Path, want, got any) string {
	switch key := matchedBy[path.Last()]; {
	case want == nil && isZero(got):
		return "Take the field out, or make its variable's default null: " + c.migration.To +
			" stores an empty value, which can roll Machines."
	case key != "":
		return "The converter takes " + path.Last() + " from the first item with the same " + key +
			", so a cluster may hold another value than this file. Make the items agree, or convert this object " +
			"by hand."
	}
	return ""
}

// isZero is the verifier's one idea of a value that says nothing: what Go leaves out of JSON.
func isZero(value any) bool {
	return value == nil || value == false || value == int64(0) || isEmpty(value)
}

// isEmpty is true of "", [] and {}.
func isEmpty(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == ""
}
