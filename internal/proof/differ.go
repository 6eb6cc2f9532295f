package proof

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/rules"
)

// difference is the first field in which two objects differ.
type difference struct {
	path      rules.Path
	want, got any
}

// matchedBy names the field by which the webhook finds the list item that holds a flag.
var matchedBy = map[string]string{"append": "path", "readOnly": "hostPath"}

// advice returns a fix for a difference whose cause is known, or "".
func (d *difference) advice() string {
	switch {
	case d.got == false && d.want == nil:
		return "Write the value out, or make the variable's default null: an explicit false counts as a change, and can roll Machines."
	case len(d.path) > 0 && matchedBy[d.path.Last()] != "":
		return "The converter takes " + d.path.Last() + " from the first item with the same " + matchedBy[d.path.Last()] +
			", so a cluster may hold another value than this file. Make the items agree, or convert this object by hand."
	}
	return ""
}

// differ compares the webhook's result with ours, as both would be stored.
func differ(t *capi.Type, want, got runtime.Object) *difference {
	want.GetObjectKind().SetGroupVersionKind(got.GetObjectKind().GroupVersionKind())
	if reflect.DeepEqual(want, got) {
		return nil
	}
	a, err := stored(t.Current, want)
	if err != nil {
		return &difference{want: err.Error()}
	}
	b, err := stored(t.Current, got)
	if err != nil {
		return &difference{got: err.Error()}
	}
	for _, owner := range a.Child("metadata").Children("ownerReferences") {
		if table := rules.For(owner.APIVersion(), owner.Kind()); table != nil {
			owner["apiVersion"] = table.NewAPIVersion()
		}
	}
	c := comparison{rollsOnAnyChange: strings.HasPrefix(t.Kind, "Kubeadm")}
	return c.values(nil, map[string]any(a), map[string]any(b))
}

func stored(t *capi.Type, typed runtime.Object) (capi.Object, error) {
	o, err := t.Encode(typed)
	if err != nil {
		return nil, err
	}
	return t.Normalize(o) // The second pass drops the structs that came out empty.
}

type comparison struct {
	// rollsOnAnyChange is for the kinds in which even an explicit false is a change.
	rollsOnAnyChange bool
}

func (c comparison) values(path rules.Path, want, got any) *difference {
	wantFields, wantsMap := want.(map[string]any)
	gotFields, gotMap := got.(map[string]any)
	if wantsMap && gotMap || len(wantFields) > 0 && got == nil || len(gotFields) > 0 && want == nil {
		keys := slices.AppendSeq(slices.Collect(maps.Keys(wantFields)), maps.Keys(gotFields))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			if d := c.values(append(slices.Clip(path), key), wantFields[key], gotFields[key]); d != nil {
				return d
			}
		}
		return nil
	}
	wantItems, _ := want.([]any)
	gotItems, _ := got.([]any)
	if len(wantItems) > 0 && len(wantItems) == len(gotItems) {
		for i := range wantItems {
			if d := c.values(append(slices.Clip(path), strconv.Itoa(i)), wantItems[i], gotItems[i]); d != nil {
				return d
			}
		}
		return nil
	}
	if reflect.DeepEqual(want, got) || c.allows(path, want, got) {
		return nil
	}
	return &difference{path, want, got}
}

// allows lists the ways in which a file rightly differs from the webhook's result.
func (c comparison) allows(path rules.Path, want, got any) bool {
	switch {
	case path[0] == "status":
		// Controllers write the status. The webhook fills in zeros, and cannot tell some from none.
		return isZero(want) && isZero(got)
	case want != nil:
		return false
	case got == "RollingUpdate":
		return len(path) > 3 && slices.Equal(path[len(path)-3:], rules.Path{"rollout", "strategy", "type"})
	case path.Last() == "selector":
		return isZero(got)
	case got == false:
		return !c.rollsOnAnyChange && path.Last() != "enabled"
	}
	return got == int64(0) && path.Last() == "timeoutSeconds"
}

func isZero(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == false || value == int64(0) || value == ""
}
