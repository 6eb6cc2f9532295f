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
	// cluster is the object's Cluster, or nil.
	cluster  *fleet.Object
	findings []report.Finding
	harmless []string
}

// CheckDropped reports the values in an old object's spec that the new version has no place for.
func CheckDropped(all *fleet.Fleet, raw capi.Object, o *fleet.Object) []report.Finding {
	migration := all.Migrations.For(raw.APIVersion(), raw.Kind())
	if migration == nil || o.Converted {
		return nil
	}
	l := &losses{object: o, cluster: all.ClusterOf(o)}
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
	if rule.Effect == rules.WhenOtherThanCluster {
		name := path[strings.LastIndex(path, ".")+1:]
		switch {
		case l.cluster == nil:
			l.warn(lost, "make sure that each Cluster that uses it has the same value")
		case l.cluster.Kubeadm[name] != text:
			theirs := cmp.Or(l.cluster.Kubeadm[name], "which is not set")
			l.warn(lost+", and new Machines will get its Cluster's value, "+theirs,
				"give the Cluster the value that its nodes should have")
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
		l.warn(lost+". "+rule.Why, asFile.Fix)
	}
}

func (l *losses) warn(message, fix string) {
	l.findings = append(l.findings, l.object.About(catalog.ValueDropped.Findingf("%s", message), fix))
}
