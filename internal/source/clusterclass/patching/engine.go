package patching

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kerrors "k8s.io/apimachinery/pkg/util/errors"
	kjson "k8s.io/apimachinery/pkg/util/json"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	hooks "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	"sigs.k8s.io/cluster-api/core/reconcilers/topology/cluster/patches"
	"sigs.k8s.io/cluster-api/core/reconcilers/topology/cluster/patches/inline"
	"sigs.k8s.io/cluster-api/exp/topology/scope"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
)

// Cluster API's engine is asked each question apart: which definitions select a template, what an
// enabledIf or an operation's value comes to, and what a list of operations makes of a template.
// Most scenarios differ in one variable, so most answers can then be reused.

// quiet keeps the engine from logging.
func quiet() context.Context { return logr.NewContext(context.Background(), logr.Discard()) }

// selections holds the engine's answers, by a selector, a holder and a worker. Classes have few different ones.
var selections parallel.Memo[[3]string, bool]

// Selects reports whether a definition applies to a reference.
func (d *Definition) Selects(s TemplateRef) bool {
	if d.Selector.APIVersion() != s.APIVersion || d.Selector.Kind() != s.Kind {
		return false // Spares the engine most questions.
	}
	key := [...]string{d.selectorJSON, s.Holder, s.Worker}
	isSelected, err := selections.Get(key, func() (bool, error) { return selects(d.selectorJSON, s) })
	return err == nil && isSelected
}

func selects(selectorJSON string, s TemplateRef) (bool, error) {
	var selector clusterv1.PatchSelector
	_ = kjson.Unmarshal([]byte(selectorJSON), &selector) // A field of the wrong type selects nothing.
	builtin := hooks.Builtins{
		MachineDeployment: &hooks.MachineDeploymentBuiltins{Class: s.Worker},
		MachinePool:       &hooks.MachinePoolBuiltins{Class: s.Worker},
	}
	patch := &clusterv1.ClusterClassPatch{Definitions: []clusterv1.PatchDefinition{{Selector: selector}}}
	generated, err := generate(patch, s, map[string]string{hooks.BuiltinsName: toJSON(builtin)})
	return generated != nil, err
}

var holderReferences = map[string]hooks.HolderReference{
	InfrastructureCluster:  {Kind: "Cluster", FieldPath: "spec.infrastructureRef"},
	ControlPlane:           {Kind: "Cluster", FieldPath: "spec.controlPlaneRef"},
	MachineDeploymentClass: {Kind: "MachineDeployment", FieldPath: "spec.template.spec.infrastructureRef"},
	MachinePoolClass:       {Kind: "MachinePool", FieldPath: "spec.template.spec.infrastructureRef"},
}

// generate returns the JSON patch that a patch of one definition gives for a reference, or nil if it
// does not apply. The variables are JSON, by name.
func generate(patch *clusterv1.ClusterClassPatch, s TemplateRef, variables map[string]string) ([]byte, error) {
	item := hooks.GeneratePatchesRequestItem{
		HolderReference: holderReferences[s.Holder],
		Object:          runtime.RawExtension{Object: emptyObject(s.APIVersion, s.Kind)},
	}
	for name, value := range variables {
		item.Variables = append(item.Variables, hooks.Variable{Name: name, Value: rawJSON(value)})
	}
	request := &hooks.GeneratePatchesRequest{Items: []hooks.GeneratePatchesRequestItem{item}}
	response, err := inline.NewGenerator(patch).Generate(quiet(), nil, request)
	if err != nil {
		return nil, rootCause(err)
	}
	if len(response.Items) == 0 {
		return nil, nil
	}
	return response.Items[0].Patch, nil
}

// anyRef stands for a template where it does not matter which is patched.
var anyRef = TemplateRef{Holder: ControlPlane, APIVersion: clusterv1.GroupVersion.String(), Kind: "AnyTemplate"}

// patchFor returns a patch that selects a control plane's templates of one kind.
func patchFor(apiVersion, kind string, operations ...clusterv1.JSONPatch) *clusterv1.ClusterClassPatch {
	match := clusterv1.PatchSelectorMatch{ControlPlane: new(true)}
	selector := clusterv1.PatchSelector{APIVersion: apiVersion, Kind: kind, MatchResources: match}
	definition := clusterv1.PatchDefinition{Selector: selector, JSONPatches: operations}
	return &clusterv1.ClusterClassPatch{Definitions: []clusterv1.PatchDefinition{definition}}
}

// evaluate returns what a source comes to, as JSON. For an enabledIf that is true or false.
// A template must have been through [program.run], since the engine cannot be stopped.
func evaluate(s source, variables map[string]string) (string, error) {
	if s.isCondition {
		patch := patchFor(anyRef.APIVersion, anyRef.Kind)
		patch.EnabledIf = s.template
		generated, err := generate(patch, anyRef, variables)
		return toJSON(generated != nil), err
	}
	from := &clusterv1.JSONPatchValue{Variable: s.variable, Template: s.template}
	patch := patchFor(anyRef.APIVersion, anyRef.Kind, clusterv1.JSONPatch{Op: Add, ValueFrom: from})
	generated, err := generate(patch, anyRef, variables)
	if err != nil {
		return "", err
	}
	var operations [1]struct{ Value json.RawMessage }
	err = json.Unmarshal(generated, &operations)
	return string(operations[0].Value), err
}

// apply returns a template as the engine leaves it. It is handed over as a control plane's machine
// template, because there the engine keeps all of the patched spec.
func apply(template capi.Object, steps []step) (capi.Object, error) {
	// One patch is the quickest. But the engine ignores a definition that leaves no spec, and then
	// it matters where each begins.
	apart := slices.ContainsFunc(steps, func(s step) bool { return s.Op == Remove && s.Pointer == "/spec" })
	class := &clusterv1.ClusterClass{}
	for i, s := range steps {
		if i == 0 || apart && s.Definition != steps[i-1].Definition {
			class.Spec.Patches = append(class.Spec.Patches, *patchFor(template.APIVersion(), template.Kind()))
		}
		last := &class.Spec.Patches[len(class.Spec.Patches)-1].Definitions[0]
		operation := clusterv1.JSONPatch{Op: s.Op, Path: s.Pointer, Value: new(rawJSON(s.value))}
		last.JSONPatches = append(last.JSONPatches, operation)
	}
	class.Spec.ControlPlane.MachineInfrastructure.TemplateRef.Kind = template.Kind()
	other := func() *unstructured.Unstructured { return emptyObject(anyRef.APIVersion, anyRef.Kind) }
	blueprint := &scope.ClusterBlueprint{
		ClusterClass:                  class,
		InfrastructureClusterTemplate: other(),
		ControlPlane: &scope.ControlPlaneBlueprint{
			Template:                      other(),
			InfrastructureMachineTemplate: &unstructured.Unstructured{Object: template},
		},
	}
	controlPlane := &scope.ControlPlaneState{
		Object:                        other(),
		InfrastructureMachineTemplate: &unstructured.Unstructured{Object: template},
	}
	controlPlane.Object.Object["spec"] = map[string]any{"version": usualVersion}
	desired := &scope.ClusterState{
		Cluster: &clusterv1.Cluster{}, InfrastructureCluster: other(), ControlPlane: controlPlane,
	}
	if err := patches.NewEngine(contractClient{}, nil).Apply(quiet(), blueprint, desired); err != nil {
		return nil, rootCause(err)
	}
	// The engine hands back the same map where nothing changed.
	return capi.Object(controlPlane.InfrastructureMachineTemplate.Object).Clone(), nil
}

// contractClient answers the engine's only request: for the contract label of the control plane's CRD.
type contractClient struct{ client.Client }

func (contractClient) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	into.SetLabels(map[string]string{clusterv1.GroupVersion.String(): clusterv1.GroupVersion.Version})
	return nil
}

// rootCause drops the engine's context, which quotes whole templates and names stand-ins.
func rootCause(err error) error {
	for {
		var several kerrors.Aggregate
		var wrapper interface{ Cause() error }
		switch {
		case errors.As(err, &several):
			err = several.Errors()[0]
		case errors.As(err, &wrapper):
			err = wrapper.Cause()
		default:
			return err
		}
	}
}

func emptyObject(apiVersion, kind string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind}}
}

func rawJSON(text string) apiextensionsv1.JSON { return apiextensionsv1.JSON{Raw: []byte(text)} }

// toJSON is for plain data, which always encodes.
func toJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
