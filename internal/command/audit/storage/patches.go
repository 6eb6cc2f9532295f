package storage

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/command/kube"
	"github.com/capi-migrate/capi-migrate/report"
)

// Step is one of the two patches that Cluster API's migrator sends an object.
type Step struct {
	// Name completes "the dry run of".
	Name string
	// IsDue reports whether a migration is still to send the object this patch.
	IsDue func(k *fleet.Kind, o capi.Object) bool
	Patch func(f *fleet.Fleet, k *fleet.Kind, o capi.Object) kube.Patch
}

// Steps are the migrator's patches. One can pass where the other fails, because admission webhooks
// do not see the status.
var Steps = []Step{
	{"the storage rewrite", mayBeStoredOld, storeAgain},
	{"the managedFields clean-up", hasOldEntry, cleanUp},
}

// firstWithMergePatch is the first release whose migrator does not rewrite objects by server-side apply.
const firstWithMergePatch = "v1.14"

func mayBeStoredOld(k *fleet.Kind, _ capi.Object) bool {
	return k.Stored == nil || len(k.StoredOld()) > 0 || k.Target != "" && k.Storage != k.Target
}

func hasOldEntry(k *fleet.Kind, o capi.Object) bool {
	return slices.ContainsFunc(o.Children("metadata", "managedFields"), func(entry capi.Object) bool {
		return isOldEntry(k, entry)
	})
}

func isOldEntry(k *fleet.Kind, entry capi.Object) bool {
	return k.VersionStatus(fleet.VersionOf(entry.APIVersion())) != fleet.Current
}

// storeAgain changes nothing, so that the server stores the object again. From v1.10 no upgrade reaches v1.14,
// so before the upgrade too the installed release tells how.
func storeAgain(f *fleet.Fleet, k *fleet.Kind, o capi.Object) kube.Patch {
	metadata := capi.Object{"name": o.Name(), "resourceVersion": o.Text("metadata", "resourceVersion")}
	if k.Namespaced {
		metadata["namespace"] = o.Namespace()
	}
	patch := kube.Patch{Type: types.MergePatchType}
	if fleet.IsOwn(k.GroupKind) && f.RunsBefore(firstWithMergePatch) {
		patch.Type, patch.Options.FieldManager = types.ApplyPatchType, "crdmigrator"
		metadata["uid"] = o.Text("metadata", "uid")
	}
	patch.Body = encode(capi.Object{"apiVersion": o.APIVersion(), "kind": o.Kind(), "metadata": metadata})
	if k.HasStatus {
		patch.Subresource = "status"
	}
	return patch
}

// cleanUp is the patch as the migrator will send it once the old versions are not served.
func cleanUp(_ *fleet.Fleet, k *fleet.Kind, o capi.Object) kube.Patch {
	entries := o.Children("metadata", "managedFields")
	kept := slices.DeleteFunc(slices.Clone(entries), func(entry capi.Object) bool { return isOldEntry(k, entry) })
	if len(kept) == 0 && len(entries) > 0 {
		// The migrator leaves one minimal entry, so that the next apply does not invent an owner for everything.
		kept = append(kept, capi.Object{
			"manager": entries[0]["manager"], "operation": entries[0]["operation"], "apiVersion": o.APIVersion(),
			"fieldsType": "FieldsV1", "fieldsV1": capi.Object{"f:metadata": capi.Object{"f:name": capi.Object{}}},
		})
	}
	return kube.Patch{Type: types.JSONPatchType, Body: encode([]capi.Object{
		{"op": "replace", "path": "/metadata/managedFields", "value": kept},
		{"op": "replace", "path": "/metadata/resourceVersion", "value": o.Text("metadata", "resourceVersion")},
	})}
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // the value came from JSON
	return data
}

// Refused is the finding for a dry run that the server refused.
func (s Step) Refused(o capi.Object, err error) report.Finding {
	f := catalog.DryRunFailed.Findingf("the dry run of %s was refused: %v", s.Name, err)
	if kube.IsWebhookDown(err) {
		return about(o, f, "bring the webhook back: the migrator needs it too")
	}
	const fix = "fix the object or the policy; if the policy exempts the migrator, audit --as its service account"
	return about(o, f, fix)
}

// Compare reports the damage that a successful dry run shows.
func (s Step) Compare(o, reply capi.Object) []report.Finding {
	var findings []report.Finding
	if len(o.Children("metadata", "managedFields")) > 0 && len(reply.Children("metadata", "managedFields")) == 0 {
		f := catalog.DryRunFailed.Findingf("the dry run of %s passed, but wiped all managedFields", s.Name)
		const fix = "check that each kind that it refers to has a CRD, and that the conversion webhook is up"
		findings = append(findings, about(o, f, fix))
	}
	if paths := differences("spec", o["spec"], reply["spec"]); len(paths) > 0 {
		f := catalog.DryRunChanged.Findingf("the dry run of %s changed %s", s.Name, firstOf(paths))
		const fix = "a mutating webhook sets these on any write: set them yourself, when a rollout would suit you"
		findings = append(findings, about(o, f, fix))
	}
	return findings
}

func differences(path string, before, after any) (paths []string) {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	oldFields, wasMap := before.(map[string]any)
	newFields, isMap := after.(map[string]any)
	oldItems, _ := before.([]any)
	newItems, _ := after.([]any)
	switch {
	case wasMap && isMap:
		both := maps.Clone(oldFields)
		maps.Copy(both, newFields)
		for _, key := range slices.Sorted(maps.Keys(both)) {
			paths = append(paths, differences(path+"."+key, oldFields[key], newFields[key])...)
		}
	case len(oldItems) > 0 && len(oldItems) == len(newItems):
		for i := range oldItems {
			paths = append(paths, differences(fmt.Sprintf("%s[%d]", path, i), oldItems[i], newItems[i])...)
		}
	default:
		paths = []string{path}
	}
	return paths
}
