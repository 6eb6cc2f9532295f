package metrics

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// isAlwaysPresent reports whether a field is served as false or 0 while nothing has set it.
func isAlwaysPresent(shape *crd.Shape, path fieldpath.Path) bool {
	for _, step := range path {
		shape = shape.Fields[step]
		if shape == nil || shape.IsPointer {
			return false
		}
	}
	return !shape.OmitsEmpty && (shape.Form == crd.Integer || shape.Form == crd.Boolean)
}

// losesZero reports whether a field was always present, and its successor is not.
func (r *resource) losesZero(from, to fieldpath.Path) bool {
	if to == nil || !r.isOld && slices.Equal(from, to) {
		return false
	}
	return isAlwaysPresent(r.migration.OldShape(), from) && !isAlwaysPresent(r.migration.NewShape(), to)
}

func (r *resource) warnOfZero(at *yaml.Node, subject string) {
	r.warn(catalog.MetricChanged.Findingf("%s may be absent now where it was false or 0", subject), at)
}

// canKeepZero reports whether a gauge would lose its zero, and can keep it. It warns if it cannot.
func (r *resource) canKeepZero(metric, gauge *yaml.Node, name string) bool {
	base, value := yamledit.Get(gauge, "path"), yamledit.Get(gauge, "valueFrom")
	from := join(steps(base), steps(value))
	if !r.losesZero(from, r.mapPath(from).Path) {
		return false
	}
	canJoinPaths := base != nil && yamledit.Get(gauge, "labelFromKey") == nil &&
		canTake(metric, yamledit.Get(gauge, labelsKey))
	if len(steps(value)) > 0 && !canJoinPaths {
		r.warnOfZero(value, name)
		return false
	}
	return true
}

// keepZero gives a gauge nilIsZero, and makes its path lead to the value itself. On a mapping,
// kube-state-metrics would add a series of 0 for each key other than that of valueFrom. The
// gauge's labels, which went on from the mapping, move up to the metric.
func (r *resource) keepZero(metric, gauge *yaml.Node, name string) {
	base, value := yamledit.Get(gauge, "path"), yamledit.Get(gauge, "valueFrom")
	from := join(steps(base), steps(value))
	var labels *yaml.Node
	if len(steps(value)) > 0 {
		labels = yamledit.Get(gauge, labelsKey)
	}
	r.set(base, r.follow(from, reading{node: base}, name))
	for label, list := range yamledit.Entries(labels) {
		whole := join(steps(base), steps(list))
		if path := r.follow(whole, reading{list, label.Value}, name); path != nil {
			whole = path
		}
		r.set(list, whole)
	}
	r.edits = append(r.edits, func() {
		if len(steps(value)) > 0 {
			yamledit.Remove(gauge, yamledit.Index(gauge, "valueFrom"))
		}
		if yamledit.IsMapping(labels) {
			moveLabels(gauge, metric)
		}
		if set := yamledit.Get(gauge, "nilIsZero"); set == nil {
			gauge.Content = append(gauge.Content, yamledit.String("nilIsZero"), yamledit.Plain("true"))
		} else if yamledit.Scalar(set) != true {
			yamledit.Become(set, yamledit.Plain("true"))
		}
	})
}

// canTake reports whether labels can be added to a metric's own.
func canTake(metric, labels *yaml.Node) bool {
	own := yamledit.Get(metric, labelsKey)
	for label := range yamledit.Entries(labels) {
		if own != nil && !yamledit.IsMapping(own) || yamledit.Get(own, label.Value) != nil {
			return false
		}
	}
	return true
}

func moveLabels(gauge, metric *yaml.Node) {
	i := yamledit.Index(gauge, labelsKey)
	key, labels := gauge.Content[i], gauge.Content[i+1]
	gauge.Content = slices.Delete(gauge.Content, i, i+2)
	if own := yamledit.Get(metric, labelsKey); own != nil {
		own.Content = append(own.Content, labels.Content...)
	} else {
		metric.Content = append(metric.Content, key, labels)
	}
}
