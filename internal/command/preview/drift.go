package preview

import (
	"reflect"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/command/preview/server"
)

// Cause says why a converted source differs from the cluster.
type Cause string

const (
	// Drift is what applying the original files would cause as well.
	Drift Cause = "drift"
	// Conversion is what only the converted files cause.
	Conversion Cause = "conversion"
)

// markDrift compares the prediction for the converted files with that for the originals. Where the
// latter has no answer, the cause stays empty.
func markDrift(converted, original *prediction) {
	type identity struct {
		key       server.Key
		generated bool
	}
	originals := map[identity]*Object{}
	var unanswered []*Object
	for _, o := range original.objects {
		originals[identity{o.key, o.Generated}] = o
		if o.Outcome == Refused || o.Outcome == Unknown && len(o.Changes) == 0 {
			unanswered = append(unanswered, o)
		}
	}
	for _, o := range converted.objects {
		same := originals[identity{o.key, o.Generated}]
		if o.Outcome == Refused && same != nil && same.Outcome == Refused {
			o.Cause = Drift
			continue
		}
		hidesAnswer := func(other *Object) bool {
			isOwnCluster := other.Namespace == o.Namespace && slices.Equal(other.Clusters, o.Clusters)
			return other == same || o.Generated && (isOwnCluster || len(other.Clusters) == 0)
		}
		if slices.ContainsFunc(unanswered, hidesAnswer) {
			continue
		}
		if o.Outcome == Refused {
			o.Cause = Conversion
		}
		for _, c := range o.Changes {
			c.Cause = Conversion
			isRepeated := func(other *Change) bool { return isSame(o, c, other) }
			if same != nil && slices.ContainsFunc(same.Changes, isRepeated) {
				c.Cause = Drift
			}
		}
	}
}

func isSame(o *Object, a, b *Change) bool {
	return a.Template == b.Template && a.Field == b.Field && (o.isRotation(a) || reflect.DeepEqual(a.New, b.New))
}

func (o *Object) hasDrift() bool {
	return o.Cause == Drift || slices.ContainsFunc(o.Changes, func(c *Change) bool { return c.Cause == Drift })
}
