// Package storage checks how a fleet's objects are stored: whether the migration to v1beta2 can
// finish, what it will cost, and what will break when v1beta1 goes.
package storage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

// about returns the finding with an object as its subject, and a fix.
func about(o capi.Object, f report.Finding, fix string) report.Finding {
	f.Object, f.Fix = o.Identity(), fix
	return f
}

// aboutCRD returns the finding with a kind's CRD as its subject, and a fix.
func aboutCRD(k *fleet.Kind, f report.Finding, fix string) report.Finding {
	f.Object = report.Object{APIVersion: "apiextensions.k8s.io/v1", Kind: capi.CRDKind, Name: k.Name()}
	f.Fix = fix
	return f
}

// CheckCRD reports a CRD whose migration has not finished. Upgraded says whether some CRD serves v1beta2.
func CheckCRD(k *fleet.Kind, upgraded bool) []report.Finding {
	isLeftBehind := upgraded && k.Target != "" && k.Versions != nil && k.Storage != k.Target
	switch old := strings.Join(k.StoredOld(), ", "); {
	case isLeftBehind && !k.Serves(k.Target):
		f := catalog.StoredVersion.Findingf("does not serve %s, as Cluster API's other CRDs do", k.Target)
		const fix = "upgrade the core provider and both kubeadm providers to the same release, with their CRDs"
		return []report.Finding{aboutCRD(k, f, fix)}
	case isLeftBehind:
		f := catalog.StoredVersion.Findingf("serves %s, but its storage version is still %s", k.Target, k.Storage)
		const fix = "install the CRD as its release has it, without whatever keeps the old storage version"
		return []report.Finding{aboutCRD(k, f, fix)}
	case old != "":
		f := catalog.StoredVersion.Findingf("storedVersions still has %s beside the storage version %s", old, k.Storage)
		return []report.Finding{aboutCRD(k, f, migrationAdvice(k))}
	case k.Migrator == fleet.MigratorBehind && !k.GateOff:
		f := catalog.MigratorBehind.Findingf("the migrator has not finished with this generation of the CRD")
		return []report.Finding{aboutCRD(k, f, migrationAdvice(k))}
	}
	return nil
}

func migrationAdvice(k *fleet.Kind) string {
	if k.GateOff {
		return "the migrator skips this kind while the " + fleet.FeatureGate(k.GroupKind) + " feature gate is off: " +
			"rewrite each object, and then trim status.storedVersions"
	}
	if fleet.IsOwn(k.GroupKind) || k.Migrator != fleet.MigratorNotSeen {
		return "wait for the migrator; if this stays, fix any dry-run-failed or unconvertible object, " +
			"and read the controller's log"
	}
	return "clusterctl no longer migrates providers' CRDs: upgrade to a release of the provider that does, " +
		"or rewrite each object and then trim status.storedVersions"
}

// MarksConverted reports whether an old view of the kind's objects has the conversion-data
// annotation exactly when the object is stored as v1beta2.
func MarksConverted(k *fleet.Kind) bool {
	return fleet.IsOwn(k.GroupKind) && slices.Contains([]string{
		"Cluster", "ClusterClass", "Machine", "MachineDeployment", "MachineHealthCheck", "MachinePool",
		"KubeadmConfig", "KubeadmConfigTemplate", "KubeadmControlPlane", "KubeadmControlPlaneTemplate",
	}, k.Kind)
}

// CheckContracts reports each provider that has CRDs for the v1beta1 contract only, or that Cluster API
// refers to and cannot use for want of a label. The status is that of
// Cluster API's own v1beta1, with which the contract ends.
func CheckContracts(all *fleet.Fleet, status fleet.VersionStatus) []report.Finding {
	behind := map[string][]*fleet.Kind{}
	for _, k := range all.Kinds {
		isUnlabelled := k.Versions != nil && len(k.Contracts) == 0 && all.NeedsContract(k.GroupKind)
		// Add-ons carry the label for clusterctl, but Cluster API has no contract with them.
		isProvider := !fleet.IsOwn(k.GroupKind) && k.Group != capi.AddonsGroup
		if isProvider && (isUnlabelled || slices.Equal(k.Contracts, []string{fleet.OldContract})) {
			provider := cmp.Or(k.Provider, k.Group)
			behind[provider] = append(behind[provider], k)
		}
	}
	var findings []report.Finding
	for _, provider := range slices.Sorted(maps.Keys(behind)) {
		crds := behind[provider]
		f := catalog.OldProviderContract.Findingf("provider %s has %s for the %s contract only",
			provider, output.Plural(len(crds), "CRD"), fleet.OldContract)
		if slices.ContainsFunc(crds, func(k *fleet.Kind) bool { return len(k.Contracts) == 0 }) {
			f.Message = fmt.Sprintf("provider %s has %s in use without a label for the %s contract",
				provider, output.Plural(len(crds), "CRD"), fleet.CurrentContract)
		}
		f.Severity = severityAt(status)
		fix := "upgrade the provider to a release for the " + fleet.CurrentContract + " contract"
		findings = append(findings, aboutCRD(crds[0], f, fix))
	}
	return findings
}

// CheckContractGaps warns of a CRD that claims the v1beta2 contract and lacks a mandatory part of
// it. The rest is for the provider's authors, and so only noted.
func CheckContractGaps(kinds []*fleet.Kind) []report.Finding {
	var findings []report.Finding
	for _, k := range kinds {
		for _, gap := range k.Gaps {
			claimed := slices.Contains(k.Contracts, fleet.CurrentContract)
			if !claimed && gap.Path[0] == "metadata" {
				continue // CheckContracts reports the label.
			}
			gap.Severity = report.Info
			if claimed && gap.Rule == catalog.ContractMandatory.Name {
				gap.Severity = report.Warning
			}
			findings = append(findings, aboutCRD(k, gap.Finding, gap.Fix))
		}
	}
	return findings
}

// severityAt is the severity of something that needs a version with that status.
func severityAt(status fleet.VersionStatus) report.Severity {
	switch status {
	case fleet.Current:
		return report.Info
	case fleet.Deprecated:
		return report.Warning
	}
	return report.Error
}

// firstOf lists a few of many things.
func firstOf(things []string) string {
	const shown = 5
	return output.FirstOf(things, shown)
}
