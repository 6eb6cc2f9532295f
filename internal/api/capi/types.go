// Package capi is what Cluster API itself says about its kinds: their Go types, their schemas
// and their conversion webhooks. Every rewrite is verified against it, so it knows nothing of
// the rules.
package capi

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	bootstrap "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/conversion"
	controlplane "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/conversion"
	core "sigs.k8s.io/cluster-api/core/webhooks/conversion"

	"github.com/capi-migrate/capi-migrate/internal/api/crd"
)

// Cluster API's groups. Providers put kinds of their own into the last three.
const (
	CoreGroup           = "cluster.x-k8s.io"
	AddonsGroup         = "addons." + CoreGroup
	IPAMGroup           = "ipam." + CoreGroup
	RuntimeGroup        = "runtime." + CoreGroup
	BootstrapGroup      = "bootstrap." + CoreGroup
	ControlPlaneGroup   = "controlplane." + CoreGroup
	InfrastructureGroup = "infrastructure." + CoreGroup
)

// ClassKind is the kind whose patches and template references need a conversion of their own.
const ClassKind = "ClusterClass"

// TemplateRefKey is the field in which a v1beta2 ClusterClass refers to a template.
const TemplateRefKey = "templateRef"

// ClassNamePaths returns where a Cluster names its class: at v1beta2, and before.
func ClassNamePaths() (current, old []string) {
	return []string{"spec", "topology", "classRef", "name"}, []string{"spec", "topology", "class"}
}

// The versions that have a converter, and the one that they convert to.
const (
	V1Alpha1 = "v1alpha1"
	V1Beta1  = "v1beta1"
	V1Beta2  = "v1beta2"
)

// The releases of Cluster API that first serve v1beta2, and that no longer serve v1beta1.
const (
	FirstWithV1Beta2    = "v1.11"
	FirstWithoutV1Beta1 = "v1.16"
)

// The patch releases that end a needless rollout of control planes.
const (
	// FirstIgnoringTimeouts is the first with v1beta2 that does not roll a control plane for its timeouts.
	FirstIgnoringTimeouts = "v1.11.4"
	// From v1.12, a join configuration without controlPlane is taken for an init configuration. These are the
	// first of v1.13 and v1.14 that tell the two apart by the kubelet's arguments.
	FirstDetectingJoin113 = "v1.13.6"
	FirstDetectingJoin114 = "v1.14.2"
)

// CRDKind is the kind of the objects that define the others.
const CRDKind = "CustomResourceDefinition"

// ClusterLabel names the Cluster that an object belongs to.
const ClusterLabel = CoreGroup + "/cluster-name"

// ConversionData is the annotation in which an old view of an object carries its v1beta2 form.
const ConversionData = "cluster.x-k8s.io/conversion-data"

// Type is one of Cluster API's kinds at one version.
type Type struct {
	Group, Version, Kind string
	// Current is the kind at v1beta2: the type itself, if that is its version.
	Current *Type
	*crd.Schema

	goType   reflect.Type
	up, down func(from, to runtime.Object) error
}

var (
	types   []*Type
	typesBy = map[[2]string]*Type{}
)

func init() {
	register(CoreGroup, V1Beta1, core.ConvertClusterV1Beta1ToHub, nil)
	register(CoreGroup, V1Beta1, core.ConvertClusterClassV1Beta1ToHub, nil)
	register(CoreGroup, V1Beta1, core.ConvertMachineV1Beta1ToHub, nil)
	register(CoreGroup, V1Beta1, core.ConvertMachineSetV1Beta1ToHub, nil)
	register(CoreGroup, V1Beta1, core.ConvertMachineDeploymentV1Beta1ToHub, nil)
	register(CoreGroup, V1Beta1, core.ConvertMachinePoolV1Beta1ToHub, nil)
	register(CoreGroup, V1Beta1, core.ConvertMachineHealthCheckV1Beta1ToHub, nil)
	register(CoreGroup, V1Beta1, core.ConvertMachineDrainRuleV1Beta1ToHub, nil)
	register(AddonsGroup, V1Beta1, core.ConvertClusterResourceSetV1Beta1ToHub, nil)
	register(AddonsGroup, V1Beta1, core.ConvertClusterResourceSetBindingV1Beta1ToHub, nil)
	register(IPAMGroup, V1Alpha1, core.ConvertIPAddressV1Alpha1ToHub, nil)
	register(IPAMGroup, V1Beta1, core.ConvertIPAddressV1Beta1ToHub, nil)
	register(IPAMGroup, V1Alpha1, core.ConvertIPAddressClaimV1Alpha1ToHub, nil)
	register(IPAMGroup, V1Beta1, core.ConvertIPAddressClaimV1Beta1ToHub, nil)
	register(RuntimeGroup, V1Alpha1, core.ConvertExtensionConfigV1Alpha1ToHub, nil)
	register(BootstrapGroup, V1Beta1, bootstrap.ConvertKubeadmConfigV1Beta1ToHub, nil)
	register(BootstrapGroup, V1Beta1, bootstrap.ConvertKubeadmConfigTemplateV1Beta1ToHub,
		bootstrap.ConvertKubeadmConfigTemplateHubToV1Beta1)
	register(ControlPlaneGroup, V1Beta1, controlplane.ConvertKubeadmControlPlaneV1Beta1ToHub, nil)
	register(ControlPlaneGroup, V1Beta1, controlplane.ConvertKubeadmControlPlaneTemplateV1Beta1ToHub,
		controlplane.ConvertKubeadmControlPlaneTemplateHubToV1Beta1)
	registerDocker()
}

// register adds an old type and its v1beta2 counterpart. Only the templates that a ClusterClass
// patches are ever read back at the old version, so only they have a converter down.
func register[Old, New runtime.Object](group, version string, up func(context.Context, Old, New) error,
	down func(context.Context, New, Old) error) {
	old := addType(group, version, reflect.TypeFor[Old]().Elem())
	old.Current = addType(group, V1Beta2, reflect.TypeFor[New]().Elem())
	old.Current.Current = old.Current
	old.up = adapt(up)
	if down != nil {
		old.down = adapt(down)
	}
}

func adapt[From, To runtime.Object](convert func(context.Context, From, To) error) func(from, to runtime.Object) error {
	return func(from, to runtime.Object) error { return convert(context.Background(), from.(From), to.(To)) }
}

func addType(group, version string, goType reflect.Type) *Type {
	t := &Type{Group: group, Version: version, Kind: goType.Name(), goType: goType}
	if known := Lookup(t.APIVersion(), t.Kind); known != nil {
		return known
	}
	t.Schema = crd.Embedded(t.readDefinition)
	types = append(types, t)
	typesBy[[2]string{t.APIVersion(), t.Kind}] = t
	return t
}

// Lookup returns the type of an object, or nil for a kind or version without a webhook converter.
func Lookup(apiVersion, kind string) *Type { return typesBy[[2]string{apiVersion, kind}] }

// Types returns every type, old and current.
func Types() []*Type { return types }

// APIVersion gives "group/version".
func (t *Type) APIVersion() string { return t.Group + "/" + t.Version }

// IsOld reports whether the type is one that converts to v1beta2.
func (t *Type) IsOld() bool { return t != t.Current }

// New returns an empty value of the type's Go struct.
func (t *Type) New() runtime.Object { return reflect.New(t.goType).Interface().(runtime.Object) }

// IsOwnKind reports whether a kind is Cluster API's own, and not a provider's in one of its groups.
func IsOwnKind(group, kind string) bool {
	return group != InfrastructureGroup && Lookup(group+"/"+V1Beta2, kind) != nil
}

// IsCoreGroup reports whether only Cluster API itself has kinds in a group.
func IsCoreGroup(group string) bool {
	return slices.Contains([]string{CoreGroup, AddonsGroup, IPAMGroup, RuntimeGroup}, group)
}

// IsClusterAPIGroup reports whether a group is Cluster API's or one that its providers share.
func IsClusterAPIGroup(group string) bool {
	return group == CoreGroup || strings.HasSuffix(group, "."+CoreGroup)
}
