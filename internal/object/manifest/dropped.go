package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/report"
)

const defaultDomain = "cluster.local"

// cluster is what a Cluster tells kubeadm, under the names that kubeadm has for it.
type cluster struct {
	controlPlane string
	values       map[string]string
}

func readCluster(o Object) cluster {
	network := yamledit.Get(o.Node, "spec", "clusterNetwork")
	blocks := func(name string) string {
		list := yamledit.Get(network, name, "cidrBlocks")
		if list != nil && list.Kind == yaml.ScalarNode {
			return list.Value
		}
		var cidrs []string
		for _, cidr := range yamledit.Items(list) {
			cidrs = append(cidrs, cidr.Value)
		}
		return strings.Join(cidrs, ",")
	}
	return cluster{
		controlPlane: placeholder.Restore(yamledit.Text(o.Node, "spec", "controlPlaneRef", "name")),
		values: map[string]string{
			"clusterName":   yamledit.Text(o.Node, "metadata", "name"),
			"podSubnet":     blocks("pods"),
			"serviceSubnet": blocks("services"),
			"dnsDomain":     cmp.Or(yamledit.Text(network, "serviceDomain"), defaultDomain),
		},
	}
}

// clusters are those of one file, by name and by their control plane's name.
type clusters struct {
	byName, byControlPlane map[string]cluster
}

func indexClusters(list []cluster) clusters {
	all := clusters{map[string]cluster{}, map[string]cluster{}}
	for _, c := range list {
		all.byName[placeholder.Restore(c.values["clusterName"])] = c
		all.byControlPlane[c.controlPlane] = c
	}
	return all
}

func (all clusters) of(v droppedClusterValue) (cluster, bool) {
	if c, ok := all.byName[v.clusterName]; ok {
		return c, true
	}
	if c, ok := all.byControlPlane[v.Object.Name]; ok {
		return c, true
	}
	if len(all.byName) == 1 {
		return slices.Collect(maps.Values(all.byName))[0], true
	}
	return cluster{}, false
}

// droppedClusterValue is a dropped field whose effect depends on a Cluster elsewhere in the file.
type droppedClusterValue struct {
	report.Finding
	clusterName string
	values      map[string]string
}

// finding is a warning if a value differs from the Cluster's, or may.
func (v droppedClusterValue) finding(all clusters) report.Finding {
	c, found := all.of(v)
	for _, name := range slices.Sorted(maps.Keys(v.values)) {
		value, inCluster := v.values[name], c.values[name]
		switch {
		case value == inCluster || value == "":
			continue
		case !found && (value == defaultDomain || name == "clusterName" && v.namesOwnCluster(value)):
			continue
		case !found:
			v.Message += fmt.Sprintf(" Here %s was %s.", name, value)
			v.Fix = "Make sure that the Cluster has the same value."
		default:
			v.Message += fmt.Sprintf(" Here %s was %s, and the Cluster has %s.", name, value, cmp.Or(inCluster, "none"))
			v.Fix = "Give the Cluster the value that its nodes should have."
		}
		v.Severity = report.Warning
	}
	v.Message = placeholder.Restore(v.Message)
	return v.Finding
}

// namesOwnCluster relies on the convention that a Cluster's parts are named after it.
func (v droppedClusterValue) namesOwnCluster(name string) bool {
	name = placeholder.Restore(name)
	return name == v.clusterName || strings.HasPrefix(v.Object.Name, name)
}

func (a *attempt) noteDropped(o Object, dropped []rewrite.Dropped) {
	for _, d := range dropped {
		if d.Rule.From[0] == "status" {
			continue
		}
		finding := a.Place(DroppedFinding(d, o.Namespace), o.Object, nil)
		if d.Rule.Effect != rules.WhenOtherThanCluster {
			a.Findings = append(a.Findings, finding)
			continue
		}
		finding.Severity, finding.Fix = report.Info, ""
		values := map[string]string{d.Rule.From.Last(): d.Value.Value}
		for key, value := range yamledit.Entries(d.Value) {
			values[key.Value] = value.Value
		}
		clusterName := placeholder.Restore(yamledit.Text(o.Node, "metadata", "labels", capi.ClusterLabel))
		a.fromCluster = append(a.fromCluster, droppedClusterValue{finding, clusterName, values})
	}
}

// DroppedFinding reports a removed field of an object in a namespace, at the field's own line.
// It is a warning if the value had an effect, or may have had one.
func DroppedFinding(d rewrite.Dropped, namespace string) report.Finding {
	finding := catalog.FieldRemoved.Findingf("%s was dropped. %s", d.Rule.From, d.Rule.Why)
	finding.Line, finding.Column = d.Key.Line, d.Key.Column
	value := placeholder.Restore(d.Value.Value)
	switch effect := d.Rule.Effect; {
	case effect == rules.WhenTrue && value != "false":
		finding.Fix = "Nothing, unless your nodes relied on it."
	case effect == rules.WhenAboveOne && value != "0" && value != "1":
		finding.Fix = "Keep earlier revisions in Git if you roll back to them."
	case effect == rules.WhenOtherNamespace && namespace != "" && value != namespace:
		finding.Fix = fmt.Sprintf("It named %s. Make sure that the object it refers to is in %s.", value, namespace)
	case effect == rules.WhenOtherThanCluster:
		finding.Fix = "Make sure that the Cluster has the same value."
	case effect == rules.Always:
		finding.Fix = "Make sure that nothing relies on the value."
	default:
		return finding
	}
	finding.Severity = report.Warning
	return finding
}
