package metrics

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
)

// Metric is what a configuration says of one metric, for the queries that read it.
type Metric struct {
	Name      string
	Migration *rules.Migration
	// IsOld is set if the paths are those of the old version.
	IsOld bool
	// Path leads to the value, or to the list whose items have one each.
	Path fieldpath.Path
	// Labels holds the paths of the labels that Path's fields give.
	Labels map[string]fieldpath.Path
}

// Describe returns the metrics of a set's kinds that a text configures.
func Describe(migrations *rules.Set, text string) (all []Metric) {
	for _, part := range yamledit.Split(text) {
		if !holdsConfiguration(migrations, part.Text) {
			continue
		}
		root := skim.Read(part.Text)
		if root == nil || root.Kind == yaml.ScalarNode {
			continue
		}
		yamledit.Walk(root, func(n *yaml.Node) {
			if n.Kind == yaml.ScalarNode {
				all = append(all, Describe(migrations, skim.Text(n))...)
			} else if kind := yamledit.Get(n, kindKey); kind != nil {
				apiVersion := yamledit.Text(kind, "group") + "/" + yamledit.Text(kind, "version")
				if status, migration := migrations.Classify(apiVersion, yamledit.Text(kind, "kind")); migration != nil {
					all = append(all, describeResource(n, migration, status == rules.Old)...)
				}
			}
		})
	}
	return all
}

func describeResource(n *yaml.Node, migration *rules.Migration, isOld bool) (all []Metric) {
	for _, metric := range yamledit.Items(yamledit.Get(n, "metrics")) {
		for _, kind := range metricKinds {
			each := yamledit.Get(metric, "each", kind)
			if each == nil {
				continue
			}
			m := Metric{Name: namePrefix(n) + yamledit.Text(metric, "name"), Migration: migration, IsOld: isOld}
			m.Path, m.Labels = steps(yamledit.Get(each, "path")), map[string]fieldpath.Path{}
			for label, list := range yamledit.Entries(yamledit.Get(each, labelsKey)) {
				m.Labels[label.Value] = join(m.Path, steps(list))
			}
			if !slices.Contains(m.Path, "conditions") {
				m.Path = join(m.Path, steps(yamledit.Get(each, "valueFrom")))
			}
			all = append(all, m)
		}
	}
	return all
}
