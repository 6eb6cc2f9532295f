package metrics

import (
	"cmp"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

const (
	labelsKey     = "labelsFromPath"
	defaultPrefix = "kube_customresource"
)

// resource plans the conversion of one kind's metrics.
type resource struct {
	migration *rules.Migration
	isOld     bool

	edits    []func()
	warnings []report.Finding
	// readsRemoved is set if the new version has no field for a path.
	readsRemoved bool
	// obstacle says why the metrics cannot be converted.
	obstacle string
}

// reading is one path of a metric, as a list in the file.
type reading struct {
	node *yaml.Node
	// label is empty for the metric's value.
	label string
}

var metricKinds = []string{"gauge", "stateSet", "info"}

func namePrefix(resource *yaml.Node) string {
	prefix := defaultPrefix
	if set := yamledit.Get(resource, "metricNamePrefix"); set != nil && !yamledit.IsNull(set) {
		prefix = set.Value
	}
	if prefix != "" {
		prefix += "_"
	}
	return prefix
}

func (r *resource) read(n *yaml.Node) {
	prefix := namePrefix(n)
	r.convertLabels(n, prefix+"*")
	for _, metric := range yamledit.Items(yamledit.Get(n, "metrics")) {
		name := prefix + yamledit.Text(metric, "name")
		r.convertLabels(metric, name)
		for _, kind := range metricKinds {
			switch each := yamledit.Get(metric, "each", kind); {
			case !yamledit.IsMapping(each):
			case kind == "gauge" && r.canKeepZero(metric, each, name):
				r.keepZero(metric, each, name)
			default:
				r.convertEach(each, name, kind)
			}
		}
	}
}

// convertLabels is for paths that begin at the object's root.
func (r *resource) convertLabels(owner *yaml.Node, metric string) {
	for label, list := range yamledit.Entries(yamledit.Get(owner, labelsKey)) {
		path := r.follow(steps(list), reading{list, label.Value}, metric)
		if path != nil {
			r.set(list, path)
		}
	}
}

// convertEach is for a path, and those that go on from it. Below a list they go on from each item.
func (r *resource) convertEach(each *yaml.Node, metric, kind string) {
	base, value := yamledit.Get(each, "path"), yamledit.Get(each, "valueFrom")
	from := steps(base)
	to := r.mapPath(from).Path
	if form := r.migration.FormAt(to); form != nil && form.Change.MakesList {
		if r.isOld {
			r.obstacle = fmt.Sprintf("%s goes through the map %s, which is a list now", metric, from)
		}
		return
	}
	var readings []reading
	if kind != "info" {
		readings = append(readings, reading{node: value})
	}
	for label, list := range yamledit.Entries(yamledit.Get(each, labelsKey)) {
		readings = append(readings, reading{list, label.Value})
	}
	var item fieldpath.Path
	if shape := r.migration.NewShape().At(to); shape != nil && shape.Form == crd.List {
		item = fieldpath.Path{fieldpath.Item}
	}
	whole := make([]fieldpath.Path, len(readings))
	for i, g := range readings {
		at := cmp.Or(base, each)
		if len(steps(g.node)) > 0 {
			at = g.node
		}
		whole[i] = r.follow(join(from, item, steps(g.node)), reading{at, g.label}, metric)
	}
	if to == nil {
		return
	}
	to = sharedBase(join(to, item), whole, kind == "gauge" && item == nil && len(steps(value)) == 1)
	if !fitsBase(to, item, whole) || len(to) > 0 && base == nil {
		r.obstacle = fmt.Sprintf("the fields that %s reads no longer share a path", metric)
		return
	}
	r.set(base, to[:len(to)-len(item)])
	for i, reading := range readings {
		readsBase := reading.node == nil || kind == "gauge" && reading.label == "" && len(steps(value)) == 0
		switch {
		case whole[i] == nil:
		case len(whole[i]) > len(to) && readsBase:
			r.obstacle = fmt.Sprintf("the fields that %s reads no longer share a path", metric)
		default:
			r.set(reading.node, whole[i][len(to):])
		}
	}
}

// join never returns nil, which stands for a field that was removed.
func join(paths ...fieldpath.Path) fieldpath.Path {
	return append(fieldpath.Path{}, slices.Concat(paths...)...)
}

// sharedBase chooses the path from which the others go on. A gauge on a mapping takes its value
// only from a direct child, so there the base follows the value.
func sharedBase(base fieldpath.Path, whole []fieldpath.Path, followsValue bool) fieldpath.Path {
	if followsValue && len(whole[0]) > 0 {
		return whole[0][:len(whole[0])-1]
	}
	for _, path := range whole {
		for path != nil && !path.HasPrefix(base) {
			base = base[:len(base)-1]
		}
	}
	return base
}

func fitsBase(base, item fieldpath.Path, whole []fieldpath.Path) bool {
	if item != nil && (len(base) == 0 || base.Last() != fieldpath.Item) {
		return false
	}
	return !slices.ContainsFunc(whole, func(path fieldpath.Path) bool { return path != nil && !path.HasPrefix(base) })
}

// mapPath gives an entry of a map that became a list as kube-state-metrics selects it: [name=a].
func (r *resource) mapPath(path fieldpath.Path) rules.Target {
	if !r.isOld {
		return r.migration.Correct(path)
	}
	target := r.migration.Map(path)
	if target.Rule != nil && target.Rule.Change.MakesList {
		target.Path = r.migration.Correct(target.Path).Path
	}
	return target
}

// follow returns the new form of a whole path, or nil, and warns if it reads something else.
func (r *resource) follow(path fieldpath.Path, g reading, metric string) fieldpath.Path {
	target := r.mapPath(path)
	variable := slices.IndexFunc(path, placeholder.In)
	if r.isOld && variable >= 0 && len(r.migration.Map(path[:variable]).Below) > 0 {
		r.obstacle = "a variable is part of a path of " + metric
	}
	subject := metric
	if g.label != "" {
		subject = "the label " + g.label + " of " + metric
		if r.losesZero(path, target.Path) {
			r.warnOfZero(g.node, subject)
		}
	}
	if target.Rule == nil {
		return target.Path
	}
	var finding report.Finding
	switch rule := target.Rule; {
	case target.Path == nil:
		r.readsRemoved = true
		finding = catalog.MetricChanged.Findingf("%s has no value any more: %s has no %s",
			subject, r.migration.To, path)
		finding.Fix = "Take it out, here and in dashboards and alerts. " + rule.Why
	case rule.Change.ChangesValue() && !rule.Change.MakesList:
		finding = catalog.MetricChanged.Findingf("%s is %s now", subject, cmp.Or(rule.Change.Form, "another value"))
	case rule.Change.MakesList && slices.Equal(target.Path.General(), rule.To):
		r.obstacle = fmt.Sprintf("%s reads the map %s, which is a list now", subject, path)
		return nil
	case rule.IsDeprecation():
		finding = catalog.MetricChanged.Findingf("%s keeps its meaning by reading %s, which goes away with %s",
			metric, rule.To, r.migration.From)
		finding.Fix = "Change the metric, and its dashboards and alerts, before then. " + rule.Successor
	default:
		return target.Path
	}
	r.warn(finding, g.node)
	return target.Path
}

func (r *resource) warn(finding report.Finding, at *yaml.Node) {
	finding.Fix = cmp.Or(finding.Fix, "Change the dashboards and alerts that read it.")
	finding.Line, finding.Column, finding.Message = at.Line, at.Column, placeholder.Restore(finding.Message)
	if !slices.ContainsFunc(r.warnings, func(f report.Finding) bool { return f.Message == finding.Message }) {
		r.warnings = append(r.warnings, finding)
	}
}

func steps(list *yaml.Node) fieldpath.Path {
	path := fieldpath.Path{}
	for _, item := range yamledit.Items(list) {
		path = append(path, item.Value)
	}
	return path
}

// set plans to give a list other steps. Those that stay keep their nodes, and so their comments.
func (r *resource) set(list *yaml.Node, path fieldpath.Path) {
	if list == nil || slices.Equal(steps(list), path) {
		return
	}
	r.edits = append(r.edits, func() {
		spare := slices.Clone(list.Content)
		items := make([]*yaml.Node, len(path))
		for i, step := range path {
			if j := slices.IndexFunc(spare, func(n *yaml.Node) bool { return n.Value == step }); j >= 0 {
				items[i] = spare[j]
				spare = slices.Delete(spare, j, j+1)
			}
		}
		for i, step := range slices.Backward(path) {
			if items[i] != nil {
				continue
			}
			items[i] = yamledit.String(step)
			if len(spare) > 0 {
				items[i], spare = spare[len(spare)-1], spare[:len(spare)-1]
				items[i].Value = step
			} else if len(list.Content) > 0 {
				items[i].Style = list.Content[0].Style
			}
		}
		for _, dropped := range spare {
			if dropped.LineComment != "" {
				dropped.HeadComment += dropped.LineComment + "\n"
			}
			if len(items) > 0 {
				items[len(items)-1].HeadComment += dropped.HeadComment
			}
		}
		if list.Kind != yaml.SequenceNode {
			yamledit.Become(list, yamledit.Sequence())
		}
		list.Content = items
	})
}
