package fleet

import (
	"cmp"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/version"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

// Tool is the way in which a user's source gets applied.
type Tool int

// The tools, which each need a fix of their own.
const (
	// NoTool is a controller, or a single write such as `kubectl edit`.
	NoTool Tool = iota
	ServerSide
	ClientSide
	Helm
	Terraform
)

// Applier is the last write of a tool that keeps an object's source, and so will write it again.
type Applier struct {
	Manager, Version string
	Tool             Tool
}

// BeforeFirstApply is the manager to which the server gives all fields of an object that has no
// managedFields when it is first applied.
const BeforeFirstApply = "before-first-apply"

// clientSideManagers are known by name, since an Update entry does not say what made it. The
// last-applied annotation does not either: restores and `clusterctl move` copy it.
var clientSideManagers = []string{
	"kubectl-client-side-apply", "argocd-controller", "argocd-application-controller", "kapp",
}

// controllerManager matches the field managers of Cluster API's controllers and of control-plane providers.
var controllerManager = regexp.MustCompile(
	`^(?:crdmigrator|capi-(?:topology|machine(?:deployment|set|pool)?|\w+controlplane)(?:-metadata)?)$`)

// ToolOf says what made a managedFields entry.
func ToolOf(entry capi.Object) Tool {
	manager := strings.ToLower(entry.Text("manager"))
	switch {
	// Cluster API's controllers move with the upgrade. kubectl makes the last of these when it
	// changes to server-side apply, only to own its annotation.
	case controllerManager.MatchString(manager), manager == "kubectl-last-applied":
		return NoTool
	case isHelm(manager) && entry.Text("subresource") == "":
		return Helm
	case strings.Contains(manager, "terraform"), strings.Contains(manager, "tofu"):
		return Terraform
	case entry.Text("operation") == "Apply":
		return ServerSide
	case slices.Contains(clientSideManagers, manager):
		return ClientSide
	}
	return NoTool
}

// isHelm knows Helm and the programs that embed it. Each writes under the name of its binary.
func isHelm(manager string) bool {
	return strings.HasPrefix(manager, "helm") || strings.HasPrefix(manager, "terraform-provider-helm") ||
		manager == "fleetagent"
}

// IsPlaceholder reports whether an entry is the one that the migrator leaves when it drops all
// others. It has the name of a former manager and the new version, at which that manager never wrote.
func IsPlaceholder(entry capi.Object) bool {
	onlyName := map[string]any{"f:metadata": map[string]any{"f:name": map[string]any{}}}
	return reflect.DeepEqual(entry["fieldsV1"], onlyName)
}

// write is a tool's managedFields entry.
type write struct {
	Applier
	applies bool
	// specFields counts what it owns of the spec.
	specFields int
	time       time.Time
}

// replaces reports whether a write shows that an earlier one is a leftover. A manager has one Apply
// entry, but an Update entry for each version that it ever wrote.
func (w write) replaces(earlier write) bool {
	order := cmp.Or(w.time.Compare(earlier.time), version.CompareKubeAwareVersionStrings(w.Version, earlier.Version))
	switch {
	case order <= 0:
		return false
	case w.Tool == Helm && earlier.Tool == Helm:
		return true
	case earlier.applies:
		return false
	}
	// A tool that sets a field or two, such as the version, has not become the object's applier.
	tookOver := earlier.Tool == ClientSide && w.applies && w.specFields > 0 && 2*w.specFields >= earlier.specFields
	return tookOver || w.Manager == earlier.Manager
}

func appliersOf(raw capi.Object) []Applier {
	var writes []write
	for _, entry := range raw.Children("metadata", "managedFields") {
		w := write{
			Applier: Applier{entry.Text("manager"), VersionOf(entry.APIVersion()), ToolOf(entry)},
			applies: entry.Text("operation") == "Apply", time: timestamp(entry, "time"),
			specFields: countFields(entry.Child("fieldsV1", "f:spec")),
		}
		if w.Tool == ClientSide && w.Manager != "kapp" { // kapp does not write the annotation
			w.Version = cmp.Or(lastAppliedVersion(raw), w.Version)
		}
		if w.Tool != NoTool && !IsPlaceholder(entry) {
			writes = append(writes, w)
		}
	}
	var appliers []Applier
	for _, w := range writes {
		isLeftover := slices.ContainsFunc(writes, func(later write) bool { return later.replaces(w) })
		if !isLeftover && !slices.Contains(appliers, w.Applier) {
			appliers = append(appliers, w.Applier)
		}
	}
	return appliers
}

// countFields counts the leaves in a part of an entry, but not those that a tool sets to scale or pause.
func countFields(fields capi.Object) (count int) {
	for name := range fields {
		if name != "." && name != "f:replicas" && name != "f:paused" {
			count += max(1, countFields(fields.Child(name)))
		}
	}
	return count
}

func lastAppliedVersion(raw capi.Object) string {
	var applied struct{ APIVersion string }
	annotation := raw.Text("metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	_ = json.Unmarshal([]byte(annotation), &applied) // the entry's own version then counts
	return VersionOf(applied.APIVersion)
}

func helmReleaseOf(raw capi.Object) types.NamespacedName {
	return types.NamespacedName{
		Namespace: raw.Text("metadata", "annotations", "meta.helm.sh/release-namespace"),
		Name:      raw.Text("metadata", "annotations", "meta.helm.sh/release-name"),
	}
}

// ArgumentRepair is an edit of an object's managedFields that lets an apply change its kubeadm arguments.
type ArgumentRepair struct {
	// Release is set when [BeforeFirstApply] has to give up its fields.
	Release bool
	// Otherwise Manager, whose placeholder has the index Entry, gets Fields as its f:spec.
	Manager string
	Entry   int
	Fields  map[string]any
}
