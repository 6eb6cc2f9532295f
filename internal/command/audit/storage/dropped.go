package storage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/report"
)

// losses gathers what one object will lose.
type losses struct {
	object *fleet.Object
	// clusters are those that use the object.
	clusters []*fleet.Object
	// isSpent is set for a Machine's own KubeadmConfig once its bootstrap data has been made.
	isSpent  bool
	findings []report.Finding
	harmless []string
}

// CheckDropped reports the values in an old object's spec that the new version has no place for.
func CheckDropped(all *fleet.Fleet, raw capi.Object, o *fleet.Object) []report.Finding {
	migration := all.Migrations.For(raw.APIVersion(), raw.Kind())
	kind := all.Kind(o.GroupKind)
	isBeforeUpgrade := kind != nil && kind.Versions != nil && !kind.Serves(kind.Target)
	if migration == nil || o.Converted && !isBeforeUpgrade {
		return nil
	}
	l := &losses{object: o}
	isMachine := func(owner fleet.Ref) bool { return owner.Kind == "Machine" }
	hasData := raw.Text("status", "dataSecretName") != ""
	l.isSpent = o.Is("KubeadmConfig") && hasData && slices.ContainsFunc(o.Owners, isMachine)
	for _, name := range o.Clusters {
		cluster := all.Get(fleet.Key{GroupKind: fleet.ClusterKind, Namespace: name.Namespace, Name: name.Name})
		if cluster != nil {
			l.clusters = append(l.clusters, cluster)
		}
	}
	l.walk(migration.Old().Next("spec"), "spec", raw["spec"])
	if len(l.harmless) > 0 {
		f := catalog.ValueDropped.Findingf("will lose %s, to no effect", strings.Join(l.harmless, ", "))
		f.Severity = report.Info
		l.findings = append(l.findings, o.About(f, ""))
	}
	return l.findings
}

func (l *losses) walk(step *rules.Step, path string, value any) {
	if step == nil {
		return
	}
	if step.Rule != nil && step.Rule.Change == changes.Remove {
		l.removed(step.Rule, path, value)
		return
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			l.walk(step.Next(key), path+"."+key, value[key])
		}
	case []any:
		for i, item := range value {
			l.walk(step.Next(fieldpath.Item), fmt.Sprintf("%s[%d]", path, i), item)
		}
	case string:
		if step.Rule == nil || step.Rule.Change.Loss == nil {
			return
		}
		if loss, fix := step.Rule.Change.Loss(value); loss != "" {
			l.warn(path+" "+loss, fix)
		}
	}
}

func (l *losses) removed(rule *rules.Rule, path string, value any) {
	if fields, ok := value.(map[string]any); ok {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			l.removed(rule, path+"."+key, fields[key])
		}
		return
	}
	text := fmt.Sprint(value)
	if value == nil || text == "" {
		return
	}
	lost := fmt.Sprintf("will lose %s: %s", path, text)
	if l.isSpent {
		l.harmless = append(l.harmless, path)
		return
	}
	if rule.Effect == rules.WhenOtherThanCluster {
		name := path[strings.LastIndex(path, ".")+1:]
		other := slices.IndexFunc(l.clusters, func(c *fleet.Object) bool { return c.Kubeadm[name] != text })
		switch {
		case len(l.clusters) == 0:
			l.warn(lost, "take it out, and make sure that each Cluster that uses it has the same value")
		case other >= 0:
			cluster := l.clusters[other]
			theirs := cmp.Or(cluster.Kubeadm[name], "which is not set")
			l.warn(lost+", and new Machines will get the value of Cluster "+cluster.Name+", "+theirs,
				"give the Cluster the value that its nodes should have, or take this one out")
		default:
			l.harmless = append(l.harmless, path)
		}
		return
	}
	// Whether a value has an effect is decided as it is for a file.
	dropped := rewrite.Dropped{Rule: rule, Key: &yaml.Node{}, Value: &yaml.Node{Value: text}}
	asFile := manifest.DroppedFinding(dropped, l.object.Namespace)
	if asFile.Severity == report.Info {
		l.harmless = append(l.harmless, path)
	} else {
		l.warn(lost+". "+rule.Why, asFile.Fix+" Then take the field out.")
	}
}

func (l *losses) warn(message, fix string) {
	l.findings = append(l.findings, l.object.About(catalog.ValueDropped.Findingf("%s", message), fix))
}
